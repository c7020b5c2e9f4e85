#include "cc/kernels/halves.h"

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER
namespace {

constexpr hn::Rebind<uint16_t, hn::ScalableTag<float>> kFloat16Bits;
constexpr hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> kLaneFloat16s;

}  // namespace

void WidenHalves(const uint16_t* from, float* to, int64_t count) {
  ForEachVectorByFours(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    const auto halves = hn::BitCast(kLaneFloat16s, LoadLanes(kFloat16Bits, from + i, lanes));
    Floats wide = hn::PromoteTo(kFloats, halves);
    // Where Highway has no instruction, it takes infinities and NaN for large numbers.
    if constexpr (HWY_TARGET == HWY_SSE2 || HWY_ARCH_ARM_V7)
      wide = hn::Or(wide, hn::IfThenElseZero(hn::Abs(wide) > Splat(65504), hn::Inf(kFloats)));
    Store(wide, to + i, lanes);
  });
}

void NarrowToHalves(const float* from, uint16_t* to, int64_t count) {
  ForEachVectorByFours(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    const auto halves = hn::DemoteTo(kLaneFloat16s, Load(from + i, lanes));
    StoreLanes(hn::BitCast(kFloat16Bits, halves), kFloat16Bits, to + i, lanes);
  });
}

MRT_END_TIER

MRT_EXPORT_KERNEL(WidenHalves);
MRT_EXPORT_KERNEL(NarrowToHalves);
