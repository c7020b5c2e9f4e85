#include "cc/kernels/pooling.h"

#include "cc/kernels/simd_math.h"

MRT_BEGIN_TIER
namespace {

struct Largest {
  static constexpr float kIdentity = -kInfinity;
  HWY_INLINE Floats Combine(Floats a, Floats b) const { return Larger(a, b); }
  HWY_INLINE Floats Finish(Floats total) const { return total; }
};

struct Average {
  static constexpr float kIdentity = 0;
  HWY_INLINE Floats Combine(Floats a, Floats b) const { return a + b; }
  HWY_INLINE Floats Finish(Floats total) const { return Quotient(total, Splat(divisor)); }

  float divisor;
};

// Each line has a subtotal, which keeps the sum of a large box accurate.
template <int kVectors, typename Reduction, typename Lanes>
HWY_INLINE void ReduceChannels(const Box<float>& box, Reduction reduction, int64_t channel,
                               Lanes lanes, float* output) {
  Floats totals[kVectors];
  MRT_UNROLL for (Floats& total : totals) total = Splat(Reduction::kIdentity);
  for (int64_t z = 0; z < box.counts[0] && box.counts[2] > 0; ++z) {
    for (int64_t y = 0; y < box.counts[1]; ++y) {
      const float* pixel = box.first + z * box.strides[0] + y * box.strides[1] + channel;
      Floats line[kVectors];
      MRT_UNROLL for (int v = 0; v < kVectors; ++v) line[v] = Load(pixel + v * kLanes, lanes);
      MRT_NO_UNROLL for (int64_t x = 1; x < box.counts[2]; ++x) {
        pixel += box.strides[2];
        MRT_UNROLL for (int v = 0; v < kVectors; ++v) {
          line[v] = reduction.Combine(line[v], Load(pixel + v * kLanes, lanes));
        }
      }
      MRT_UNROLL for (int v = 0; v < kVectors; ++v) totals[v] =
          reduction.Combine(totals[v], line[v]);
    }
  }
  MRT_UNROLL for (int v = 0; v < kVectors; ++v) {
    Store(reduction.Finish(totals[v]), output + channel + v * kLanes, lanes);
  }
}

template <typename Reduction>
HWY_INLINE void Reduce(const Box<float>& box, Reduction reduction, float* output) {
  int64_t done = 0;
  for (; done + 4 * kLanes <= box.channels; done += 4 * kLanes) {
    ReduceChannels<4>(box, reduction, done, AllLanes(), output);
  }
  ForEachVector(box.channels - done, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    ReduceChannels<1>(box, reduction, done + i, lanes, output);
  });
}

}  // namespace

void BoxMaximum(const Box<float>& box, float* output) { Reduce(box, Largest(), output); }

void BoxAverage(const Box<float>& box, float divisor, float* output) {
  Reduce(box, Average{divisor}, output);
}

MRT_END_TIER

MRT_EXPORT_KERNEL(BoxMaximum);
MRT_EXPORT_KERNEL(BoxAverage);
