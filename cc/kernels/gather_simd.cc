#include "cc/kernels/gather.h"

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER
namespace {

template <typename T>
void BlendSingly(const Blend<T> blend, const Planes<T> planes) {
  for (int64_t plane = 0; plane < planes.count; ++plane) {
    const T* source = planes.sources + plane * planes.source_stride;
    for (int64_t i = 0; i < blend.count; ++i) {
      T sum = 0;
      for (int64_t at = i; at < blend.taps * blend.count; at += blend.count)
        sum += blend.weights[at] * (blend.offsets[at] < 0 ? 0 : source[blend.offsets[at]]);
      planes.sums[plane * planes.sum_stride + i] = sum;
    }
  }
}

template <int kPlanes>
void BlendTogether(const Blend<float> blend, const Planes<float> planes, int64_t first) {
  const float* const sources = planes.sources + first * planes.source_stride;
  ForEachWholeVector(blend.count, [=](int64_t i) MRT_INLINE_LAMBDA {
    Floats sums[kPlanes] = {};
    for (int64_t at = i; at < blend.taps * blend.count; at += blend.count) {
      // Single loads beat x86's gather instruction. An absent one reads the first element.
      Floats values[kPlanes];
      MRT_UNROLL for (int lane = 0; lane < kLanes; ++lane) {
        const float* source = sources + (blend.offsets[at + lane] & ~kAbsent);
        MRT_UNROLL for (int p = 0; p < kPlanes; ++p) values[p].raw[lane] =
            source[p * planes.source_stride];
      }
      const auto absent =
          hn::RebindMask(kFloats, hn::IsNegative(hn::LoadU(kInts, blend.offsets + at)));
      MRT_UNROLL for (int p = 0; p < kPlanes; ++p) {
        sums[p] += Load(blend.weights + at) * hn::IfThenZeroElse(absent, values[p]);
      }
    }
    MRT_UNROLL for (int p = 0; p < kPlanes; ++p)
        Store(sums[p], planes.sums + (first + p) * planes.sum_stride + i);
  });
}

}  // namespace

void BlendFloats(const Blend<float>& blend, Planes<float> planes) {
  if (blend.count < kLanes) return BlendSingly(blend, planes);
  int64_t done = 0;
  for (; done + 3 <= planes.count; done += 3) BlendTogether<3>(blend, planes, done);
  for (; done < planes.count; ++done) BlendTogether<1>(blend, planes, done);
}

void BlendDoubles(const Blend<double>& blend, Planes<double> planes) { BlendSingly(blend, planes); }

MRT_END_TIER

MRT_EXPORT_KERNEL(BlendFloats);
MRT_EXPORT_KERNEL(BlendDoubles);
