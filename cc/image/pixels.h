// Vector code on rows of pixels. Pixels are computed in integers, so every CPU gives the same.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

// Three channels and a spare. Bytes, since a caller's rows may lie at any address.
struct Pixel {
  uint8_t channels[4];
};

// Factors in units of 2^-10, for luma above black and chroma about 128.
struct YuvMatrix {
  static constexpr int kBits = 10;

  int32_t black;
  int32_t luma;
  int32_t red_from_v;
  int32_t green_from_u;
  int32_t green_from_v;
  int32_t blue_from_u;
  int32_t rounding;
};

// Each of the three arrays has a byte for every pixel.
extern const Kernel<void(const uint8_t* y, const uint8_t* u, const uint8_t* v, int64_t count,
                         const YuvMatrix& matrix, Pixel* to)>
    YuvToRgb;

// Weights are in units of 2^-22, as in PIL.
inline constexpr int kWeightBits = 22;

// to[i] = sum of weights[i * taps + t] * from[firsts[i] + t]
extern const Kernel<void(const Pixel* from, const int32_t* firsts, const int32_t* weights,
                         int64_t taps, int64_t count, Pixel* to)>
    BlendAlongRow;

// to[i] = sum of weights[t] * rows[t][i]
extern const Kernel<void(const Pixel* const* rows, const int32_t* weights, int64_t taps,
                         int64_t count, Pixel* to)>
    BlendRows;

// Faster forms for two taps, whose rounding is not quite PIL's. A fraction is the second tap's
// weight in units of 2^-15, in both halves of a word.
constexpr int32_t FractionOf(int32_t weight) {
  return std::min(weight >> (kWeightBits - 15), int32_t{INT16_MAX}) * 0x10001;
}

// Pixels are `step` bytes apart, which is 3 or 4. It reads 8 bytes at each of `firsts`.
extern const Kernel<void(const uint8_t* from, int64_t step, const int32_t* firsts,
                         const int32_t* fractions, int64_t count, Pixel* to)>
    InterpolateAlongRow;

extern const Kernel<void(const Pixel* first, const Pixel* second, int32_t fraction, int64_t count,
                         Pixel* to)>
    InterpolateRows;

// to[i] = (from[i].channels[channel] / 255 - mean) / deviation, with torchvision's roundings.
extern const Kernel<void(const Pixel* from, int64_t count, int channel, float mean, float deviation,
                         float* to)>
    NormalizeChannel;

}  // namespace mrt::kernels
