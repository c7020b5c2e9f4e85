// The two 16-bit floats, as storage formats: arithmetic on them happens in float.
#pragma once

#include <bit>
#include <cstdint>

namespace mrt {

struct Half {
  Half() = default;

  // Rounds to the nearest, ties to even.
  explicit Half(float value) {
    const auto word = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = word & 0x7fffffff;
    if (magnitude >= 0x47800000) {  // 2^16 and above, or NaN.
      bits = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    } else if (magnitude < 0x38800000) {  // Subnormal: adding 0.5 rounds at just the right bit.
      bits = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000;
    } else {
      bits = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
    }
    bits |= word >> 16 & 0x8000;
  }

  operator float() const {
    const uint32_t shifted = (bits & 0x7fffU) << 13;
    const uint32_t magnitude =
        (bits & 0x7c00) == 0x7c00
            ? shifted | 0x7f800000
            : std::bit_cast<uint32_t>(std::bit_cast<float>(shifted) * 0x1p112F);
    return std::bit_cast<float>(magnitude | (bits & 0x8000U) << 16);
  }

  uint16_t bits;
};

struct BFloat16 {
  BFloat16() = default;

  explicit BFloat16(float value) {
    const auto word = std::bit_cast<uint32_t>(value);
    const bool is_nan = (word & 0x7fffffff) > 0x7f800000;
    bits = is_nan ? 0x7fc0 : (word + 0x7fff + (word >> 16 & 1)) >> 16;
  }

  operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }

  uint16_t bits;
};

}  // namespace mrt
