// The many spellings of Resize.
#include <algorithm>

#include "cc/ops/define.h"
#include "cc/ops/vision/resizing.h"

namespace mrt::ops {
namespace {

using enum Filter;
using Factors = std::vector<double>;
using Factor = std::optional<double>;

Dims ScaledSizes(const Tensor& input, const Factors& factors) {
  MRT_CHECK(std::ssize(factors) == input.rank() - 2, factors.size(), " scale factors do not fit ",
            input);
  Dims sizes;
  for (size_t k = 0; k < factors.size(); ++k) {
    sizes.push_back(TruncateToInt(static_cast<double>(input.sizes()[2 + k]) * factors[k]));
  }
  return sizes;
}

template <Filter kFilter, typename... Each>
Tensor Upsample(Context& context, const Tensor& input, const Dims& sizes, bool align_corners,
                Each... factors) {
  MRT_CHECK(sizes.size() == sizeof...(Each), "expected ", sizeof...(Each), " sizes, not ", sizes);
  return Resize(context, input, kFilter, sizes, {factors.value_or(0)...}, align_corners);
}

template <Filter kFilter, typename... Each>
Tensor UpsampleNearest(Context& context, const Tensor& input, const Dims& sizes, Each... factors) {
  return Upsample<kFilter>(context, input, sizes, false, factors...);
}

template <Filter kFilter>
Tensor UpsampleVec(Context& context, const Tensor& input, const std::optional<Dims>& sizes,
                   bool align_corners, const std::optional<Factors>& factors) {
  MRT_CHECK(sizes.has_value() != factors.has_value(), "give either sizes or scale factors");
  if (sizes) return Resize(context, input, kFilter, *sizes, {}, align_corners);
  return Resize(context, input, kFilter, ScaledSizes(input, *factors), *factors, align_corners);
}

template <Filter kFilter>
Tensor UpsampleNearestVec(Context& context, const Tensor& input, const std::optional<Dims>& sizes,
                          const std::optional<Factors>& factors) {
  return UpsampleVec<kFilter>(context, input, sizes, false, factors);
}

Filter FilterNamed(std::string_view mode, bool antialias) {
  if (mode == "bicubic") return antialias ? kAntialiasedCubic : kCubic;
  if (mode == "linear" || mode == "bilinear" || mode == "trilinear")
    return antialias ? kAntialiasedLinear : kLinear;
  MRT_CHECK(!antialias, "the mode \"", mode, "\" has no antialiasing");
  if (mode == "nearest") return kNearest;
  if (mode == "nearest-exact") return kNearestExact;
  MRT_CHECK(mode == "area", "there is no interpolation mode \"", mode, "\"");
  return kArea;
}

// F.interpolate, from the time when it was one operator. One number stands for all dimensions.
Tensor Interpolate(Context& context, const Tensor& input, const Value& size, const Value& scale,
                   std::string_view mode, std::optional<bool> align_corners,
                   std::optional<bool> recompute_factors, bool antialias) {
  MRT_CHECK(size.is_none() != scale.is_none(), "give either sizes or scale factors");
  const size_t count = std::max<int64_t>(input.rank() - 2, 0);
  const Filter filter = FilterNamed(mode, antialias);
  MRT_CHECK(!align_corners || (filter != kNearest && filter != kNearestExact && filter != kArea),
            "the mode \"", mode, "\" has no corners to align");
  Factors factors;
  Dims sizes;
  if (scale.is_none()) {
    sizes = size.is_number() ? Dims(count, size.AsInt()) : size.AsInts();
  } else {
    factors = scale.is_number() ? Factors(count, UnboxFloat(scale)) : Unbox<Factors>::From(scale);
    sizes = ScaledSizes(input, factors);
  }
  if (recompute_factors.value_or(true)) factors.clear();
  return Resize(context, input, filter, sizes, factors, align_corners.value_or(false));
}

}  // namespace

MRT_OPERATOR("aten::upsample_nearest1d", UpsampleNearest<kNearest, Factor>);
MRT_OPERATOR("aten::upsample_nearest2d", UpsampleNearest<kNearest, Factor, Factor>);
MRT_OPERATOR("aten::upsample_nearest3d", UpsampleNearest<kNearest, Factor, Factor, Factor>);
MRT_OPERATOR("aten::_upsample_nearest_exact1d", UpsampleNearest<kNearestExact, Factor>);
MRT_OPERATOR("aten::_upsample_nearest_exact2d", UpsampleNearest<kNearestExact, Factor, Factor>);
MRT_OPERATOR("aten::_upsample_nearest_exact3d",
             UpsampleNearest<kNearestExact, Factor, Factor, Factor>);
MRT_OPERATOR("aten::upsample_linear1d", Upsample<kLinear, Factor>);
MRT_OPERATOR("aten::upsample_bilinear2d", Upsample<kLinear, Factor, Factor>);
MRT_OPERATOR("aten::upsample_trilinear3d", Upsample<kLinear, Factor, Factor, Factor>);
MRT_OPERATOR("aten::upsample_bicubic2d", Upsample<kCubic, Factor, Factor>);
MRT_OPERATOR("aten::_upsample_bilinear2d_aa", Upsample<kAntialiasedLinear, Factor, Factor>);
MRT_OPERATOR("aten::_upsample_bicubic2d_aa", Upsample<kAntialiasedCubic, Factor, Factor>);

MRT_OPERATOR("aten::upsample_nearest{1,2,3}d.vec", UpsampleNearestVec<kNearest>);
MRT_OPERATOR("aten::_upsample_nearest_exact{1,2,3}d.vec", UpsampleNearestVec<kNearestExact>);
MRT_OPERATOR("aten::upsample_{linear1d,bilinear2d,trilinear3d}.vec", UpsampleVec<kLinear>);
MRT_OPERATOR("aten::upsample_bicubic2d.vec", UpsampleVec<kCubic>);
MRT_OPERATOR("aten::_upsample_bilinear2d_aa.vec", UpsampleVec<kAntialiasedLinear>);
MRT_OPERATOR("aten::_upsample_bicubic2d_aa.vec", UpsampleVec<kAntialiasedCubic>);

MRT_OPERATOR("aten::__interpolate{,.size_list,.scale_list,.size_list_scale_list}", Interpolate);

MRT_OPERATOR("aten::__upsample{,.size_list}",
             [](Context& context, const Tensor& input, const Value& size, const Value& scale,
                std::string_view mode, std::optional<bool> align_corners) {
               return Interpolate(context, input, size, scale, mode, align_corners, {}, false);
             });

MRT_OPERATOR("aten::__upsample_nearest{,.size_list}",
             [](Context& context, const Tensor& input, const Value& size, const Value& scale) {
               return Interpolate(context, input, size, scale, "nearest", {}, {}, false);
             });

MRT_OPERATOR("aten::__upsample_bilinear{,.size_list,.scale_list,.size_list_scale_list}",
             [](Context& context, const Tensor& input, const Value& size, const Value& scale) {
               return Interpolate(context, input, size, scale, "bilinear", true, {}, false);
             });

MRT_OPERATOR(
    "mrt::resize_bytes(bytes: Tensor, factor: float, sizes: Optional[List[int]], align_corners: "
    "bool, "
    "factors: Optional[List[float]]) -> Tensor",
    [](Context& context, const Tensor& bytes, double factor, const std::optional<Dims>& sizes,
       bool align_corners, const std::optional<Factors>& factors) {
      MRT_CHECK(sizes.has_value() != factors.has_value(), "give either sizes or scale factors");
      return ResizeBytesToFloats(context, bytes, factor,
                                 sizes ? *sizes : ScaledSizes(bytes, *factors),
                                 factors.value_or(Factors()), align_corners);
    });
MRT_FACTS("mrt::resize_bytes", [](const Inputs& inputs) {
  Facts result = KeepsChannels(inputs);
  result.dtype = DType::kFloat32;
  return result;
});

// A camera's frame stays in bytes while it is only rearranged, and then is resized from those.
MRT_IDENTITY(
    "permute(to.dtype(x, 6, _), d) => to.dtype(permute(x, d), 6) where prim::dtype(x) == 0");
MRT_IDENTITY(
    "permute(to.dtype(x, 6, _) / s, d) => to.dtype(permute(x, d), 6) / s where prim::dtype(x) == 0 "
    "and constant(1. / s)");
MRT_IDENTITY(
    "unsqueeze(to.dtype(x, 6, _), d) => to.dtype(unsqueeze(x, d), 6) where prim::dtype(x) == 0");
MRT_IDENTITY(
    "unsqueeze(to.dtype(x, 6, _) / s, d) => to.dtype(unsqueeze(x, d), 6) / s where prim::dtype(x) "
    "== 0 and constant(1. / s)");
MRT_IDENTITY("flip(to.dtype(x, 6, _), d) => to.dtype(flip(x, d), 6) where prim::dtype(x) == 0");
MRT_IDENTITY(
    "flip(to.dtype(x, 6, _) / s, d) => to.dtype(flip(x, d), 6) / s where prim::dtype(x) == 0 and "
    "constant(1. / s)");
MRT_IDENTITY(
    "mrt::resize_bytes(x, k, sizes, corners, factors) == upsample_bilinear2d.vec(to.dtype(x, 6) * "
    "k, sizes, corners, factors) "
    "where prim::dtype(x) == 0 and constant(k)");
MRT_IDENTITY(
    "upsample_bilinear2d.vec(to.dtype(x, 6, _) / s, sizes, corners, factors) => "
    "mrt::resize_bytes(x, 1. / s, sizes, corners, factors) "
    "where prim::dtype(x) == 0 and constant(1. / s)");
MRT_IDENTITY(
    "upsample_bilinear2d.vec(to.dtype(x, 6, _), sizes, corners, factors) => mrt::resize_bytes(x, "
    "1., sizes, corners, factors) "
    "where prim::dtype(x) == 0");

MRT_FACTS("aten::upsample_{nearest{1,3}d,linear1d,trilinear3d}.*", KeepsRank);
MRT_FACTS("aten::upsample_{nearest,bilinear,bicubic}2d.*", KeepsChannels);

}  // namespace mrt::ops
