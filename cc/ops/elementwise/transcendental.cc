#include "cc/ops/elementwise/transcendental.h"

#include <numbers>

#include "cc/ops/elementwise/with_kernel.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/quantized/affine/affine.h"

namespace mrt::ops {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

// These call a copy of kFunction. Unoptimised, clang gives the objects of unrelated lambdas in two
// units one name, and the units do not link.
template <const kernels::UnaryKernel& kKernel, auto kFunction,
          const kernels::DoubleKernel&... kWide>
Tensor Analytic(Context& context, const Tensor& self) {
  const auto function = []<typename T>(T x) {
    constexpr auto kCopy = kFunction;
    return static_cast<T>(kCopy(x));
  };
  if constexpr (sizeof...(kWide) == 0) {
    return MapFloating<float, double, Complex128>(context, WithKernel(kKernel, function), self);
  } else {
    return MapFloating<float, double, Complex128>(
        context, WithKernel(kWide..., WithKernel(kKernel, function)), self);
  }
}

template <const kernels::BinaryKernel& kKernel, auto kFunction>
Tensor RealBinary(Context& context, const Operand& self, const Operand& other) {
  const auto function = []<typename T>(T a, T b) {
    constexpr auto kCopy = kFunction;
    return static_cast<T>(kCopy(a, b));
  };
  return MapFloating<float, double>(context, WithKernel(kKernel, function), self, other);
}

Tensor Scaled(Context& context, const Tensor& self, double factor) {
  const auto scale = [factor]<typename T>(T x) { return x * static_cast<T>(factor); };
  return MapFloating<float, double, Complex128>(context, scale, self);
}

// The standard library has these for real numbers only.
double Exp2(double x) { return std::exp2(x); }
double Log2(double x) { return std::log2(x); }
double ExpMinusOne(double x) { return std::expm1(x); }
double LogOfOnePlus(double x) { return std::log1p(x); }
Complex128 Exp2(Complex128 z) { return std::exp(z * ln2); }
Complex128 Log2(Complex128 z) { return std::log(z) / ln2; }
Complex128 ExpMinusOne(Complex128 z) {
  return std::abs(z) < 1 ? 2.0 * std::exp(z / 2.0) * std::sinh(z / 2.0) : std::exp(z) - 1.0;
}
Complex128 LogOfOnePlus(Complex128 z) {
  return std::abs(z) < 0.5 ? 2.0 * std::atanh(z / (z + 2.0)) : std::log(z + 1.0);
}

// Zero wherever x is, unless the logarithm's argument is NaN.
constexpr auto kXLogY = [](double x, double y) {
  return x == 0 && !IsNan(y) ? 0 : x * std::log(y);
};
constexpr auto kXLog1pY = [](double x, double y) {
  return x == 0 && !IsNan(y) ? 0 : x * std::log1p(y);
};

Tensor Logit(Context& context, const Tensor& self, std::optional<double> eps) {
  const auto odds = [margin = eps.value_or(-1)]<typename T>(T p) {
    const T low = margin;
    if (low >= 0) p = p < low ? low : p > 1 - low ? 1 - low : p;
    return p / (1 - p);
  };
  const auto kernel = [odds](const float* p, float* y, int64_t count) {
    std::transform(p, p + count, y, odds);
    kernels::Log(y, y, count);
  };
  const auto logit = [odds](auto p) { return std::log(odds(p)); };
  return MapFloating<float, double>(context, Vectorized(kernel, logit), self);
}

Tensor Sinc(Context& context, const Tensor& self) {
  const auto sinc = []<typename T>(T x) {
    return x == T(0) ? T(1) : std::sin(T(pi) * x) / (T(pi) * x);
  };
  return MapFloating<float, double, Complex128>(context, WithKernel(kernels::Sinc, sinc), self);
}

}  // namespace

Tensor Sqrt(Context& context, const Tensor& self) {
  return Analytic<kernels::Sqrt, [](auto x) { return std::sqrt(x); }>(context, self);
}

Tensor Rsqrt(Context& context, const Tensor& self) {
  const auto rsqrt = []<typename T>(T x) { return T(1) / std::sqrt(x); };
  return MapFloating<float, double, Complex128>(context, WithKernel(kernels::Rsqrt, rsqrt), self);
}

Tensor Exp(Context& context, const Tensor& self) {
  return Analytic<kernels::Exp, [](auto x) { return std::exp(x); }, kernels::DoubleExp>(context,
                                                                                        self);
}

Tensor Log(Context& context, const Tensor& self) {
  return Analytic<kernels::Log, [](auto x) { return std::log(x); }, kernels::DoubleLog>(context,
                                                                                        self);
}

Tensor Log1p(Context& context, const Tensor& self) {
  return Analytic<kernels::Log1p, [](auto x) { return LogOfOnePlus(x); }>(context, self);
}

Tensor Sigmoid(Context& context, const Tensor& self) {
  if (IsQuantized(self.dtype())) {
    return MapThroughTable(context, self, AffineOfUnitRange(self.dtype(), 0),
                           [&](const Tensor& x) { return Sigmoid(context, x); });
  }
  const auto sigmoid = []<typename T>(T x) { return T(1) / (T(1) + std::exp(-x)); };
  return MapFloating<float, double, Complex128>(
      context, WithKernel(kernels::DoubleSigmoid, WithKernel(kernels::Sigmoid, sigmoid)), self);
}

