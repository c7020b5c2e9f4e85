// Runs of 8-bit quantized numbers, and the one rule by which every kernel rounds to them:
//
//   byte = clamp(round_half_to_even(float(integer sum) * scale) + zero point)
//
// The multiplication is never fused with an addition, so all CPUs give the same bits.
#pragma once

#include <bit>
#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

struct ByteRange {
  // Adding this to a small float rounds it, and leaves the integer in the lowest bits.
  static constexpr float kRounder = 0x1.8p23F;

  // `steps` counts from the zero point. NaN gives `low`.
  uint8_t Round(float steps) const {
    const float least = low - zero_point, most = high - zero_point;
    const float clamped = steps > most ? most : steps > least ? steps : least;
    return std::bit_cast<uint32_t>(clamped + kRounder) + zero_point;
  }

  int32_t zero_point;
  int32_t low = 0;  // The zero point, for a fused ReLU.
  int32_t high = 255;
};

extern const Kernel<void(const float* x, uint8_t* y, int64_t count, float inverse_scale,
                         ByteRange range)>
    QuantizeRun;
extern const Kernel<void(const uint8_t* x, float* y, int64_t count, float scale,
                         int32_t zero_point)>
    DequantizeRun;

// y = table[x]
extern const Kernel<void(const uint8_t* x, uint8_t* y, int64_t count, const uint8_t* table)> LookUp;

// A sum or a product of two runs. With A and B the operands less their zero points, the integer
// that is rounded is A * a_factor + B * b_factor, or A * B.
struct BytePair {
  int32_t a_zero_point;
  int32_t b_zero_point;
  int32_t a_factor;
  int32_t b_factor;
  float scale;
  ByteRange range;
};

using BytePairKernel = Kernel<void(const uint8_t* a, const uint8_t* b, uint8_t* y, int64_t count,
                                   const BytePair& pair)>;
extern const BytePairKernel AddBytes, MultiplyBytes;

}  // namespace mrt::kernels
