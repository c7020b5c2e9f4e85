#include "cc/image/pixels.h"

#include <algorithm>
#include <cstring>

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER
namespace {

constexpr int32_t kHalf = 1 << (kWeightBits - 1);
constexpr hn::Rebind<uint8_t, decltype(kInts)> kNarrowBytes;
constexpr hn::Repartition<uint8_t, decltype(kInts)> kBytes;

template <typename Lanes>
HWY_INLINE Ints LoadWidened(const uint8_t* from, Lanes lanes) {
  return hn::PromoteTo(kInts, LoadLanes(kNarrowBytes, from, lanes));
}

// A lane is a pixel. The bytes at even places, and then those at odd ones, get 16 bits each.
HWY_INLINE Ints Interpolate(Ints first, Ints second, Ints fraction) {
  constexpr hn::Repartition<int16_t, decltype(kInts)> kShorts;
  const auto blend = [&](int shift) MRT_INLINE_LAMBDA {
    const auto spread = [&](Ints pixels) MRT_INLINE_LAMBDA {
      return hn::And(hn::BitCast(kShorts, hn::ShiftRightSame(pixels, shift)),
                     hn::Set(kShorts, 0xff));
    };
    const auto change =
        hn::MulFixedPoint15(hn::Sub(spread(second), spread(first)), hn::BitCast(kShorts, fraction));
    return hn::ShiftLeftSame(hn::BitCast(kInts, hn::Add(spread(first), change)), shift);
  };
  return hn::Or(blend(0), blend(8));
}

HWY_INLINE AllLanes BytesOf(AllLanes lanes) { return lanes; }
HWY_INLINE int64_t BytesOf(int64_t lanes) { return lanes * sizeof(Pixel); }

// As bytes, since they may not be aligned.
template <typename Lanes>
HWY_INLINE Ints LoadPixels(const Pixel* from, Lanes lanes) {
  return hn::BitCast(kInts, LoadLanes(kBytes, from->channels, BytesOf(lanes)));
}

}  // namespace

void YuvToRgb(const uint8_t* y, const uint8_t* u, const uint8_t* v, int64_t count,
              const YuvMatrix& matrix, Pixel* to) {
  const YuvMatrix m = matrix;  // A copy cannot alias the bytes that are written.
  const auto splat = [](int32_t value) MRT_INLINE_LAMBDA { return hn::Set(kInts, value); };
  const auto level = [&](Ints sum) MRT_INLINE_LAMBDA {
    return hn::Clamp(hn::ShiftRight<YuvMatrix::kBits>(sum), splat(0), splat(255));
  };
  ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    const Ints luma = hn::Max(hn::Sub(LoadWidened(y + i, lanes), splat(m.black)), splat(0));
    const Ints gray = hn::MulAdd(luma, splat(m.luma), splat(m.rounding));
    const Ints cb = hn::Sub(LoadWidened(u + i, lanes), splat(128));
    const Ints cr = hn::Sub(LoadWidened(v + i, lanes), splat(128));
    const Ints red = level(hn::MulAdd(cr, splat(m.red_from_v), gray));
    const Ints green =
        level(hn::MulAdd(cb, splat(m.green_from_u), hn::MulAdd(cr, splat(m.green_from_v), gray)));
    const Ints blue = level(hn::MulAdd(cb, splat(m.blue_from_u), gray));
    StoreLanes(hn::Or3(red, hn::ShiftLeft<8>(green), hn::ShiftLeft<16>(blue)), kInts,
               reinterpret_cast<int32_t*>(to + i), lanes);
  });
}