Tensor Tanh(Context& context, const Tensor& self) {
  if (IsQuantized(self.dtype())) {
    return MapThroughTable(context, self, AffineOfUnitRange(self.dtype(), -1),
                           [&](const Tensor& x) { return Tanh(context, x); });
  }
  const auto tanh = [](auto x) { return std::tanh(x); };
  return MapFloating<float, double, Complex128>(
      context, WithKernel(kernels::DoubleTanh, WithKernel(kernels::Tanh, tanh)), self);
}

MRT_OPERATOR("aten::sqrt", Sqrt);
MRT_OPERATOR("aten::rsqrt", Rsqrt);
MRT_OPERATOR("aten::exp", Exp);
MRT_OPERATOR("aten::{,special_}exp2", Analytic<kernels::Exp2, [](auto x) { return Exp2(x); }>);
MRT_OPERATOR("aten::{,special_}expm1",
             Analytic<kernels::Expm1, [](auto x) { return ExpMinusOne(x); }>);
MRT_OPERATOR("aten::log", Log);
MRT_OPERATOR("aten::log2", Analytic<kernels::Log2, [](auto x) { return Log2(x); }>);
MRT_OPERATOR("aten::log10", Analytic<kernels::Log10, [](auto x) { return std::log10(x); }>);
MRT_OPERATOR("aten::{,special_}log1p", Log1p);
MRT_OPERATOR("aten::{sigmoid,special_expit}", Sigmoid);
MRT_OPERATOR("aten::{,special_}logit", Logit);

MRT_OPERATOR("aten::logaddexp", RealBinary<kernels::LogAddExp, LogAddExp>);
MRT_OPERATOR("aten::logaddexp2", RealBinary<kernels::LogAddExp2, [](double a, double b) {
               return LogAddExp(a * ln2, b * ln2) / ln2;
             }>);
MRT_OPERATOR("aten::xlogy.{Tensor,Scalar_Other,Scalar_Self}", RealBinary<kernels::XLogY, kXLogY>);
MRT_OPERATOR("aten::special_xlogy{,.other_scalar,.self_scalar}",
             RealBinary<kernels::XLogY, kXLogY>);
MRT_OPERATOR("aten::special_xlog1py{,.other_scalar,.self_scalar}",
             RealBinary<kernels::XLog1pY, kXLog1pY>);

MRT_OPERATOR("aten::sin",
             Analytic<kernels::Sin, [](auto x) { return std::sin(x); }, kernels::DoubleSin>);
MRT_OPERATOR("aten::cos",
             Analytic<kernels::Cos, [](auto x) { return std::cos(x); }, kernels::DoubleCos>);
MRT_OPERATOR("aten::tan", Analytic<kernels::Tan, [](auto x) { return std::tan(x); }>);
MRT_OPERATOR("aten::sinh", Analytic<kernels::Sinh, [](auto x) { return std::sinh(x); }>);
MRT_OPERATOR("aten::cosh", Analytic<kernels::Cosh, [](auto x) { return std::cosh(x); }>);
MRT_OPERATOR("aten::tanh", Tanh);
MRT_OPERATOR("aten::{a,arc}sin", Analytic<kernels::Asin, [](auto x) { return std::asin(x); }>);
MRT_OPERATOR("aten::{a,arc}cos", Analytic<kernels::Acos, [](auto x) { return std::acos(x); }>);
MRT_OPERATOR("aten::{a,arc}tan", Analytic<kernels::Atan, [](auto x) { return std::atan(x); }>);
MRT_OPERATOR("aten::{a,arc}sinh", Analytic<kernels::Asinh, [](auto x) { return std::asinh(x); }>);
MRT_OPERATOR("aten::{a,arc}cosh", Analytic<kernels::Acosh, [](auto x) { return std::acosh(x); }>);
MRT_OPERATOR("aten::{a,arc}tanh", Analytic<kernels::Atanh, [](auto x) { return std::atanh(x); }>);
MRT_OPERATOR("aten::{a,arc}tan2",
             RealBinary<kernels::Atan2, [](double y, double x) { return std::atan2(y, x); }>);
MRT_OPERATOR("aten::hypot",
             RealBinary<kernels::Hypot, [](double x, double y) { return std::hypot(x, y); }>);
MRT_OPERATOR("aten::{,special_}sinc", Sinc);
MRT_OPERATOR("aten::deg2rad",
             [](Context& context, const Tensor& self) { return Scaled(context, self, pi / 180); });
MRT_OPERATOR("aten::rad2deg",
             [](Context& context, const Tensor& self) { return Scaled(context, self, 180 / pi); });

MRT_FACTS(
    "aten::{sqrt,rsqrt,exp,exp2,expm1,log,log2,log10,log1p,sigmoid,sin,cos,tan,sinh,cosh,tanh,asin,"
    "acos,atan,atan2} #elementwise",
    Floating);

MRT_IDENTITY("sigmoid(x) ->> ['sigmoid', 0., 0.]");
MRT_IDENTITY("tanh(x) ->> ['tanh', 0., 0.]");
MRT_IDENTITY("special_expit(x) => sigmoid(x)");
MRT_IDENTITY("rsqrt(x) := pow(x, -0.5)");
MRT_IDENTITY("log2(x) := log(x) * 1.4426950408889634");
MRT_IDENTITY("log10(x) := log(x) * 0.4342944819032518");

}  // namespace mrt::ops
