#include "cc/kernels/gather.h"

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER
namespace {

template <typename T>
void BlendSingly(const Blend<T> blend, const T* source, T* sums) {
  for (int64_t i = 0; i < blend.count; ++i) {
    T sum = 0;
    for (int64_t at = i; at < blend.taps * blend.count; at += blend.count)
      sum += blend.weights[at] * (blend.offsets[at] < 0 ? 0 : source[blend.offsets[at]]);
    sums[i] = sum;
  }
}

}  // namespace

void BlendFloats(const Blend<float>& blend, const float* source, float* sums) {
  if (blend.count < kLanes) return BlendSingly(blend, source, sums);
  ForEachWholeVector(blend.count, [=](int64_t i) MRT_INLINE_LAMBDA {
    Floats sum = Splat(0);
    for (int64_t at = i; at < blend.taps * blend.count; at += blend.count) {
      // Single loads beat x86's gather instruction. An absent one reads the first element.
      Floats values;
      MRT_UNROLL for (int lane = 0; lane < kLanes; ++lane) {
        values.raw[lane] = source[blend.offsets[at + lane] & ~kAbsent];
      }
      const Ints offsets = hn::LoadU(kInts, blend.offsets + at);
      sum += Load(blend.weights + at) *
             hn::IfThenZeroElse(hn::RebindMask(kFloats, hn::IsNegative(offsets)), values);
    }
    Store(sum, sums + i);
  });
}

void BlendDoubles(const Blend<double>& blend, const double* source, double* sums) {
  BlendSingly(blend, source, sums);
}

MRT_END_TIER

MRT_EXPORT_KERNEL(BlendFloats);
MRT_EXPORT_KERNEL(BlendDoubles);
