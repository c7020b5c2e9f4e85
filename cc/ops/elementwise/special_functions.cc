#include "cc/ops/elementwise/special_functions.h"

#include <cmath>
#include <limits>
#include <numbers>

#ifdef __APPLE__
extern "C" double lgamma_r(double, int*);  // Present, but declared only under _REENTRANT.
#endif

namespace mrt::ops::special {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::pi;
using std::numbers::sqrt2;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// B(2), B(4) and so on. They give asymptotic series that are exact from kLarge up.
constexpr double kBernoulli[] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                 5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
constexpr int kLarge = 12;

bool IsWhole(double x) { return x == std::floor(x); }

// For 0 <= c <= 1/2: Newton's method on log(erfc), which is nearly a parabola.
double InverseErfc(double c) {
  if (c == 0) return kInfinity;
  const double target = std::log(c);
  double x = std::sqrt(-target);
  for (int step = 0; step < 6; ++step) {
    const double scaled = Erfcx(x);
    x += (std::log(scaled) - x * x - target) * scaled / (2 * inv_sqrtpi);
  }
  return x;
}

struct GammaTails {
  double lower;
  double upper;
};

GammaTails IncompleteGamma(double a, double x) {
  if (a < 0 || x < 0 || (a == x && (a == 0 || a == kInfinity))) return {kNaN, kNaN};
  if ((a == 0 && x > 0) || x == kInfinity) return {1, 0};
  if (x == 0 || a == kInfinity) return {0, 1};
  if (std::isnan(a + x)) return {kNaN, kNaN};
  if (a > 1e6) {
    // The sums below take about sqrt(a) terms. Here the cube root of x / a is as good as normal.
    const double z = (std::cbrt(x / a) - 1 + 1 / (9 * a)) * 3 * std::sqrt(a);
    return {Ndtr(z), Ndtr(-z)};
  }
  const double scale = std::exp(a * std::log(x) - x - LogGamma(a));
  if (x < a + 1) {
    double sum = 1;
    for (double term = 1, n = 1; term > sum * kEpsilon; ++n) sum += term *= x / (a + n);
    const double lower = scale / a * sum;
    return {lower, 1 - lower};
  }
  // Legendre's continued fraction, from the bottom up.
  double tail = 0;
  for (int n = 120 + static_cast<int>(4 * std::sqrt(a)); n > 0; --n) {
    tail = n * (a - n) / (x - a + 2 * n + 1 + tail);
  }
  const double upper = scale / (x - a + 1 + tail);
  return {1 - upper, upper};
}

}  // namespace

double Erfinv(double y) {
  if (!(std::abs(y) <= 1)) return kNaN;
  if (std::abs(y) >= 0.5) return std::copysign(InverseErfc(1 - std::abs(y)), y);
  double x = y;
  for (int step = 0; step < 5; ++step) x -= (std::erf(x) - y) * std::exp(x * x) / (2 * inv_sqrtpi);
  return x;
}

double Erfcx(double x) {
  if (x < kLarge) return std::exp(x * x) * std::erfc(x);
  double tail = 0;  // Of Laplace's continued fraction.
  for (int n = 12; n > 0; --n) tail = n / 2.0 / (x + tail);
  return inv_sqrtpi / (x + tail);
}

double Ndtr(double x) { return std::erfc(-x / sqrt2) / 2; }

double LogNdtr(double x) {
  return x < -1 ? std::log(Erfcx(-x / sqrt2) / 2) - x * x / 2 : std::log1p(-Ndtr(-x));
}

double Ndtri(double p) {
  if (!(p >= 0 && p <= 1)) return kNaN;
  return sqrt2 * (p < 0.25 ? -InverseErfc(2 * p) : Erfinv(2 * p - 1));
}

double LogGamma(double x) {
  int sign;
  return lgamma_r(x, &sign);
}

double Digamma(double x) {
  if (x == 0) return std::copysign(kInfinity, -x);
  if (x < 0) return IsWhole(x) ? kNaN : Digamma(1 - x) - pi / std::tan(pi * (x - std::trunc(x)));
  double sum = 0;
  while (x < kLarge) sum -= 1 / x++;
  double power = 1;
  for (int n = 0; const double bernoulli : kBernoulli) {
    power /= x * x;
    n += 2;
    sum -= bernoulli / n * power;
  }
  return sum + std::log(x) - 0.5 / x;
}

double Polygamma(double order, double x) {
  if (order == 0) return Digamma(x);
  if (order == 1 && std::isinf(x)) return x > 0 ? 0 : kNaN;
  const double sign = IsWhole(order / 2) ? -1 : 1;
  return sign * std::exp(LogGamma(order + 1)) * HurwitzZeta(order + 1, x);
}

double HurwitzZeta(double s, double q) {
  if (s == 1) return kInfinity;
  if (s < 1 || q == kInfinity) return kNaN;
  if (q <= 0) {
    if (IsWhole(q)) return kInfinity;
    if (!IsWhole(s)) return kNaN;
    // The terms with a negative base mirror a stretch of another such series.
    const double fraction = q - std::floor(q);
    const double mirrored = HurwitzZeta(s, std::ceil(q) - q) - HurwitzZeta(s, 1 - q);
    return HurwitzZeta(s, fraction) + (IsWhole(s / 2) ? mirrored : -mirrored);
  }
  // The first terms, then Euler and Maclaurin's estimate of the rest.
  double sum = 0;
  for (int k = 0; k < kLarge; ++k) sum += std::pow(q++, -s);
  const double next = std::pow(q, -s);
  sum += std::pow(q, 1 - s) / (s - 1) + next / 2;
  if (next == 0) return sum;
  double term = next * s / (2 * q);
  for (int n = 2; const double bernoulli : kBernoulli) {
    sum += bernoulli * term;
    term *= (s + n - 1) * (s + n) / ((n + 1) * (n + 2) * q * q);
    n += 2;
  }
  return sum;
}

double LowerGamma(double a, double x) { return IncompleteGamma(a, x).lower; }
double UpperGamma(double a, double x) { return IncompleteGamma(a, x).upper; }

}  // namespace mrt::ops::special
