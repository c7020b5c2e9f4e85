// What quantization-aware training leaves in a model: floats rounded as if they were quantized.
#include <algorithm>
#include <cmath>

#include "cc/ops/define.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

struct Levels {
  Levels(int64_t least, int64_t most) : lowest(least), highest(most) {
    MRT_CHECK(least <= most, "the range from ", least, " to ", most, " is empty");
  }

  double lowest;
  double highest;
};

// PyTorch adds a whole zero point after it rounds, and a float one before.
Tensor FakeQuantize(Context& context, const Tensor& self, const Operand& scale,
                    const Operand& zero_point, Levels levels) {
  MRT_CHECK(IsFloating(self.dtype()), "only floating tensors can be fake-quantized, not ", self);
  const bool is_whole = !IsFloating(zero_point.dtype());
  const auto round_trip = [=]<typename T>(T x, T step, T zero) {
    const T steps = x * (1 / static_cast<float>(step));
    const T stored = std::nearbyint((is_whole ? std::nearbyint(steps) : steps) + zero);
    return (std::fmin(std::fmax(stored, T(levels.lowest)), T(levels.highest)) - zero) *
           static_cast<float>(step);
  };
  const Tensor result =
      MapAs<float, double>(context, LayerDType(self), round_trip, self, scale, zero_point);
  return ToDType(context, result, self.dtype());
}

Tensor FakePerTensor(Context& context, const Tensor& self, double scale, int64_t zero_point,
                     int64_t lowest, int64_t highest) {
  MRT_CHECK(zero_point >= lowest && zero_point <= highest, "the zero point ", zero_point,
            " is out of range");
  return FakeQuantize(context, self, scale, zero_point, {lowest, highest});
}

Tensor FakeByTensors(Context& context, const Tensor& self, const Tensor& scale,
                     const Tensor& zero_point, int64_t lowest, int64_t highest) {
  return FakeQuantize(context, self, Item(scale), Item(zero_point).ToInt(), {lowest, highest});
}

Tensor FakePerChannel(Context& context, const Tensor& self, const Tensor& scales,
                      const Tensor& zero_points, int64_t axis, int64_t lowest, int64_t highest) {
  MRT_CHECK(scales.sizes() == Dims{self.size(axis)} && zero_points.sizes() == scales.sizes(),
            "expected ", self.size(axis), " scales and zero points, but got ", scales, " and ",
            zero_points);
  const int64_t dim = WrapDim(axis, self.rank());
  return FakeQuantize(context, self, ViewAlong(scales, dim, self.rank()),
                      ViewAlong(zero_points, dim, self.rank()), {lowest, highest});
}

// A learnt zero point is a float.
Tensor NearestLevels(Context& context, const Tensor& zero_points, Levels levels) {
  const auto nearest = [=](double x) {
    return TruncateToInt(std::clamp(std::nearbyint(x), levels.lowest, levels.highest));
  };
  return MapAs<double>(context, DType::kFloat64, nearest, zero_points);
}

// The scale and the zero point for values from `low` to `high`, rounded at each step as PyTorch's
// observer rounds them.
std::pair<float, int32_t> ChooseLevels(float low, float high, Levels levels, bool symmetric) {
  const double steps = levels.highest - levels.lowest;
  symmetric = symmetric && low < 0 && high > 0;
  if (symmetric) {
    const auto above = static_cast<float>(std::floor(steps / 2)), below = above + 1;
    const double step = std::max(-low / below, high / above);
    low = static_cast<float>(-step * below);
    high = static_cast<float>(step * above);
  }
  low = std::min(low, 0.0F);
  high = std::max(high, 0.0F);
  constexpr float kScaleOfZeros = 0.1F, kLeastScale = 6.1e-5F;
  auto scale = static_cast<float>((double{high} - low) / steps);
  if (std::isinf(1 / scale)) scale = kScaleOfZeros;
  if (scale < kLeastScale) {
    const float widening = kLeastScale / scale, width = kLeastScale * static_cast<float>(steps);
    std::tie(low, high) = low == 0    ? std::pair(low, width)
                          : high == 0 ? std::pair(-width, high)
                                      : std::pair(low * widening, high * widening);
    scale = kLeastScale;
  }
  const double from_lowest = levels.lowest - double{low} / scale;
  const double from_highest = levels.highest - double{high} / scale;
  const bool lowest_errs_less = std::abs(levels.lowest) - double{low} / scale <
                                std::abs(levels.highest) + double{high} / scale;
  const double zero = symmetric          ? (levels.lowest + levels.highest) / 2
                      : lowest_errs_less ? from_lowest
                                         : from_highest;
  return {scale, TruncateToInt(std::nearbyint(std::clamp(zero, levels.lowest, levels.highest)))};
}

