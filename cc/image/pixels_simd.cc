#include "cc/image/pixels.h"

#include <algorithm>
#include <cstring>

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER
namespace {

constexpr int32_t kHalf = 1 << (kWeightBits - 1);
constexpr hn::Rebind<uint8_t, decltype(kInts)> kNarrowBytes;

template <typename Lanes>
HWY_INLINE Ints LoadWidened(const uint8_t* from, Lanes lanes) {
  return hn::PromoteTo(kInts, LoadLanes(kNarrowBytes, from, lanes));
}

// A pixel at a time, with a lane for each channel.
void BlendWindows(const Pixel* from, const int32_t* firsts, const int32_t* weights, int64_t taps,
                  int64_t count, Pixel* to) {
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

// For two taps, with a lane for each pixel. There must be a whole vector of them.
void BlendPairs(const Pixel* from, const int32_t* firsts, const int32_t* weights, int64_t count,
                Pixel* to) {
  // Long enough that the copies have reached the cache when they are loaded as vectors.
  constexpr int kBatch = 256;
  int32_t pairs[2 * kBatch];
  for (int64_t done = 0; done < count; done += kBatch) {
    const int64_t start = std::min(done, count - kLanes);
    const int64_t size = std::min<int64_t>(kBatch, count - start);
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int64_t i = 0; i < size; ++i)
      std::memcpy(&pairs[2 * i], from + firsts[start + i], 2 * sizeof(Pixel));
    ForEachWholeVector(size, [&](int64_t i) MRT_INLINE_LAMBDA {
      Ints left, right, of_left, of_right;
      hn::LoadInterleaved2(kInts, pairs + 2 * i, left, right);
      hn::LoadInterleaved2(kInts, weights + 2 * (start + i), of_left, of_right);
      const Ints byte = hn::Set(kInts, 0xff);
      Ints blended = hn::Zero(kInts);
      MRT_UNROLL for (int shift = 0; shift < 24; shift += 8) {
        Ints sum = hn::Set(kInts, kHalf);
        sum = hn::MulAdd(hn::And(hn::ShiftRightSame(left, shift), byte), of_left, sum);
        sum = hn::MulAdd(hn::And(hn::ShiftRightSame(right, shift), byte), of_right, sum);
        blended = hn::Or(blended, hn::ShiftLeftSame(hn::ShiftRight<kWeightBits>(sum), shift));
      }
      hn::StoreU(blended, kInts, reinterpret_cast<int32_t*>(to + start + i));
    });
  }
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
  } else if (taps == 2 && count >= kLanes) {
    BlendPairs(from, firsts, weights, count, to);
  } else {
    BlendWindows(from, firsts, weights, taps, count, to);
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

MRT_END_TIER

MRT_EXPORT_KERNEL(YuvToRgb);
MRT_EXPORT_KERNEL(BlendAlongRow);
MRT_EXPORT_KERNEL(BlendRows);
