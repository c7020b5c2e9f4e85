// Between bytes in memory and vectors of 32-bit lanes.
#pragma once

#include "cc/kernels/quantized.h"
#include "cc/kernels/simd.h"

MRT_BEGIN_TIER

inline constexpr hn::RebindToUnsigned<decltype(kInts)> kWords;
inline constexpr hn::Rebind<uint8_t, decltype(kInts)> kLaneBytes;

HWY_INLINE Ints SplatInt(int32_t value) { return hn::Set(kInts, value); }

template <typename Lanes = AllLanes>
HWY_INLINE Ints LoadInts(const int32_t* from, Lanes lanes = {}) {
  return LoadLanes(kInts, from, lanes);
}

template <typename Lanes>
HWY_INLINE Ints LoadBytes(const uint8_t* from, Lanes lanes) {
  return hn::PromoteTo(kInts, LoadLanes(kLaneBytes, from, lanes));
}

// ByteRange::Round for vectors. What NaN gives depends on the CPU.
class ByteRounder {
 public:
  HWY_INLINE explicit ByteRounder(ByteRange range)
      : least_(Splat(range.low - range.zero_point)),
        most_(Splat(range.high - range.zero_point)),
        zero_point_(SplatInt(range.zero_point)) {}

  template <typename Lanes>
  HWY_INLINE void Store(Floats steps, uint8_t* to, Lanes lanes) const {
    const Floats rounded = hn::Min(hn::Max(steps, least_), most_) + Splat(ByteRange::kRounder);
    const auto words = hn::BitCast(kWords, hn::BitCast(kInts, rounded) + zero_point_);
    StoreLanes(hn::TruncateTo(kLaneBytes, words), kLaneBytes, to, lanes);
  }

  template <typename Lanes>
  HWY_INLINE void Store(Ints sum, Floats scale, Floats shift, uint8_t* to, Lanes lanes) const {
    Store(hn::MulAdd(hn::ConvertTo(kFloats, sum), scale, shift), to, lanes);
  }

 private:
  Floats least_;
  Floats most_;
  Ints zero_point_;
};

MRT_END_TIER
