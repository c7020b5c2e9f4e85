// The orthogonal polynomials of torch.special.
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

// The polynomial of degree k + 1, from those of degrees k and k - 1. That of degree 0 is 1.
template <typename T>
T NextDegree(Family family, T k, T x, T last, T before) {
  switch (family) {
    case kHermiteH:
      return 2 * x * last - 2 * k * before;
    case kHermiteHe:
      return x * last - k * before;
    case kLaguerre:
      return ((2 * k + (1 - x)) * last - k * before) / (k + 1);
    case kLegendre:
      return ((2 * k + 1) * x * last - k * before) / (k + 1);
    default:
      if (k > 0) return 2 * x * last - before;
      return family == kChebyshevT   ? x
             : family == kChebyshevU ? 2 * x
             : family == kChebyshevV ? 2 * x - 1
                                     : 2 * x + 1;
  }
}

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
  constexpr int64_t kLowDegree = 8;
  if (degree < 0) return 0;
  if (family <= kChebyshevW && degree > kLowDegree && std::abs(x) <= 1)
    return static_cast<T>(ChebyshevByAngle(family, x, degree));
  T last = 1, before = 0;
  for (int64_t k = 0; k < degree && !IsNan(last); ++k) {
    pacer.Count();
    before = std::exchange(last, NextDegree(family, static_cast<T>(k), x, last, before));
  }
  return last;
}

Tensor MapPolynomial(Context& context, Family family, bool shifted, const Operand& points,
                     const Operand& degrees) {
  const auto evaluate = [&context, family, shifted](auto x, auto degree) {
    context.CheckInterrupt();
    return Evaluate(Pacer(context), family, shifted ? x + x - 1 : x, TruncateToInt(degree));
  };
  return MapFloating<float, double>(context, evaluate, points, degrees);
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
