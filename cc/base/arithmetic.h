// Integer arithmetic that stays defined for any operands.
#pragma once

#include <cstdint>

#include "cc/base/error.h"

namespace mrt {

// For sizes and offsets: overflow is an error.
inline int64_t CheckedAdd(int64_t a, int64_t b) {
  int64_t sum;
  MRT_REQUIRE(!__builtin_add_overflow(a, b, &sum), kLimitExceeded, "a size overflows 64 bits");
  return sum;
}

inline int64_t CheckedMul(int64_t a, int64_t b) {
  int64_t product;
  MRT_REQUIRE(!__builtin_mul_overflow(a, b, &product), kLimitExceeded, "a size overflows 64 bits");
  return product;
}

// For a model's own integers: overflow wraps, as it does in PyTorch.
constexpr int64_t WrappingAdd(int64_t a, int64_t b) { return a + static_cast<uint64_t>(b); }
constexpr int64_t WrappingSub(int64_t a, int64_t b) { return a - static_cast<uint64_t>(b); }
constexpr int64_t WrappingMul(int64_t a, int64_t b) { return a * static_cast<uint64_t>(b); }

// Python's // and %.
inline int64_t FloorDiv(int64_t a, int64_t b) {
  MRT_CHECK(b != 0, "integer division by zero");
  if (b == -1) return WrappingSub(0, a);
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

inline int64_t FloorMod(int64_t a, int64_t b) {
  MRT_CHECK(b != 0, "integer modulo by zero");
  const int64_t rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// Rounds toward zero. NaN and values out of range give the lowest integer, on every CPU.
constexpr int64_t TruncateToInt(double value) {
  return value >= -0x1p63 && value < 0x1p63 ? static_cast<int64_t>(value) : INT64_MIN;
}

// For a >= 0 and b > 0.
constexpr int64_t DivideRoundingUp(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }
constexpr int64_t RoundUp(int64_t a, int64_t b) { return DivideRoundingUp(a, b) * b; }

}  // namespace mrt
