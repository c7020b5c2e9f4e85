// Pooling and resampling.
#include <cmath>

#include "cc/formats/megengine/lowering.h"

namespace mrt::megengine {
namespace {

using wire::PoolMode;

enum class Rounding : bool { kTowardZero, kToNearest };

// These operators only select and average, so they work on steps, where a half is exactly that.
Variable OnSteps(Builder& b, const Variable& x, wire::Layout layout, Rounding of_integers,
                 FunctionRef<Symbol(Symbol)> function) {
  const bool is_integer = !IsFloating(x.type.stored) && !x.type.is_quantized();
  const Symbol steps = is_integer ? b.Cast(x.symbol, DType::kFloat32) : b.Steps(x);
  const Symbol result = FromChannelsFirst(b, function(ToChannelsFirst(b, steps, layout)), layout);
  ElementType unscaled = x.type;
  if (x.type.is_quantized() || (is_integer && of_integers == Rounding::kToNearest))
    unscaled.scale = 1;
  return {b.Store(result, unscaled).symbol, x.type};
}

Symbol Pool(Builder& b, PoolMode mode, Symbol x, const Argument& window, const Argument& stride,
            const Dims& padding = {0, 0}) {
  MRT_REQUIRE(mode <= PoolMode::AverageWithoutPadding, kUnsupported, "its mode is unknown");
  if (mode == PoolMode::Max) return b.Call("aten::max_pool2d", {x, window, stride, padding});
  return b.Call("aten::avg_pool2d", {x, window, stride, padding, false, mode == PoolMode::Average});
}

}  // namespace

Symbol ToChannelsFirst(Builder& b, Symbol picture, wire::Layout layout) {
  if (layout == wire::Layout::NCHW) return picture;
  MRT_REQUIRE(layout == wire::Layout::NHWC, kUnsupported, "the layout ",
              wire::EnumNameLayout(layout),
              " was made for one accelerator. Dump the model again without it");
  return b.Call("aten::permute", {picture, Dims{0, 3, 1, 2}});
}

Symbol FromChannelsFirst(Builder& b, Symbol picture, wire::Layout layout) {
  return layout == wire::Layout::NCHW ? picture
                                      : b.Call("aten::permute", {picture, Dims{0, 2, 3, 1}});
}

Variable LowerPooling(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::PoolingT>();
  const Dims window = {p.window_h, p.window_w}, stride = {p.stride_h, p.stride_w};
  return OnSteps(b, in[0], p.layout, Rounding::kTowardZero, [&](Symbol x) {
    if (p.pad_h <= p.window_h / 2 && p.pad_w <= p.window_w / 2)
      return Pool(b, p.mode, x, window, stride, {p.pad_h, p.pad_w});
    // PyTorch's operators pad no further than half a window.
    const auto pool_padded = [&](Symbol picture) {
      const Symbol padded =
          b.Call("aten::constant_pad_nd", {picture, Dims{p.pad_w, p.pad_w, p.pad_h, p.pad_h},
                                           p.mode == PoolMode::Max ? -HUGE_VAL : 0.0});
      return Pool(b, p.mode, padded, window, stride);
    };
    if (p.mode != PoolMode::AverageWithoutPadding) return pool_padded(x);
    return b.Call("aten::div.Tensor",
                  {pool_padded(x), pool_padded(b.Call("aten::ones_like", {x}))});
  });
}

Variable LowerAdaptivePooling(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::AdaptivePoolingT>();
  return OnSteps(b, in[0], p.layout, Rounding::kTowardZero, [&](Symbol x) {
    const ir::Vars windows = b.CallForAll("megengine::even_windows", {x, b.Ints(in[1])}).outputs;
    return Pool(b, p.mode, x, Symbol{windows[0]}, Symbol{windows[1]});
  });
}

Variable LowerResize(Builder& b, const Step& step, const Variables& in) {
  using enum wire::Interpolation;
  const auto& p = step.get<wire::ResizeT>();
  return OnSteps(b, in[0], p.layout, Rounding::kToNearest, [&](Symbol x) {
    if (p.interpolation == Nearest) return b.Call("megengine::resize_nearest", {x, b.Ints(in[1])});
    MRT_REQUIRE(p.interpolation == Linear || p.interpolation == Cubic, kUnsupported,
                "mrt lacks the interpolation ", wire::EnumNameInterpolation(p.interpolation));
    return b.Call(
        p.interpolation == Linear ? "aten::upsample_bilinear2d" : "aten::upsample_bicubic2d",
        {x, b.Ints(in[1]), false});
  });
}

Variable LowerWarpPerspective(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::WarpPerspectiveT>();
  MRT_REQUIRE(p.interpolation == wire::Interpolation::Linear, kUnsupported,
              "mrt lacks the interpolation ", wire::EnumNameInterpolation(p.interpolation));
  MRT_REQUIRE(p.border <= wire::Border::Constant, kUnsupported, "mrt lacks the border ",
              wire::EnumNameBorder(p.border));
  return OnSteps(b, in[0], p.layout, Rounding::kToNearest, [&](Symbol x) {
    if (in.size() == 4) x = b.Call("aten::index_select", {x, 0, in[2].symbol});
    return b.Call("megengine::warp_perspective",
                  {x, b.Real(in[1]), b.Ints(in.back()), static_cast<int>(p.border),
                   double{p.border_value} - in[0].type.zero_point});
  });
}

}  // namespace mrt::megengine
