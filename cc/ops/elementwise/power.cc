#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/elementwise/with_kernel.h"
#include "cc/ops/engine/numbers.h"

namespace mrt::ops {
namespace {

int64_t Power(int64_t base, int64_t exponent) {
  // The reciprocal of any integer but 1 and -1 rounds to 0.
  if (exponent < 0 && base != 1 && base != -1) return 0;
  int64_t result = 1;
  for (auto bits = static_cast<uint64_t>(exponent); bits != 0; bits >>= 1) {
    if (bits & 1) result = WrappingMul(result, base);
    base = WrappingMul(base, base);
  }
  return result;
}

Complex128 Power(Complex128 base, Complex128 exponent) {
  return exponent == 0.0 ? 1.0 : std::pow(base, exponent);
}

template <std::floating_point T>
T Power(T base, T exponent) {
  return std::pow(base, exponent);
}

// Undefined unless the exponent is one of the few that need no logarithm.
Tensor SimplePower(Context& context, const Tensor& base, double exponent) {
  if (exponent == 2) return Mul(context, base, base);
  if (exponent == 0.5) return Sqrt(context, base);
  if (exponent == -0.5) return Rsqrt(context, base);
  if (exponent == -1) return Reciprocal(context, base);
  if (IsComplex(base.dtype()))
    return exponent == 3 ? Mul(context, Mul(context, base, base), base) : Tensor();
  if (exponent == 3) return Map<float, double>(context, [](auto x) { return x * x * x; }, base);
  if (exponent == -2) return Map<float, double>(context, [](auto x) { return 1 / (x * x); }, base);
  return {};
}

Tensor FloatPower(Context& context, const Operand& self, const Operand& exponent) {
  const DType dtype = PromoteTypes(CommonDType({self, exponent}), DType::kFloat64);
  return Pow(context, ToTensor(context, self, dtype), ToTensor(context, exponent, dtype));
}

}  // namespace

Tensor Pow(Context& context, const Operand& self, const Operand& exponent) {
  const DType dtype = CommonDType({self, exponent});
  MRT_CHECK(exponent.is_tensor() || Category(dtype) > 1 || exponent.number().ToInt() >= 0,
            "integers cannot be raised to a negative integer power");
  if (Category(dtype) > 1 && self.is_tensor() &&
      (!exponent.is_tensor() || exponent.tensor().rank() == 0)) {
    const Scalar number = exponent.is_tensor() ? Item(exponent.tensor()) : exponent.number();
    // A root differs from a power at minus infinity, and PyTorch takes it only for numbers.
    if (number.ToComplex().imag == 0 && (!exponent.is_tensor() || number.ToFloat() >= 2)) {
      Tensor result =
          SimplePower(context, ToDType(context, self.tensor(), dtype), number.ToFloat());
      if (result.defined()) return result;
    }
  }
  const auto power = [](auto a, auto b) { return Power(a, b); };
  return MapAs<float, double, int64_t, Complex128>(context, dtype, WithKernel(kernels::Pow, power),
                                                   self, exponent);
}

MRT_OPERATOR("aten::pow.Tensor_{Tensor,Scalar}", Pow);
MRT_OPERATOR("aten::float_power.Tensor_{Tensor,Scalar}", FloatPower);

// In PyTorch, powers of a number are row-major whatever their exponents are.
MRT_OPERATOR("aten::pow.Scalar", [](Context& context, const Operand& self, const Tensor& exponent) {
  return Pow(context, self, Contiguous(context, exponent));
});
MRT_OPERATOR("aten::float_power.Scalar",
             [](Context& context, const Operand& self, const Tensor& exponent) {
               return FloatPower(context, self, Contiguous(context, exponent));
             });

MRT_OPERATOR("aten::ldexp.Tensor", [](Context& context, const Tensor& self, const Tensor& other) {
  const DType dtype = FloatingDType(CommonDType({self, other}));
  const Tensor exponent = ToDType(context, Contiguous(context, other), ArithmeticDType(dtype));
  return ToDType(context, Mul(context, self, Pow(context, 2.0, exponent)), dtype);
});

MRT_FACTS("aten::pow.Tensor_{Tensor,Scalar} #elementwise", Promoted);

}  // namespace mrt::ops
