// The orthogonal polynomials of torch.special.
#include <algorithm>

#include "cc/kernels/rows.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/pacer.h"

namespace mrt::ops {
namespace {

enum class Family : uint8_t {
  kChebyshevT,
  kChebyshevU,
  kChebyshevV,
  kChebyshevW,
  kHermiteH,
  kHermiteHe,
  kLaguerre,
  kLegendre,
};
using enum Family;

// How the polynomial of degree k + 1 follows from those of degrees k and k - 1. That of degree 0
// is 1.
template <typename T>
struct Recurrence {
  static Recurrence Of(Family family, T k) {
    if (family == kHermiteH) return {2, 0, 2 * k};
    if (family == kHermiteHe) return {1, 0, k};
    if (family == kLaguerre) return {-1, 2 * k + 1, k, k + 1};
    if (family == kLegendre) return {2 * k + 1, 0, k, k + 1};
    if (k > 0) return {2, 0, 1};
    return {T(family == kChebyshevT ? 1 : 2), T(family == kChebyshevV   ? -1
                                                : family == kChebyshevW ? 1
                                                                        : 0)};
  }

  T Next(T x, T last, T before) const {
    return ((slope * x + shift) * last - lag * before) / divisor;
  }

  T slope;
  T shift;
  T lag = 0;
  T divisor = 1;
};

constexpr int64_t kLowDegree = 8;

// For |x| <= 1, at any degree in the same time.
double ChebyshevByAngle(Family family, double x, int64_t degree) {
  if (x < 0) {
    const Family mirrored = family == kChebyshevV   ? kChebyshevW
                            : family == kChebyshevW ? kChebyshevV
                                                    : family;
    return (degree % 2 == 0 ? 1 : -1) * ChebyshevByAngle(mirrored, -x, degree);
  }
  const double angle = std::acos(x), n = static_cast<double>(degree);
  if (family == kChebyshevT) return std::cos(n * angle);
  if (family == kChebyshevV) return std::cos((n + 0.5) * angle) / std::cos(angle / 2);
  const double offset = family == kChebyshevU ? 1 : 0.5;
  return x == 1 ? (n + offset) / offset : std::sin((n + offset) * angle) / std::sin(offset * angle);
}

// In the tensor's own type, so that an overflow ends in NaN where PyTorch's does.
template <typename T>
T Evaluate(Pacer pacer, Family family, T x, int64_t degree) {
  if (degree < 0) return 0;
  if (family <= kChebyshevW && degree > kLowDegree && std::abs(x) <= 1)
    return static_cast<T>(ChebyshevByAngle(family, x, degree));
  T last = 1, before = 0;
  for (int64_t k = 0; k < degree && !IsNan(last); ++k) {
    pacer.Count();
    before = std::exchange(last, Recurrence<T>::Of(family, k).Next(x, last, before));
  }
  return last;
}

constexpr int64_t kFewPoints = 256;

// Takes each step for a few points together. No degree may be negative, or above `highest`.
void EvaluateTogether(Family family, bool shifted, const float* points, const float* degrees,
                      int highest, float* values, int64_t count) {
  float last[kFewPoints], before[kFewPoints];
  std::fill_n(last, count, 1);
  std::fill_n(before, count, 0);
  for (int k = 0; k < highest; ++k) {
    const auto step = [=, rule = Recurrence<float>::Of(family, k)](float* __restrict newer,
                                                                   float* __restrict older) {
#pragma clang loop unroll(disable) interleave_count(1)
      for (int64_t i = 0; i < count; ++i) {
        const float x = shifted ? points[i] + points[i] - 1 : points[i];
        const float next = rule.Next(x, newer[i], older[i]);
        older[i] = newer[i];
        newer[i] = degrees[i] >= k + 1 ? next : older[i];
      }
    };
    kernels::WithWideVectors(step, last, before);
  }
  std::copy_n(last, count, values);
}

Tensor MapPolynomial(Context& context, Family family, bool shifted, const Operand& points,
                     const Operand& degrees) {
  const auto evaluate = [&context, family, shifted](auto x, auto degree) {
    context.CheckInterrupt();
    return Evaluate(Pacer(context), family, shifted ? x + x - 1 : x, TruncateToInt(degree));
  };
  const auto kernel = [=](const float* x, const float* degree, float* y, int64_t left) {
    for (int64_t count; left > 0; left -= count, x += count, degree += count, y += count) {
      count = std::min(left, kFewPoints);
      const float highest = kernels::RowMax(degree, count);
      if (highest < kLowDegree + 1 && kernels::RowMin(degree, count) > -1) {
        EvaluateTogether(family, shifted, x, degree, highest, y, count);
      } else {
        std::transform(x, x + count, degree, y, evaluate);
      }
    }
  };
  return MapFloating<float, double>(context, Vectorized(kernel, evaluate), points, degrees);
}

template <Family kFamily, bool kShifted = false>
Tensor Polynomial(Context& context, const Operand& points, const Operand& degrees) {
  return MapPolynomial(context, kFamily, kShifted, points, degrees);
}

}  // namespace

MRT_OPERATOR("aten::special_chebyshev_polynomial_t{,.x_scalar,.n_scalar}", Polynomial<kChebyshevT>);
MRT_OPERATOR("aten::special_chebyshev_polynomial_u{,.x_scalar,.n_scalar}", Polynomial<kChebyshevU>);
MRT_OPERATOR("aten::special_chebyshev_polynomial_v{,.x_scalar,.n_scalar}", Polynomial<kChebyshevV>);
MRT_OPERATOR("aten::special_chebyshev_polynomial_w{,.x_scalar,.n_scalar}", Polynomial<kChebyshevW>);
MRT_OPERATOR("aten::special_shifted_chebyshev_polynomial_t{,.x_scalar,.n_scalar}",
             Polynomial<kChebyshevT, true>);
MRT_OPERATOR("aten::special_shifted_chebyshev_polynomial_u{,.x_scalar,.n_scalar}",
             Polynomial<kChebyshevU, true>);
MRT_OPERATOR("aten::special_shifted_chebyshev_polynomial_v{,.x_scalar,.n_scalar}",
             Polynomial<kChebyshevV, true>);
MRT_OPERATOR("aten::special_shifted_chebyshev_polynomial_w{,.x_scalar,.n_scalar}",
             Polynomial<kChebyshevW, true>);
MRT_OPERATOR("aten::special_hermite_polynomial_h{,.x_scalar,.n_scalar}", Polynomial<kHermiteH>);
MRT_OPERATOR("aten::special_hermite_polynomial_he{,.x_scalar,.n_scalar}", Polynomial<kHermiteHe>);
MRT_OPERATOR("aten::special_laguerre_polynomial_l{,.x_scalar,.n_scalar}", Polynomial<kLaguerre>);
MRT_OPERATOR("aten::special_legendre_polynomial_p{,.x_scalar,.n_scalar}", Polynomial<kLegendre>);

}  // namespace mrt::ops
