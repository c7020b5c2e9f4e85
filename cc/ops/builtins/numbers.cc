// Python's operators and `math` module. One function serves the overloads for all kinds of number.
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "cc/ops/builtins/sequences.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/numbers.h"

namespace mrt::ops {
namespace {

bool AnyComplex(const Scalar& a, const Scalar& b) {
  return IsComplex(a.dtype()) || IsComplex(b.dtype());
}

Scalar ToScalar(const Complex128& value) { return ComplexNumber{value.real(), value.imag()}; }

// These four lift a function of C++ numbers to one of Scalars, and differ in the types they use.
template <auto kFunction>
Scalar OnFloat(const Scalar& x) {
  return kFunction(x.ToFloat());
}

template <auto kFunction>
Scalar OnFloatOrComplex(const Scalar& x) {
  return IsComplex(x.dtype()) ? ToScalar(kFunction(As<Complex128>(x))) : kFunction(x.ToFloat());
}

template <auto kFunction>
Scalar OnFloatsOrComplexes(const Scalar& a, const Scalar& b) {
  if (AnyComplex(a, b)) return ToScalar(kFunction(As<Complex128>(a), As<Complex128>(b)));
  return kFunction(a.ToFloat(), b.ToFloat());
}

template <auto kFunction>
Scalar OnAnyNumbers(const Scalar& a, const Scalar& b) {
  if (a.is_integral() && b.is_integral()) return kFunction(a.ToInt(), b.ToInt());
  return OnFloatsOrComplexes<kFunction>(a, b);
}

template <bool kUp>
int64_t RoundToInt(const Scalar& x) {
  if (x.is_integral()) return x.ToInt();
  const double whole = kUp ? std::ceil(x.ToFloat()) : std::floor(x.ToFloat());
  MRT_CHECK(whole >= -0x1p63 && whole < 0x1p63, "cannot convert ", whole, " to an integer");
  return static_cast<int64_t>(whole);
}

Scalar Quotient(const Scalar& a, const Scalar& b) {
  if (a.is_integral() && b.is_integral()) return FloorDiv(a.ToInt(), b.ToInt());
  return std::floor(a.ToFloat() / b.ToFloat());
}

Scalar Modulo(const Scalar& a, const Scalar& b) {
  if (a.is_integral() && b.is_integral()) return FloorMod(a.ToInt(), b.ToInt());
  // PyTorch's formula, which rounds where Python's does not.
  const double divisor = b.ToFloat();
  return std::fmod(divisor + std::fmod(a.ToFloat(), divisor), divisor);
}

std::tuple<Scalar, Scalar> DivMod(const Scalar& a, const Scalar& b) {
  MRT_CHECK(b.ToBool(), "division by zero");
  if (a.is_integral() && b.is_integral()) return {Quotient(a, b), Modulo(a, b)};
  const double x = a.ToFloat(), y = b.ToFloat();
  double rest = std::fmod(x, y);
  if (rest != 0 && (x < 0) != (y < 0)) rest += y;
  return {(x - rest) / y, rest};
}

// PyTorch narrows an int and a float to 32 bits each.
std::tuple<double, double> MixedDivMod(const Scalar& a, const Scalar& b) {
  const auto narrowed = [](const Scalar& x) {
    return static_cast<float>(x.is_integral() ? static_cast<int32_t>(x.ToInt()) : x.ToFloat());
  };
  const float x = narrowed(a), y = narrowed(b);
  MRT_CHECK(y != 0, "division by zero");
  const auto quotient = static_cast<double>(RoundToInt<false>(x / y));
  return {quotient, x - quotient * y};
}

Scalar Power(const Scalar& base, const Scalar& exponent) {
  MRT_CHECK(base.ToBool() || !(exponent.ToFloat() < 0),
            "zero cannot be raised to a negative power");
  return OnFloatsOrComplexes<[](auto a, auto b) { return std::pow(a, b); }>(base, exponent);
}

template <typename Beats>
Scalar Extreme(const Scalar& a, const Scalar& b) {
  if (a.is_integral() && b.is_integral()) return Beats()(a.ToInt(), b.ToInt()) ? a : b;
  return Beats()(a.ToFloat(), b.ToFloat()) ? a.ToFloat() : b.ToFloat();
}

Scalar Negate(const Scalar& x) {
  if (x.is_integral()) return WrappingSub(0, x.ToInt());
  return OnFloatOrComplex<std::negate{}>(x);
}

uint64_t Magnitude(int64_t x) { return x < 0 ? WrappingSub(0, x) : x; }

int64_t Factorial(int64_t n) {
  MRT_CHECK(n >= 0, "factorial() is not defined for ", n);
  int64_t product = 1;
  // Once the product has wrapped to zero, it stays there.
  for (int64_t factor = 2; factor <= n && product != 0; ++factor) {
    product = WrappingMul(product, factor);
  }
  return product;
}

}  // namespace

MRT_OPERATOR(
    "aten::add{,.int,.float,.int_float,.float_int,.complex,.int_complex,.complex_int,"
    ".float_complex,.complex_float}",
    OnAnyNumbers<kPlus>);
MRT_OPERATOR(
    "aten::sub{,.int,.float,.int_float,.float_int,.complex,.int_complex,.complex_int,"
    ".float_complex,.complex_float}",
    OnAnyNumbers<kMinus>);
MRT_OPERATOR(
    "aten::mul{,.int,.float,.int_float,.float_int,.complex,.int_complex,.complex_int,"
    ".float_complex,.complex_float}",
    OnAnyNumbers<kTimes>);
MRT_OPERATOR("aten::div{,.int,.float,.complex}", OnFloatsOrComplexes<std::divides{}>);
MRT_OPERATOR("aten::floordiv{,.int,.float,.int_float,.float_int}", Quotient);
MRT_OPERATOR("aten::remainder{,.int,.float,.int_float,.float_int}", Modulo);
MRT_OPERATOR("aten::divmod.{int,float}", DivMod);
MRT_OPERATOR("aten::divmod.{int_float,float_int}", MixedDivMod);
MRT_OPERATOR(
    "aten::pow.{int,float,int_float,float_int,complex,float_complex,complex_float,"
    "Scalar_Scalar}",
    Power);
MRT_OPERATOR("aten::pow.int_to_int", [](int64_t a, int64_t b) { return Power(a, b).ToInt(); });
MRT_OPERATOR("aten::neg.{int,float,complex,Scalar}", Negate);
MRT_OPERATOR("prim::max{,.int,.float,.int_float,.float_int}", Extreme<std::greater<>>);
MRT_OPERATOR("prim::min{,.int,.float,.int_float,.float_int}", Extreme<std::less<>>);

MRT_OPERATOR("prim::abs.{int,float,complex,Scalar}", [](const Scalar& x) -> Scalar {
  if (x.is_integral()) return Magnitude(x.ToInt());
  return std::abs(As<Complex128>(x));
});

MRT_OPERATOR("aten::__round_to_zero_floordiv.int",
             [](int64_t a, int64_t b) { return b == 0 || b == -1 ? FloorDiv(a, b) : a / b; });

MRT_OPERATOR("aten::__not__", [](bool a) { return !a; });
MRT_OPERATOR("aten::__and__.bool", [](bool a, bool b) { return a && b; });
MRT_OPERATOR("aten::__or__.bool", [](bool a, bool b) { return a || b; });
MRT_OPERATOR("aten::__xor__.bool", [](bool a, bool b) { return a != b; });
MRT_OPERATOR("aten::__and__.int", [](int64_t a, int64_t b) { return a & b; });
MRT_OPERATOR("aten::__or__.int", [](int64_t a, int64_t b) { return a | b; });
MRT_OPERATOR("aten::__xor__.int", [](int64_t a, int64_t b) { return a ^ b; });
// PyTorch leaves the count to the CPU, and 64-bit CPUs take it modulo 64.
MRT_OPERATOR("aten::__lshift__.int", [](int64_t a, int64_t b) { return a << (b & 63); });
MRT_OPERATOR("aten::__rshift__.int", [](int64_t a, int64_t b) { return a >> (b & 63); });

MRT_OPERATOR("aten::__range_length", RangeLength);
MRT_OPERATOR("aten::__derive_index", [](int64_t index, int64_t start, int64_t step) {
  return WrappingAdd(start, WrappingMul(index, step));
});

MRT_OPERATOR("aten::floor.{int,float,Scalar}", RoundToInt<false>);
MRT_OPERATOR("aten::ceil.{int,float,Scalar}", RoundToInt<true>);
MRT_OPERATOR("aten::factorial.int", Factorial);
MRT_OPERATOR("aten::gcd.int",
             [](int64_t a, int64_t b) { return std::gcd(Magnitude(a), Magnitude(b)); });

MRT_OPERATOR("aten::round.{int,float,Scalar}", OnFloat<[](double x) { return std::nearbyint(x); }>);
MRT_OPERATOR("aten::fabs.{int,float,Scalar}", OnFloat<[](double x) { return std::abs(x); }>);
MRT_OPERATOR("aten::expm1.{int,float,Scalar}", OnFloat<[](double x) { return std::expm1(x); }>);
MRT_OPERATOR("aten::log1p.{int,float,Scalar}", OnFloat<[](double x) { return std::log1p(x); }>);
MRT_OPERATOR("aten::erf.{int,float,Scalar}", OnFloat<[](double x) { return std::erf(x); }>);
MRT_OPERATOR("aten::erfc.{int,float,Scalar}", OnFloat<[](double x) { return std::erfc(x); }>);
MRT_OPERATOR("aten::gamma.{int,float,Scalar}", OnFloat<[](double x) { return std::tgamma(x); }>);
MRT_OPERATOR("aten::lgamma.{int,float,Scalar}", OnFloat<[](double x) { return std::lgamma(x); }>);

MRT_OPERATOR("aten::degrees.{int,float,Scalar}",
             [](double x) { return x * (180 / std::numbers::pi); });
MRT_OPERATOR("aten::radians.{int,float,Scalar}",
             [](double x) { return x * (std::numbers::pi / 180); });

MRT_OPERATOR("aten::sqrt.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::sqrt(x); }>);
MRT_OPERATOR("aten::exp.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::exp(x); }>);
MRT_OPERATOR("aten::log.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::log(x); }>);
MRT_OPERATOR("aten::log10.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::log10(x); }>);
MRT_OPERATOR("aten::sin.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::sin(x); }>);
MRT_OPERATOR("aten::cos.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::cos(x); }>);
MRT_OPERATOR("aten::tan.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::tan(x); }>);
MRT_OPERATOR("aten::asin.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::asin(x); }>);
MRT_OPERATOR("aten::acos.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::acos(x); }>);
MRT_OPERATOR("aten::atan.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::atan(x); }>);
MRT_OPERATOR("aten::sinh.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::sinh(x); }>);
MRT_OPERATOR("aten::cosh.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::cosh(x); }>);
MRT_OPERATOR("aten::tanh.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::tanh(x); }>);
MRT_OPERATOR("aten::asinh.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::asinh(x); }>);
MRT_OPERATOR("aten::acosh.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::acosh(x); }>);
MRT_OPERATOR("aten::atanh.{int,float,complex,Scalar}",
             OnFloatOrComplex<[](auto x) { return std::atanh(x); }>);

MRT_OPERATOR(
    "aten::log.{int_int,float_float,int_float,float_int,complex_complex,int_complex,"
    "complex_int,float_complex,complex_float,Scalar_Scalar}",
    OnFloatsOrComplexes<[](auto x, auto base) { return std::log(x) / std::log(base); }>);

MRT_OPERATOR("aten::atan2.{int,float,int_float,float_int,Scalar_Scalar}",
             [](double y, double x) { return std::atan2(y, x); });
MRT_OPERATOR("aten::fmod{,.int,.float,.int_float,.float_int}",
             [](double a, double b) { return std::fmod(a, b); });
MRT_OPERATOR("aten::mathremainder{,.int,.float,.int_float,.float_int}",
             [](double a, double b) { return std::remainder(a, b); });
MRT_OPERATOR("aten::copysign{,.int,.float,.int_float,.float_int}",
             [](double a, double b) { return std::copysign(a, b); });
MRT_OPERATOR("aten::angle.{int,float,complex,Scalar}",
             [](const Scalar& x) { return std::arg(As<Complex128>(x)); });

MRT_OPERATOR("aten::polar.{int,float,int_float,float_int,Scalar_Scalar}",
             [](double radius, double angle) {
               return ComplexNumber{radius * std::cos(angle), radius * std::sin(angle)};
             });

MRT_OPERATOR("aten::ldexp", [](double x, int64_t exponent) {
  return std::ldexp(x, static_cast<int>(std::clamp<int64_t>(exponent, INT32_MIN, INT32_MAX)));
});

MRT_OPERATOR("aten::frexp", [](double x) {
  int exponent = 0;
  const double mantissa = std::frexp(x, &exponent);
  return std::tuple(mantissa, exponent);
});

MRT_OPERATOR("aten::modf", [](double x) {
  double whole = 0;
  const double fraction = std::modf(x, &whole);
  return std::tuple(fraction, whole);
});

MRT_OPERATOR("aten::isnan.{float,complex}", [](const Scalar& x) {
  return std::isnan(x.ToComplex().real) || std::isnan(x.ToComplex().imag);
});
MRT_OPERATOR("aten::isinf.{float,complex}", [](const Scalar& x) {
  return std::isinf(x.ToComplex().real) || std::isinf(x.ToComplex().imag);
});
MRT_OPERATOR("aten::isfinite.{float,complex}", [](const Scalar& x) {
  return std::isfinite(x.ToComplex().real) && std::isfinite(x.ToComplex().imag);
});

// Bytecode has an instruction for this, which PyTorch's lists of operators therefore leave out.
MRT_BECOMES("* -> aten::__not__");

}  // namespace mrt::ops