void BlendAlongRow(const Pixel* from, const int32_t* firsts, const int32_t* weights, int64_t taps,
                   int64_t count, Pixel* to) {
  if (taps == 1) {
    for (int64_t i = 0; i < count; ++i) to[i] = from[firsts[i]];
    return;
  }
  // A lane is a channel.
  constexpr hn::Full128<int32_t> kSums;
  constexpr hn::Full32<uint8_t> kChannels;
  for (int64_t i = 0; i < count; ++i, weights += taps) {
    const Pixel* window = from + firsts[i];
    auto sum = hn::Set(kSums, kHalf);
    for (int64_t tap = 0; tap < taps; ++tap) {
      const auto pixel = hn::PromoteTo(kSums, hn::LoadU(kChannels, window[tap].channels));
      sum = hn::MulAdd(pixel, hn::Set(kSums, weights[tap]), sum);
    }
    hn::StoreU(hn::DemoteTo(kChannels, hn::ShiftRight<kWeightBits>(sum)), kChannels,
               to[i].channels);
  }
}

void BlendRows(const Pixel* const* rows, const int32_t* weights, int64_t taps, int64_t count,
               Pixel* to) {
  ForEachVector(count * sizeof(Pixel), [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    Ints sum = hn::Set(kInts, kHalf);
    for (int64_t tap = 0; tap < taps; ++tap) {
      sum = hn::MulAdd(LoadWidened(reinterpret_cast<const uint8_t*>(rows[tap]) + i, lanes),
                       hn::Set(kInts, weights[tap]), sum);
    }
    StoreLanes(hn::DemoteTo(kNarrowBytes, hn::ShiftRight<kWeightBits>(sum)), kNarrowBytes,
               reinterpret_cast<uint8_t*>(to) + i, lanes);
  });
}

void InterpolateAlongRow(const uint8_t* from, int64_t step, const int32_t* firsts,
                         const int32_t* fractions, int64_t count, Pixel* to) {
  // Long enough that the copies have reached the cache when they are loaded as vectors.
  constexpr int64_t kBatch = 256;
  int32_t pairs[2 * kBatch] = {};
  for (; count > 0; count -= kBatch) {
    const int64_t size = std::min(kBatch, count);
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int64_t i = 0; i < size; ++i) std::memcpy(&pairs[2 * i], from + firsts[i] * step, 8);
    ForEachVector(size, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      Ints first, second;
      hn::LoadInterleaved2(kInts, pairs + 2 * i, first, second);
      if (step == 3) {
        second = hn::Or(hn::And(hn::ShiftRight<24>(first), hn::Set(kInts, 0xff)),
                        hn::ShiftLeft<8>(second));
      }
      StoreLanes(Interpolate(first, second, LoadLanes(kInts, fractions + i, lanes)), kInts,
                 reinterpret_cast<int32_t*>(to + i), lanes);
    });
    firsts += size, fractions += size, to += size;
  }
}

void InterpolateRows(const Pixel* first, const Pixel* second, int32_t fraction, int64_t count,
                     Pixel* to) {
  ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    StoreLanes(Interpolate(LoadPixels(first + i, lanes), LoadPixels(second + i, lanes),
                           hn::Set(kInts, fraction)),
               kInts, reinterpret_cast<int32_t*>(to + i), lanes);
  });
}

void NormalizeChannel(const Pixel* from, int64_t count, int channel, float mean, float deviation,
                      float* to) {
  ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    const Ints pixels = LoadPixels(from + i, lanes);
    const Ints levels = hn::And(hn::ShiftRightSame(pixels, 8 * channel), hn::Set(kInts, 0xff));
    const Floats unit = hn::Div(hn::ConvertTo(kFloats, levels), Splat(255));
    Store(hn::Div(hn::Sub(unit, Splat(mean)), Splat(deviation)), to + i, lanes);
  });
}

MRT_END_TIER

MRT_EXPORT_KERNEL(YuvToRgb);
MRT_EXPORT_KERNEL(BlendAlongRow);
MRT_EXPORT_KERNEL(BlendRows);
MRT_EXPORT_KERNEL(InterpolateAlongRow);
MRT_EXPORT_KERNEL(InterpolateRows);
MRT_EXPORT_KERNEL(NormalizeChannel);
