#include "cc/kernels/pooling.h"

#include "cc/kernels/simd_bytes.h"
#include "cc/kernels/simd_math.h"

MRT_BEGIN_TIER
namespace {

struct Largest {
  static constexpr int kWidth = kLanes;
  HWY_INLINE Floats Identity() const { return Splat(-kInfinity); }
  HWY_INLINE Floats Read(const float* from, auto lanes) const { return Load(from, lanes); }
  HWY_INLINE Floats Combine(Floats a, Floats b) const { return Larger(a, b); }
  HWY_INLINE void Write(Floats total, float* to, auto lanes) const { Store(total, to, lanes); }
};

struct Average {
  static constexpr int kWidth = kLanes;
  HWY_INLINE Floats Identity() const { return Splat(0); }
  HWY_INLINE Floats Read(const float* from, auto lanes) const { return Load(from, lanes); }
  HWY_INLINE Floats Combine(Floats a, Floats b) const { return a + b; }
  HWY_INLINE void Write(Floats total, float* to, auto lanes) const {
    Store(Quotient(total, Splat(divisor)), to, lanes);
  }

  float divisor;
};

struct LargestByte {
  static constexpr hn::ScalableTag<uint8_t> kTag{};
  static constexpr int kWidth = hn::MaxLanes(kTag);
  using Bytes = hn::Vec<decltype(kTag)>;
  HWY_INLINE Bytes Identity() const { return hn::Zero(kTag); }
  HWY_INLINE Bytes Read(const uint8_t* from, auto lanes) const {
    return LoadLanes(kTag, from, lanes);
  }
  HWY_INLINE Bytes Combine(Bytes a, Bytes b) const { return hn::Max(a, b); }
  HWY_INLINE void Write(Bytes total, uint8_t* to, auto lanes) const {
    StoreLanes(total, kTag, to, lanes);
  }
};

struct AverageByte {
  static constexpr int kWidth = kLanes;
  HWY_INLINE Ints Identity() const { return SplatInt(0); }
  HWY_INLINE Ints Read(const uint8_t* from, auto lanes) const {
    return LoadBytes(from, lanes) - SplatInt(zero_point);
  }
  HWY_INLINE Ints Combine(Ints a, Ints b) const { return a + b; }
  HWY_INLINE void Write(Ints total, uint8_t* to, auto lanes) const {
    ByteRounder({zero_point}).Store(hn::ConvertTo(kFloats, total) * Splat(scale), to, lanes);
  }

  float scale;
  int32_t zero_point;
};

// Each line has a subtotal, which keeps the sum of a large box accurate.
template <int kVectors, typename T, typename Reduction, typename Lanes>
HWY_INLINE void ReduceChannels(const Box<T>& box, Reduction reduction, int64_t channel, Lanes lanes,
                               T* output) {
  constexpr int kWidth = Reduction::kWidth;
  decltype(reduction.Identity()) totals[kVectors], line[kVectors];
  MRT_UNROLL for (auto& total : totals) total = reduction.Identity();
  for (int64_t z = 0; z < box.counts[0] && box.counts[2] > 0; ++z) {
    for (int64_t y = 0; y < box.counts[1]; ++y) {
      const T* pixel = box.first + z * box.strides[0] + y * box.strides[1] + channel;
      MRT_UNROLL for (int v = 0; v < kVectors; ++v) line[v] =
          reduction.Read(pixel + v * kWidth, lanes);
      MRT_NO_UNROLL for (int64_t x = 1; x < box.counts[2]; ++x) {
        pixel += box.strides[2];
        MRT_UNROLL for (int v = 0; v < kVectors; ++v) {
          line[v] = reduction.Combine(line[v], reduction.Read(pixel + v * kWidth, lanes));
        }
      }
      MRT_UNROLL for (int v = 0; v < kVectors; ++v) totals[v] =
          reduction.Combine(totals[v], line[v]);
    }
  }
  MRT_UNROLL for (int v = 0; v < kVectors; ++v)
      reduction.Write(totals[v], output + channel + v * kWidth, lanes);
}

template <typename T, typename Reduction>
HWY_INLINE void Reduce(const Box<T>& box, Reduction reduction, T* output) {
  constexpr int kWidth = Reduction::kWidth;
  int64_t done = 0;
  for (; done + 4 * kWidth <= box.channels; done += 4 * kWidth) {
    ReduceChannels<4>(box, reduction, done, AllLanes(), output);
  }
  ForEachVector<kWidth>(box.channels - done, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    ReduceChannels<1>(box, reduction, done + i, lanes, output);
  });
}

}  // namespace

void BoxMaximum(const Box<float>& box, float* output) { Reduce(box, Largest(), output); }

void BoxAverage(const Box<float>& box, float divisor, float* output) {
  Reduce(box, Average{divisor}, output);
}

void ByteBoxMaximum(const Box<uint8_t>& box, uint8_t* output) {
  Reduce(box, LargestByte(), output);
}

void ByteBoxAverage(const Box<uint8_t>& box, float scale, int32_t zero_point, uint8_t* output) {
  Reduce(box, AverageByte{scale, zero_point}, output);
}

MRT_END_TIER

MRT_EXPORT_KERNEL(BoxMaximum);
MRT_EXPORT_KERNEL(BoxAverage);
MRT_EXPORT_KERNEL(ByteBoxMaximum);
MRT_EXPORT_KERNEL(ByteBoxAverage);
