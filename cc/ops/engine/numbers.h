// Arithmetic that reads the same for every type that the engines compute in. Integers wrap, and NaN
// wins every minimum and maximum.
#pragma once

#include <cmath>
#include <limits>

#include "cc/core/complex.h"
#include "cc/core/scalar.h"

namespace mrt::ops {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

template <typename T>
T As(const Scalar& value) {
  if constexpr (std::same_as<T, Complex128>) {
    return {value.ToComplex().real, value.ToComplex().imag};
  } else if constexpr (std::same_as<T, int64_t>) {
    return value.ToInt();
  } else {
    return static_cast<T>(value.ToFloat());
  }
}

inline constexpr auto kPlus = []<typename T>(T a, T b) -> T {
  if constexpr (std::integral<T>) return WrappingAdd(a, b);
  return a + b;
};

inline constexpr auto kMinus = []<typename T>(T a, T b) -> T {
  if constexpr (std::integral<T>) return WrappingSub(a, b);
  return a - b;
};

inline constexpr auto kTimes = []<typename T>(T a, T b) -> T {
  if constexpr (std::integral<T>) return WrappingMul(a, b);
  return a * b;
};

template <typename T>
bool IsNan(T value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

inline constexpr auto kLarger = []<typename T>(T a, T b) { return a > b || IsNan(a) ? a : b; };
inline constexpr auto kSmaller = []<typename T>(T a, T b) { return a < b || IsNan(a) ? a : b; };

// log(exp(a) + exp(b)), without overflow.
inline double LogAddExp(double a, double b) {
  if (std::isinf(a) && a == b) return a;
  return kLarger(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

}  // namespace mrt::ops
