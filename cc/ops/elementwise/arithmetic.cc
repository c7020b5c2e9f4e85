#include "cc/ops/elementwise/arithmetic.h"

#include "cc/ops/elementwise/with_kernel.h"
#include "cc/ops/engine/numbers.h"

namespace mrt::ops {
namespace {

bool IsOne(const Scalar& number) { return number.ToComplex() == ComplexNumber{1, 0}; }

void CheckFactor(const Scalar& factor, DType dtype) {
  MRT_CHECK(Category(factor.dtype()) <= std::max(Category(dtype), 1), "a ", dtype,
            " tensor cannot be scaled by ", factor.ToValue());
}

Tensor AddScaled(Context& context, const Operand& self, const Operand& other, const Scalar& alpha) {
  const DType dtype = CommonDType({self, other});
  CheckFactor(alpha, dtype);
  const auto add = [alpha]<typename T>(T a, T b) { return kPlus(a, kTimes(As<T>(alpha), b)); };
  return MapAs<float, double, int64_t, Complex128>(context, dtype, add, self, other);
}

Scalar Negated(const Scalar& number) {
  if (number.is_integral()) return WrappingSub(0, number.ToInt());
  if (IsFloating(number.dtype())) return -number.ToFloat();
  return ComplexNumber{-number.ToComplex().real, -number.ToComplex().imag};
}

Tensor Addcmul(Context& context, const Tensor& self, const Tensor& a, const Tensor& b,
               const Scalar& value) {
  const auto addcmul = [value]<typename T>(T base, T x, T y) {
    return kPlus(base, kTimes(kTimes(As<T>(value), x), y));
  };
  return Map<float, double, int64_t, Complex128>(context, addcmul, self, a, b);
}

Tensor Addcdiv(Context& context, const Tensor& self, const Tensor& a, const Tensor& b,
               const Scalar& value) {
  MRT_CHECK(Category(a.dtype()) > 1 || Category(b.dtype()) > 1, "addcdiv does not divide integers");
  const auto addcdiv = [value]<typename T>(T base, T x, T y) {
    return base + As<T>(value) * x / y;
  };
  return Map<float, double, Complex128>(context, addcdiv, self, a, b);
}

}  // namespace

Tensor Add(Context& context, const Operand& self, const Operand& other, const Scalar& alpha) {
  if (!IsOne(alpha)) return AddScaled(context, self, other, alpha);
  return Map<float, double, uint8_t, int32_t, int64_t, Complex64, Complex128>(
      context, WithKernel(kernels::Add, kPlus), self, other);
}

Tensor Sub(Context& context, const Operand& self, const Operand& other, const Scalar& alpha) {
  MRT_CHECK(self.dtype() != DType::kBool && other.dtype() != DType::kBool,
            "bools cannot be subtracted; use logical_xor or logical_not");
  if (!IsOne(alpha)) return AddScaled(context, self, other, Negated(alpha));
  return Map<float, double, uint8_t, int32_t, int64_t, Complex64, Complex128>(
      context, WithKernel(kernels::Subtract, kMinus), self, other);
}

Tensor Mul(Context& context, const Operand& self, const Operand& other) {
  const auto complex = [](const Complex64* a, const Complex64* b, Complex64* y, int64_t count) {
    kernels::ComplexMultiply(reinterpret_cast<const float*>(a), reinterpret_cast<const float*>(b),
                             reinterpret_cast<float*>(y), count);
  };
  return Map<float, double, uint8_t, int32_t, int64_t, Complex64, Complex128>(
      context, Vectorized(complex, WithKernel(kernels::Multiply, kTimes)), self, other);
}

Tensor Div(Context& context, const Operand& self, const Operand& other) {
  const auto divide = [](auto a, auto b) { return a / b; };
  return MapFloating<float, double, Complex128>(context, WithKernel(kernels::Divide, divide), self,
                                                other);
}

Tensor Lerp(Context& context, const Tensor& self, const Tensor& end, const Operand& weight) {
  MRT_CHECK(self.dtype() == end.dtype(), "cannot interpolate from ", self, " to ", end);
  // Measured from the nearer end, so that both ends are exact.
  const auto lerp = []<typename T>(T a, T b, T w) {
    return std::abs(w) < 0.5F ? a + w * (b - a) : b - (b - a) * (T(1) - w);
  };
  return Map<float, double, Complex128>(context, lerp, self, end, weight);
}

Tensor Neg(Context& context, const Tensor& self) {
  MRT_CHECK(self.dtype() != DType::kBool, "a bool tensor cannot be negated; use logical_not");
  const auto negate = []<typename T>(T x) {
    if constexpr (std::integral<T>) return WrappingSub(0, x);
    return -x;
  };
  return Map<float, double, int64_t, Complex128>(context, negate, self);
}

Tensor Abs(Context& context, const Tensor& self) {
  const auto magnitude = []<typename T>(T x) {
    if constexpr (std::integral<T>) return x < 0 ? WrappingSub(0, x) : x;
    return std::abs(x);
  };
  return Map<float, double, int64_t, Complex64, Complex128>(
      context, WithComplexKernel(kernels::ComplexAbs, magnitude), self);
}

Tensor Sgn(Context& context, const Tensor& self) {
  if (IsComplex(self.dtype())) {
    const auto direction = [](auto z, auto size) { return size.real() == 0 ? z : z / size.real(); };
    return Map<Complex64, Complex128>(context, direction, self, Abs(context, self));
  }
  const auto sign = []<typename T>(T x) -> T { return x > 0 ? 1 : x < 0 ? -1 : 0; };
  return Map<float, double, int64_t>(context, sign, self);
}

Tensor Square(Context& context, const Tensor& self) { return Pow(context, self, 2); }
Tensor Reciprocal(Context& context, const Tensor& self) { return Div(context, 1, self); }

MRT_OPERATOR("aten::add.{Tensor,Scalar}", Add);
MRT_OPERATOR("aten::{sub,subtract}.{Tensor,Scalar}", Sub);
MRT_OPERATOR("aten::_test_serialization_subcmul", Sub);
MRT_OPERATOR("aten::rsub.{Tensor,Scalar}",
             [](Context& context, const Tensor& self, const Operand& other, const Scalar& alpha) {
               return Sub(context, other, self, alpha);
             });
MRT_OPERATOR("aten::{mul,multiply}.{Tensor,Scalar}", Mul);
MRT_OPERATOR("aten::{div,divide,true_divide}.{Tensor,Scalar}", Div);
MRT_OPERATOR("aten::addcmul", Addcmul);
MRT_OPERATOR("aten::addcdiv", Addcdiv);
MRT_OPERATOR("aten::lerp.{Tensor,Scalar}", Lerp);
MRT_OPERATOR("aten::{neg,negative}", Neg);
MRT_OPERATOR("{aten::abs,aten::absolute,prim::abs}", Abs);
MRT_OPERATOR("aten::square", Square);
MRT_OPERATOR("aten::reciprocal", Reciprocal);
MRT_OPERATOR("aten::sgn", Sgn);

MRT_OPERATOR("aten::sign", [](Context& context, const Tensor& self) {
  MRT_CHECK(!IsComplex(self.dtype()), "a complex number has no sign; use sgn");
  return Sgn(context, self);
});

MRT_OPERATOR("aten::positive", [](const Tensor& self) {
  MRT_CHECK(self.dtype() != DType::kBool, "unary + is not defined for a bool tensor");
  return self;
});

MRT_FACTS("aten::{add,sub,subtract,rsub,mul,multiply}.* #elementwise", Promoted);
MRT_FACTS("aten::{div,divide,true_divide}.{Tensor,Scalar} #elementwise", Floating);
MRT_FACTS("aten::{addcmul,addcdiv,lerp.*,neg,negative,abs,absolute,sign} #elementwise", Promoted);
MRT_FACTS("aten::reciprocal #elementwise", Floating);
MRT_FACTS("aten::square", [](const Inputs& inputs) {
  return inputs[0].dtype == DType::kBool ? Facts() : Promoted(inputs);
});

MRT_IDENTITY("subtract(x, y, alpha) => sub(x, y, alpha)");
MRT_IDENTITY("multiply(x, y) => x * y");
MRT_IDENTITY("{divide,true_divide}(x, y) => x / y");
MRT_IDENTITY("negative(x) => neg(x)");
MRT_IDENTITY("absolute(x) => abs(x)");
MRT_IDENTITY("square(x) => pow(x, 2) where is_floating_point(x)");
MRT_IDENTITY("addcmul(x, a, b, value) := add(x, a * b, value)");
MRT_IDENTITY("addcdiv(x, a, b, value) := add(x, a / b, value)");
MRT_IDENTITY("lerp(x, end, weight) := x + (end - x) * weight");
MRT_IDENTITY("reciprocal(x) := pow(x, -1.)");
// What the source importer makes of the numbers of a trace.
MRT_BECOMES("aten::{add,sub,mul,div} -> aten::{add,sub,mul,div}.Scalar");

// A trace has tensors for Python's numbers.
MRT_IDENTITY(
    "add.Tensor(x, s) => add(x, item(s)) where constant(s) and dim(s) == 0 and "
    "is_floating_point(x) and dim(x) > 0");
MRT_IDENTITY(
    "sub.Tensor(x, s) => sub(x, item(s)) where constant(s) and dim(s) == 0 and "
    "is_floating_point(x) and dim(x) > 0");
MRT_IDENTITY(
    "mul.Tensor(x, s) => mul(x, item(s)) where constant(s) and dim(s) == 0 and "
    "is_floating_point(x) and dim(x) > 0");
MRT_IDENTITY(
    "div.Tensor(x, s) => div(x, item(s)) where constant(s) and dim(s) == 0 and "
    "is_floating_point(x) and dim(x) > 0");

}  // namespace mrt::ops
