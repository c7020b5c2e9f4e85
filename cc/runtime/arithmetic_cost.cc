#include "cc/runtime/arithmetic_cost.h"

#include <algorithm>

#include "cc/core/scalar.h"
#include "cc/ops/layer/layer.h"
#include "cc/passes/packed.h"

namespace mrt {
namespace {

// In floats, since a view can have more elements than their products could be counted in.
double Elements(const Dims& sizes) { return ElementCount(sizes); }

// A gate may be a number.
Dims SizesOf(const Value& operand) {
  return operand.is(Value::kTensor) ? operand.AsTensor().sizes() : Dims();
}

const ops::Layer* PackedLayerIn(const Value& value) {
  return value.is(Value::kObject) ? dynamic_cast<const ops::Layer*>(value.AsObject().native.get())
                                  : nullptr;
}

// Each element of `side` meets all the weights of its channel.
double ProductsOf(const Dims& weight, const Dims& side) {
  return weight.empty() || weight[0] == 0 ? 0 : Elements(side) * Elements(weight) / weight[0];
}

// The layers before a chain's last, whose results are never made whole.
double EarlierProducts(Arguments arguments, bool is_gated) {
  const size_t first = passes::packed::kEarlierLayers;
  Dims image = SizesOf(arguments[0]);
  if (is_gated) image = BroadcastShapes(image, SizesOf(arguments[first]));
  double products = 0;
  for (size_t i = first; i < arguments.size(); ++i) {
    const ops::Layer* layer = PackedLayerIn(arguments[i]);
    if (!layer) continue;
    if (std::ssize(image) == layer->filter.sliding.rank() + 1) image.insert(image.begin(), 1);
    image = layer->filter.OutputSizes(layer->filter.Over(image));
    products += ProductsOf(layer->weights.sizes, image);
  }
  return products;
}

double Products(const Operator& op, Arguments arguments, const Dims& result) {
  const std::string_view name = op.signature.base_name();
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  const auto sizes = [&](size_t i) { return SizesOf(arguments[i]); };
  const auto depth = [&](size_t i) { return arguments[i].AsTensor().size(-1); };

  if (const ops::Layer* layer = arguments.size() > 1 ? PackedLayerIn(arguments[1]) : nullptr) {
    const bool is_gated = name == passes::packed::kGated;
    return ProductsOf(layer->weights.sizes, layer->filter.sliding.transposed ? sizes(0) : result) +
           (is_gated || name == passes::packed::kChain ? EarlierProducts(arguments, is_gated) : 0);
  }
  if (is({"aten::linear", "aten::matmul", "aten::mm", "aten::bmm", "aten::mv"}))
    return Elements(result) * depth(0);
  if (is({"aten::addmm", "aten::baddbmm", "aten::addmv"})) return Elements(result) * depth(1);
  if (is({"aten::conv1d", "aten::conv2d", "aten::conv3d"})) return ProductsOf(sizes(1), result);
  if (name.starts_with("aten::conv_transpose")) return ProductsOf(sizes(1), sizes(0));
  if (is({"aten::convolution", "aten::_convolution", passes::packed::kPlainConvolution})) {
    const bool is_transposed = Scalar::From(arguments[passes::packed::kTransposed]).ToBool();
    return ProductsOf(sizes(1), is_transposed ? sizes(0) : result);
  }
  // Queries meet every key, and then every value. A mask is not looked into.
  if (is({"mrt::attention", "aten::scaled_dot_product_attention"}))
    return (Elements(sizes(0)) + Elements(result)) * arguments[1].AsTensor().size(-2);
  return 0;
}

}  // namespace

double ArithmeticCost(const Operator& op, Arguments arguments, std::span<const Value> results) {
  if (results.empty() || !results[0].is(Value::kTensor)) return 0;
  return 2 * Products(op, arguments, results[0].AsTensor().sizes());
}

}  // namespace mrt
