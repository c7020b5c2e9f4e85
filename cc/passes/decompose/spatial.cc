// Rearrangements, resizing, and pooling in three dimensions. The first two ask the operator itself
// what it does, by running it on a constant, so its edge cases need no second statement here.
#include "cc/passes/decompose/parts.h"

namespace mrt::passes {
namespace {

// Each element of the result is one of the input's, or zero.
Results Rearrange(Parts& c) {
  const Part x = c.input();
  const int64_t count = ElementCount(x.sizes());
  const Part numbers = c("arange.start", {1, count + 1, static_cast<int>(DType::kFloat64)});
  const Part places =
      c("to.dtype", {c.Again(c.Reshape(numbers, x.sizes())), static_cast<int>(DType::kInt64)});
  const Part zero = c("zeros", {Dims{1}, static_cast<int>(x.facts.dtype.value())});
  if (!places.constant) return {};
  return {c("take", {c("cat", {c.List({zero, c.Reshape(x, {count})})}), places})};
}

Results PadInCircle(Parts& c) {
  return c["mode"]->AsString() == "circular" ? Rearrange(c) : Results();
}

// The operator's settings for one axis of a picture, as those for the rows of a picture of
// height 1.
Term AlongRows(const Parts& c, size_t axis, const std::string& parameter, const Part& setting) {
  if (parameter == "scales_h") return {};
  if (parameter == "scales_w") return c[axis == 0 ? "scales_h" : "scales_w"];
  if (!setting.constant || !setting->is(Value::kList) || setting->AsSequence().empty())
    return setting;
  const Value& own = axis == 0 ? setting->ItemAt(0) : setting->AsSequence().back();
  return Value::NewList(
      {own.is(Value::kFloat) ? Value(1.0) : Value(parameter == "padding" ? 0 : 1), own});
}

// Along each axis it is a product with the matrix that the operator makes of an identity.
Results MixAlongAxes(Parts& c) {
  Part x = c.input();
  const bool is_1d = c.name().find("1d") != std::string_view::npos;
  if (!IsFloating(x.facts.dtype.value()) || x.rank() != (is_1d ? 3 : 4) ||
      !c["divisor_override"].is_none())
    return {};
  for (size_t axis = is_1d ? 1 : 2; axis-- > 0;) {
    const int64_t size = x.size(-1);
    const Part identity = c("eye", {size, static_cast<int>(x.facts.dtype.value())});
    const auto along_rows = [&](const std::string& parameter, const Part& setting) {
      return AlongRows(c, axis, parameter, setting);
    };
    const Part weights =
        is_1d ? c.Again(c.Reshape(identity, {1, size, size}))
              : c.Again(c.name(), c.Reshape(identity, {1, size, 1, size}), along_rows);
    if (!weights.constant) return {};
    x = c("matmul", {x, c.Reshape(weights, {size, weights.size(-1)})});
    if (!is_1d) x = c("transpose", {x, 2, 3});
  }
  return {x};
}

// Pools each plane, and then across the planes.
Results PoolVolume(Parts& c) {
  if (c.input().rank() != 5 || !c["divisor_override"].is_none()) return {};
  const std::string_view own = c.name();
  const Dims in = c.input().sizes(), out = c.output().sizes();
  const int64_t area = out[3] * out[4];
  const auto pool = [&](const Part& x, bool across) {
    return c.Again(Concat(own.substr(0, own.size() - 2), "2d"), x,
                   [&](const std::string& parameter, const Part& setting) -> Term {
                     if (!setting->is(Value::kList) || setting->AsSequence().empty())
                       return setting;
                     Dims by_axis = setting->AsInts();
                     by_axis.resize(3, int64_t{by_axis[0]});
                     if (!across) return Dims{by_axis[1], by_axis[2]};
                     return Dims{by_axis[0], parameter == "output_size" ? area
                                             : parameter == "padding"   ? 0
                                                                        : 1};
                   });
  };
  const Part planes = pool(c.Reshape(c.input(), {in[0], in[1] * in[2], in[3], in[4]}), false);
  return {pool(c.Reshape(planes, {in[0], in[1], in[2], area}), true)};
}

constexpr Decomposition kSpatialDecompositions[] = {
    {"im2col tril triu rot90 repeat_interleave.self_int upsample_nearest3d upsample_nearest3d.vec "
     "_upsample_nearest_exact1d.vec _upsample_nearest_exact2d.vec _upsample_nearest_exact3d.vec ",
     Rearrange},
    {"pad ", PadInCircle},
    {"avg_pool1d avg_pool2d adaptive_avg_pool1d adaptive_avg_pool2d upsample_nearest1d "
     "upsample_nearest1d.vec "
     "upsample_nearest2d upsample_nearest2d.vec upsample_linear1d upsample_linear1d.vec "
     "upsample_bilinear2d "
     "upsample_bilinear2d.vec upsample_bicubic2d upsample_bicubic2d.vec "
     "_upsample_bilinear2d_aa.vec _upsample_bicubic2d_aa.vec ",
     MixAlongAxes},
    {"max_pool3d avg_pool3d adaptive_avg_pool3d ", PoolVolume},
};

}  // namespace

std::span<const Decomposition> SpatialDecompositions() { return kSpatialDecompositions; }

}  // namespace mrt::passes
