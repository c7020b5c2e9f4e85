#include "cc/ops/elementwise/bessel.h"

#include <cmath>
#include <complex>
#include <numbers>

#include "cc/ops/engine/numbers.h"

namespace mrt::ops::special {
namespace {

constexpr double kNegligible = 0x1p-54;

// From here on, Hankel's series is as exact as a double.
constexpr double kHankelFrom = 18;

// Hankel's asymptotic series, of exp(z) K(z) sqrt(2 z / pi), given 1 / z.
template <typename T>
T HankelSeries(double order, T inverse) {
  T sum = 1, term = 1;
  for (double k = 1; k < 2 * kHankelFrom && std::abs(term) > kNegligible; ++k) {
    term *= inverse * ((4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k));
    sum += term;
  }
  return sum;
}

// The sum of y^k / (k! (order + 1) ... (order + k)), which all the functions start from near zero.
double PowerSeries(double order, double y) {
  double sum = 1, term = 1;
  for (double k = 1; std::abs(term) > kNegligible * std::abs(sum); ++k) {
    term *= y / (k * (k + order));
    sum += term;
  }
  return sum;
}

}  // namespace

double BesselI(int order, double x) {
  if (std::abs(x) < kHankelFrom) return (order == 0 ? 1 : x / 2) * PowerSeries(order, x * x / 4);
  return std::exp(std::abs(x)) * ScaledBesselI(order, x);
}

double ScaledBesselI(int order, double x) {
  const double size = std::abs(x);
  if (size < kHankelFrom) return std::exp(-size) * BesselI(order, x);
  const double value = HankelSeries(order, -1 / size) / std::sqrt(2 * std::numbers::pi * size);
  return order == 0 ? value : std::copysign(value, x);
}

// Below Hankel's range it is the integral of exp(-x (cosh t - 1)) cosh(order t) over positive t.
// The trapezoidal rule converges exponentially for that.
double ScaledBesselK(double order, double x) {
  if (!(x > 0)) return x == 0 ? kInfinity : kNaN;
  if (x >= kHankelFrom) return HankelSeries(order, 1 / x) * std::sqrt(std::numbers::pi / 2 / x);
  if (x < kNegligible && order == 0) return std::log(2.0) - std::log(x) - std::numbers::egamma;
  if (x < kNegligible) return std::tgamma(order) / 2 * std::pow(2 / x, order);
  constexpr double kStep = 0.15;
  double sum = 0.5, term = 1;
  for (int k = 1; term > kNegligible * sum; ++k) {
    term = std::exp(-x * (std::cosh(k * kStep) - 1)) * std::cosh(order * k * kStep);
    sum += term;
  }
  return kStep * sum;
}

double AiryAi(double x) {
  using std::numbers::pi;
  if (!std::isfinite(x)) return kNaN;
  const double zeta = 2 * std::pow(std::abs(x), 1.5) / 3;
  if (x > 1) return std::sqrt(x / 3) / pi * std::exp(-zeta) * ScaledBesselK(1.0 / 3, zeta);
  // Further out, the terms of the power series cancel more than Hankel's series errs.
  constexpr double kLeastForSeries = -7.5;
  if (x < kLeastForSeries) {
    const Complex128 wave =
        std::polar(1.0, pi / 4 - zeta) * HankelSeries(1.0 / 3, Complex128(0, -1 / zeta));
    return wave.real() / std::sqrt(pi * std::sqrt(-x));
  }
  constexpr double kAtZero = 0.355028053887817239, kSlopeAtZero = -0.258819403792806798;
  const double y = x * x * x / 9;
  return kAtZero * PowerSeries(-1.0 / 3, y) + kSlopeAtZero * x * PowerSeries(1.0 / 3, y);
}

}  // namespace mrt::ops::special
