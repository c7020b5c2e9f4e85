// Rearrangements, resizing, and pooling in three dimensions. The first two ask the operator itself
// what it does, by running it on a constant, so its edge cases need no second statement here.
#include "cc/runtime/recording/composite.h"

namespace mrt {
namespace {

// Each element of the result is one of the input's, or zero.
std::vector<Tensor> Rearrange(Composite& c) {
  const Tensor& x = c.input();
  const Tensor numbers = c("arange.start", {1, x.numel() + 1, static_cast<int>(DType::kFloat64)});
  std::vector<Value> arguments = c.arguments();
  arguments[0] = c.Reshape(numbers, x.sizes());
  const Tensor places = c("to.dtype", {c(c.name(), arguments), static_cast<int>(DType::kInt64)});
  const Tensor zero = c("zeros", {Value::NewIntList({1}), static_cast<int>(x.dtype())});
  return {c("take", {c("cat", {Value::NewList({zero, c.Reshape(x, {x.numel()})})}), places})};
}

std::vector<Tensor> PadInCircle(Composite& c) {
  return c["mode"].AsString() == "circular" ? Rearrange(c) : std::vector<Tensor>();
}

// Along each axis it is a product with the matrix that the operator makes of an identity.
std::vector<Tensor> ResizeWithAntialiasing(Composite& c) {
  Tensor x = c.input();
  if (!IsFloating(x.dtype())) return {};
  for (const size_t axis : {1, 0}) {
    const auto along_rows = [&](const Value& by_axis, const Value& unchanged) {
      return by_axis.is_none() ? by_axis : Value::NewList({unchanged, by_axis.ItemAt(axis)});
    };
    const int64_t size = x.size(3);
    const Tensor identity =
        c.Reshape(c("eye", {size, static_cast<int>(x.dtype())}), {1, size, 1, size});
    const Tensor weights = c(c.name(), {identity, along_rows(c["output_size"], 1),
                                        c["align_corners"], along_rows(c["scale_factors"], 1.0)});
    x = c("transpose.int", {c("matmul", {x, c.Reshape(weights, {size, weights.size(3)})}), 2, 3});
  }
  return {x};
}

// Pools each plane, and then across the planes.
std::vector<Tensor> PoolVolume(Composite& c) {
  if (c.input().rank() != 5 || !c["divisor_override"].is_none()) return {};
  const std::string_view own = c.name();
  const std::string step = Concat(own.substr(0, own.size() - 2), "2d");
  const bool is_adaptive = own.starts_with("adaptive");
  const auto pool = [&](const Tensor& x, FunctionRef<Dims(const Dims&, size_t)> choose) {
    std::vector<Value> arguments = c.arguments();
    arguments[0] = x;
    for (size_t i = 1; i < arguments.size(); ++i) {
      if (!arguments[i].is(Value::kList) || arguments[i].AsSequence().empty()) continue;
      Dims by_axis = arguments[i].AsInts();
      by_axis.resize(3, int64_t{by_axis[0]});
      arguments[i] = Value::NewIntList(choose(by_axis, i));
    }
    return c(step, arguments);
  };
  const Dims in = c.input().sizes();
  const Tensor planes =
      pool(c.Reshape(c.input(), {in[0], in[1] * in[2], in[3], in[4]}),
           [](const Dims& by_axis, size_t) { return Dims{by_axis[1], by_axis[2]}; });
  const int64_t area = planes.size(2) * planes.size(3);
  return {
      pool(c.Reshape(planes, {in[0], in[1], in[2], area}), [&](const Dims& by_axis, size_t index) {
        constexpr size_t kPadding = 3;
        return Dims{by_axis[0], is_adaptive ? area : index == kPadding ? 0 : 1};
      })};
}

constexpr CompositeRule kSpatialComposites[] = {
    {"im2col tril triu rot90 repeat_interleave.self_int upsample_nearest3d upsample_nearest3d.vec "
     "_upsample_nearest_exact1d.vec _upsample_nearest_exact2d.vec _upsample_nearest_exact3d.vec ",
     Rearrange},
    {"pad ", PadInCircle},
    {"_upsample_bilinear2d_aa.vec _upsample_bicubic2d_aa.vec ", ResizeWithAntialiasing},
    {"max_pool3d avg_pool3d adaptive_avg_pool3d ", PoolVolume},
};

}  // namespace

std::span<const CompositeRule> SpatialComposites() { return kSpatialComposites; }

}  // namespace mrt