void FollowAverage(Context& context, const Tensor& running, const Tensor& seen, float rate) {
  const auto follow = [rate](float old, float x) {
    return std::isinf(old) ? x : old + rate * (x - old);
  };
  Copy(context, MapAs<float>(context, DType::kFloat32, follow, running, seen), running);
}

// FusedMovingAvgObsFakeQuantize. It has one range for all, or one for each channel along `axis`.
Tensor ObserveAndFake(Context& context, const Tensor& self, const Tensor& observes,
                      const Tensor& fakes, const Tensor& lows, const Tensor& highs,
                      const Tensor& scales, const Tensor& zero_points, double rate, int64_t lowest,
                      int64_t highest, int64_t axis, bool per_channel, bool symmetric) {
  if (self.numel() == 0) return Clone(context, self);
  const int64_t count = per_channel ? self.size(axis) : 1;
  const bool is_unused = per_channel && lows.numel() == 0;
  for (const auto& [state, initial] : {std::pair(lows, kInfinity), std::pair(highs, -kInfinity),
                                       std::pair(scales, 1.0), std::pair(zero_points, 0.0)}) {
    if (is_unused) state.Rebind(Full(context, state.dtype(), {count}, initial));
    MRT_CHECK(state.numel() == count && state.rank() <= 1, "an observer of ", count,
              " channels cannot keep its state in ", state);
  }
  if (Item(observes).ToBool()) {
    const Tensor rows = Reshape(context, per_channel ? MoveDim(self, axis, 0) : self, {count, -1});
    const auto follow = [&](const Tensor& running, const Tensor& seen) {
      FollowAverage(context, running, Reshape(context, seen, running.sizes()), rate);
    };
    follow(lows, Amin(context, rows, Dims{1}));
    follow(highs, Amax(context, rows, Dims{1}));
  }
  if (!Item(fakes).ToBool()) return Clone(context, self);

  const auto at = [](const Tensor& state, int64_t i) { return i > 0 ? i * state.stride(0) : 0; };
  for (int64_t i = 0; i < count; ++i) {
    std::tie(scales.mutable_data<float>()[at(scales, i)],
             zero_points.mutable_data<int32_t>()[at(zero_points, i)]) =
        ChooseLevels(lows.data<float>()[at(lows, i)], highs.data<float>()[at(highs, i)],
                     {lowest, highest}, symmetric);
  }
  return per_channel ? FakePerChannel(context, self, scales, zero_points, axis, lowest, highest)
                     : FakeByTensors(context, self, scales, zero_points, lowest, highest);
}

}  // namespace

MRT_OPERATOR("aten::fake_quantize_per_tensor_affine", FakePerTensor);
MRT_OPERATOR("aten::fake_quantize_per_tensor_affine.tensor_qparams", FakeByTensors);
MRT_OPERATOR("aten::fake_quantize_per_channel_affine", FakePerChannel);
MRT_OPERATOR("aten::fused_moving_avg_obs_fake_quant", ObserveAndFake);

MRT_OPERATOR("aten::_fake_quantize_learnable_per_tensor_affine",
             [](Context& context, const Tensor& self, const Tensor& scale, const Tensor& zero_point,
                int64_t lowest, int64_t highest, Ignored /*grad_factor*/) {
               return FakeByTensors(context, self, scale,
                                    NearestLevels(context, zero_point, {lowest, highest}), lowest,
                                    highest);
             });
MRT_OPERATOR("aten::_fake_quantize_learnable_per_channel_affine",
             [](Context& context, const Tensor& self, const Tensor& scales,
                const Tensor& zero_points, int64_t axis, int64_t lowest, int64_t highest,
                Ignored /*grad_factor*/) {
               return FakePerChannel(context, self, scales,
                                     NearestLevels(context, zero_points, {lowest, highest}), axis,
                                     lowest, highest);
             });

}  // namespace mrt::ops
