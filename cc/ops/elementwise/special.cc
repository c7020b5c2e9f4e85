// The error, gamma and Bessel functions and their kin in torch.special.
#include <numbers>

#include "cc/kernels/curve.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/bessel.h"
#include "cc/ops/elementwise/special_functions.h"
#include "cc/ops/elementwise/with_kernel.h"
#include "cc/ops/engine/numbers.h"

namespace mrt::ops {
namespace {

// Through pointers, so that all functions share one loop.
Tensor MapUnary(Context& context, double (*function)(double), const kernels::Curve& (*curve)(),
                const Tensor& self) {
  const auto kernel = [curve](const float* x, float* y, int64_t count) {
    kernels::FollowCurve(curve(), x, y, count);
  };
  const auto exact = [function]<typename T>(T x) { return static_cast<T>(function(x)); };
  return MapFloating<float, double>(context, Vectorized(kernel, exact), self);
}

Tensor MapBinary(Context& context, double (*function)(double, double), const Operand& self,
                 const Operand& other) {
  return MapFloating<double>(
      context, [function](double a, double b) { return function(a, b); }, self, other);
}

template <double (*kFunction)(double)>
const kernels::Curve& CurveOf() {
  static const kernels::Curve curve(kFunction);
  return curve;
}

template <double (*kFunction)(double)>
Tensor Unary(Context& context, const Tensor& self) {
  return MapUnary(context, kFunction, CurveOf<kFunction>, self);
}

template <double (*kFunction)(double, double)>
Tensor Binary(Context& context, const Operand& self, const Operand& other) {
  return MapBinary(context, kFunction, self, other);
}

double Entropy(double p) { return p < 0 ? -kInfinity : p == 0 ? 0 : -p * std::log(p); }

template <int kOrder>
double ModifiedI(double x) {
  return special::BesselI(kOrder, x);
}
template <int kOrder>
double ScaledI(double x) {
  return special::ScaledBesselI(kOrder, x);
}
template <int kOrder>
double ModifiedK(double x) {
  return std::exp(-x) * special::ScaledBesselK(kOrder, x);
}
template <int kOrder>
double ScaledK(double x) {
  return special::ScaledBesselK(kOrder, x);
}

// PyTorch's oscillating functions have no limit at infinity.
template <double (*kFunction)(double)>
double IfFinite(double x) {
  return std::isinf(x) ? kNaN : kFunction(x);
}

double SphericalJ0(double x) { return x == 0 ? 1 : std::isinf(x) ? 0 : std::sin(x) / x; }

double Trigamma(double x) { return special::Polygamma(1, x); }

Tensor Polygamma(Context& context, int64_t order, const Tensor& self) {
  MRT_CHECK(order >= 0, "polygamma's order must not be negative, but is ", order);
  if (order == 0) return Unary<special::Digamma>(context, self);
  if (order == 1) return Unary<Trigamma>(context, self);
  const auto polygamma = [order](double x) { return special::Polygamma(order, x); };
  return MapFloating<double>(context, polygamma, self);
}

Tensor MultivariateLogGamma(Context& context, const Tensor& self, int64_t dimensions) {
  MRT_CHECK(dimensions >= 1, "mvlgamma needs p of at least 1, not ", dimensions);
  const auto log_gamma = [&](double x) {
    double sum = 0;
    for (int64_t i = 0; i < dimensions; ++i) {
      context.CheckInterrupt();
      const double half = static_cast<double>(i) / 2;
      sum += half * std::log(std::numbers::pi) + special::LogGamma(x - half);
    }
    return sum;
  };
  return MapFloating<double>(context, log_gamma, Contiguous(context, self));
}

}  // namespace

MRT_OPERATOR("aten::{,special_}erf", [](Context& context, const Tensor& self) {
  const auto erf = [](auto x) { return std::erf(x); };
  return MapFloating<float, double>(context, WithKernel(kernels::Erf, erf), self);
});
MRT_OPERATOR("aten::{,special_}erfc", [](Context& context, const Tensor& self) {
  const auto erfc = [](auto x) { return std::erfc(x); };
  return MapFloating<float, double>(context, WithKernel(kernels::Erfc, erfc), self);
});
MRT_OPERATOR("aten::{,special_}erfinv", [](Context& context, const Tensor& self) {
  const auto erfinv = []<typename T>(T x) { return static_cast<T>(special::Erfinv(x)); };
  return MapFloating<float, double>(context, WithKernel(kernels::Erfinv, erfinv), self);
});
MRT_OPERATOR("aten::special_erfcx", Unary<special::Erfcx>);
MRT_OPERATOR("aten::special_ndtr", [](Context& context, const Tensor& self) {
  const auto kernel = [](const float* x, float* y, int64_t count) {
    const float factors[] = {-1 / std::numbers::sqrt2_v<float>, 0.5F};
    kernels::Multiply(x, 1, &factors[0], 0, y, count);
    kernels::Erfc(y, y, count);
    kernels::Multiply(y, 1, &factors[1], 0, y, count);
  };
  const auto ndtr = []<typename T>(T x) { return static_cast<T>(special::Ndtr(x)); };
  return MapFloating<float, double>(context, Vectorized(kernel, ndtr), self);
});
MRT_OPERATOR("aten::special_log_ndtr", Unary<special::LogNdtr>);
MRT_OPERATOR("aten::special_ndtri", Unary<special::Ndtri>);
MRT_OPERATOR("aten::special_entr", Unary<Entropy>);

MRT_OPERATOR("aten::{lgamma,special_gammaln}", Unary<special::LogGamma>);
MRT_OPERATOR("aten::{mvlgamma,special_multigammaln}", MultivariateLogGamma);
MRT_OPERATOR("aten::{digamma,special_digamma,special_psi}", Unary<special::Digamma>);
MRT_OPERATOR("aten::{,special_}polygamma", Polygamma);
MRT_OPERATOR("aten::polygamma_", [](Context& context, const Tensor& self, int64_t order) {
  MRT_CHECK(IsFloating(self.dtype()), "a float result cannot be written to ", self);
  Copy(context, Polygamma(context, order, self), self);
  return self;
});
MRT_OPERATOR("aten::{igamma,special_gammainc}", Binary<special::LowerGamma>);
MRT_OPERATOR("aten::{igammac,special_gammaincc}", Binary<special::UpperGamma>);
MRT_OPERATOR("aten::special_zeta{,.other_scalar,.self_scalar}", Binary<special::HurwitzZeta>);

MRT_OPERATOR("aten::special_bessel_j0", Unary<IfFinite<j0>>);
MRT_OPERATOR("aten::special_bessel_j1", Unary<IfFinite<j1>>);
MRT_OPERATOR("aten::special_bessel_y0", Unary<IfFinite<y0>>);
MRT_OPERATOR("aten::special_bessel_y1", Unary<IfFinite<y1>>);
MRT_OPERATOR("aten::{,special_,special_modified_bessel_}i0", Unary<ModifiedI<0>>);
MRT_OPERATOR("aten::special_{,modified_bessel_}i1", Unary<ModifiedI<1>>);
MRT_OPERATOR("aten::special_i0e", Unary<ScaledI<0>>);
MRT_OPERATOR("aten::special_i1e", Unary<ScaledI<1>>);
MRT_OPERATOR("aten::special_modified_bessel_k0", Unary<ModifiedK<0>>);
MRT_OPERATOR("aten::special_modified_bessel_k1", Unary<ModifiedK<1>>);
MRT_OPERATOR("aten::special_scaled_modified_bessel_k0", Unary<ScaledK<0>>);
MRT_OPERATOR("aten::special_scaled_modified_bessel_k1", Unary<ScaledK<1>>);
MRT_OPERATOR("aten::special_spherical_bessel_j0", Unary<SphericalJ0>);
MRT_OPERATOR("aten::special_airy_ai", Unary<special::AiryAi>);

MRT_FACTS("aten::{erf,erfc} #elementwise", Floating);

}  // namespace mrt::ops
