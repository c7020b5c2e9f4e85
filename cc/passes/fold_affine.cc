#include <cmath>

#include <algorithm>
#include "cc/core/scalar.h"
#include "cc/ops/copy/convert.h"
#include "cc/passes/held_weights.h"
#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Node;
using Channels = std::vector<double>;

// y = scale * x + shift, for each channel.
struct Affine {
  Channels scale;
  Channels shift;
};

// A vector along `dim` of the tensor.
Channels ReadChannels(const Tensor& tensor, int64_t dim) {
  Channels values(tensor.size(dim));
  ops::Converter(tensor.dtype(), DType::kFloat64)(
      tensor.bytes(), tensor.stride(dim) * tensor.element_size(),
      reinterpret_cast<std::byte*>(values.data()), sizeof(double), tensor.size(dim));
  return values;
}

class Folder {
 public:
  Folder(const Environment& environment, ir::Function& function)
      : environment_(environment), function_(function), weights_(environment, function) {}

  bool Absorb(Node& node, const Node& consumer, size_t operand) {
    const std::optional<Tensor> weight = weights_.Outline(node.inputs[packed::kWeight]);
    const bool is_convolution = node.Is(packed::kPlainConvolution);
    if (!weight || weight->rank() < 2 ||
        (is_convolution ? !IsFalse(node.inputs[packed::kTransposed]) : weight->rank() != 2))
      return false;
    const int64_t count = weight->size(0);
    const DType dtype = weight->dtype();
    // Counted from the end.
    const int64_t channel_dim = is_convolution ? 1 - weight->rank() : -1;
    const std::optional<Affine> affine =
        consumer.Is("aten::batch_norm") && is_convolution && operand == 0
            ? FromBatchNorm(consumer, count, weight->rank())
            : FromArithmetic(node, consumer, operand, count, channel_dim, dtype);
    std::optional<Channels> bias = Statistic(node.inputs[packed::kBias], count, 0);
    std::optional<Channels> scale =
        is_convolution ? Statistic(node.inputs[packed::kScale], count, 1) : Channels(count, 1);
    if (!affine || !bias || !scale) return false;
    for (int64_t i = 0; i < count; ++i) {
      (*bias)[i] = (*bias)[i] * affine->scale[i] + affine->shift[i];
      (*scale)[i] *= affine->scale[i];
    }
    const auto is_finite = [](double number) { return std::isfinite(static_cast<float>(number)); };
    if (!std::ranges::all_of(*scale, is_finite) ||
        (!is_convolution && *scale != Channels(count, 1)))
      return false;
    node.inputs[packed::kBias] = Vector(*bias, dtype);
    if (is_convolution) node.inputs[packed::kScale] = Vector(*scale, DType::kFloat32);
    return true;
  }

 private:
  const Tensor* StableFloats(ir::Var var) const {
    return packed::StableFloats(environment_, function_, var);
  }

  bool IsFalse(ir::Var var) const {
    return function_.constant(var) && !Scalar::From(*function_.constant(var)).ToBool();
  }

  ir::Var Vector(const Channels& values, DType dtype) {
    const Tensor vector = environment_.evaluator.context().Empty(dtype, {std::ssize(values)});
    ops::Converter(DType::kFloat64, dtype)(reinterpret_cast<const std::byte*>(values.data()),
                                           sizeof(double), vector.mutable_bytes(),
                                           vector.element_size(), vector.numel());
    return function_.NewConstant(vector);
  }

  std::optional<Channels> Statistic(ir::Var var, int64_t count,
                                    std::optional<double> absent) const {
    const Value* constant = function_.constant(var);
    if (constant && constant->is_none() && absent) return Channels(count, *absent);
    const Tensor* tensor = StableFloats(var);
    if (!tensor || tensor->sizes() != Dims{count}) return std::nullopt;
    return ReadChannels(*tensor, 0);
  }

  // A BatchNorm in training writes its statistics, so they are not stable.
  std::optional<Affine> FromBatchNorm(const Node& norm, int64_t count, int64_t batched_rank) const {
    const Value* epsilon = function_.constant(norm.inputs[7]);
    // Without a batch dimension, it would normalise the rows and not the channels.
    const Facts& facts = function_.facts(norm.outputs[0]);
    function_.misses_facts |= !facts.has_rank();
    if (facts.rank != batched_rank || !epsilon || !IsFalse(norm.inputs[5])) return std::nullopt;
    std::optional<Channels> scale = Statistic(norm.inputs[1], count, 1);
    std::optional<Channels> shift = Statistic(norm.inputs[2], count, 0);
    const std::optional<Channels> mean = Statistic(norm.inputs[3], count, std::nullopt);
    const std::optional<Channels> variance = Statistic(norm.inputs[4], count, std::nullopt);
    if (!scale || !shift || !mean || !variance) return std::nullopt;
    for (int64_t i = 0; i < count; ++i) {
      (*scale)[i] /= std::sqrt((*variance)[i] + Scalar::From(*epsilon).ToFloat());
      (*shift)[i] -= (*mean)[i] * (*scale)[i];
    }
    return Affine{*std::move(scale), *std::move(shift)};
  }

  // A constant that varies only along the channels and leaves the result's type alone.
  std::optional<Channels> PerChannel(ir::Var var, int64_t count, int64_t channel_dim, Size rank,
                                     DType dtype) const {
    const Tensor* tensor = StableFloats(var);
    if (!tensor || tensor->dtype() != dtype || tensor->rank() < -channel_dim ||
        tensor->rank() > std::max(rank, -channel_dim) || tensor->numel() != count ||
        tensor->size(channel_dim) != count)
      return std::nullopt;
    return ReadChannels(*tensor, channel_dim);
  }

  std::optional<Affine> FromArithmetic(const Node& node, const Node& consumer, size_t operand,
                                       int64_t count, int64_t channel_dim, DType dtype) const {
    const std::string_view name = consumer.op->signature.base_name();
    const bool shifts = (name == "aten::add" || name == "aten::sub") && consumer.inputs.size() == 3;
    const bool scales = (name == "aten::mul" || name == "aten::div") && consumer.inputs.size() == 2;
    const bool commutes = name == "aten::add" || name == "aten::mul";
    if (!(shifts || scales) || !consumer.op->signature.elementwise ||
        consumer.op->form != Form::kDirect || operand > (commutes ? 1 : 0))
      return std::nullopt;
    const Value* alpha = shifts ? function_.constant(consumer.inputs[2]) : nullptr;
    std::optional<Channels> values = PerChannel(consumer.inputs[1 - operand], count, channel_dim,
                                                function_.facts(node.outputs[0]).rank, dtype);
    if (!values || (shifts && (!alpha || Scalar::From(*alpha).ToFloat() != 1))) return std::nullopt;
    for (double& value : *values) value = commutes ? value : shifts ? -value : 1 / value;
    return scales ? Affine{*values, Channels(count, 0)} : Affine{Channels(count, 1), *values};
  }

  const Environment& environment_;
  ir::Function& function_;
  const HeldWeights weights_;
};

}  // namespace

void FoldAffine(const Environment& environment, ir::Function& function) {
  Folder folder(environment, function);
  const auto is_layer = [](const Node& node) {
    return node.Is(packed::kPlainConvolution) || node.Is("aten::linear");
  };
  packed::AbsorbConsumers(environment, function, is_layer,
                          [&](Node& node, const Node& consumer, size_t operand) {
                            return folder.Absorb(node, consumer, operand);
                          });
}

}  // namespace mrt::passes
