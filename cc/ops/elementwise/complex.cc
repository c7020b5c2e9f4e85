#include "cc/ops/elementwise/complex.h"

#include <numbers>

#include "cc/ops/elementwise/with_kernel.h"
#include "cc/ops/engine/numbers.h"

namespace mrt::ops {
namespace {

Tensor Part(const Tensor& self, int64_t index) {
  Dims strides = self.strides();
  for (int64_t& stride : strides) stride = CheckedMul(stride, 2);
  return {self.storage(), RealDType(self.dtype()), self.sizes(), strides,
          2 * self.offset() + index};
}

Tensor FromParts(Context& context, auto combine, const Tensor& first, const Tensor& second) {
  MRT_CHECK(first.dtype() == second.dtype() && IsFloating(first.dtype()),
            "a complex tensor needs two float tensors of one dtype, not ", first, " and ", second);
  MRT_REQUIRE(first.element_size() > 2, kUnsupported, "not implemented for ", first.dtype(),
              " tensors");
  return Map<float, double>(context, combine, first, second);
}

Tensor Complex(Context& context, const Tensor& real, const Tensor& imaginary) {
  return FromParts(context, [](auto a, auto b) { return std::complex(a, b); }, real, imaginary);
}

Tensor Polar(Context& context, const Tensor& radius, const Tensor& angle) {
  const auto kernel = [](const float* size, const float* turn, Complex64* z, int64_t count) {
    kernels::Polar(size, turn, reinterpret_cast<float*>(z), count);
  };
  const auto polar = [](auto size, auto turn) {
    return std::complex(size * std::cos(turn), size * std::sin(turn));
  };
  return FromParts(context, Vectorized(kernel, polar), radius, angle);
}

Tensor Angle(Context& context, const Tensor& self) {
  const auto angle = []<typename T>(T x) {
    if constexpr (std::floating_point<T>) {
      return IsNan(x) ? x : x < 0 ? std::numbers::pi_v<T> : 0;
    } else {
      return std::arg(x);
    }
  };
  return MapFloating<float, double, Complex64, Complex128>(
      context, WithComplexKernel(kernels::ComplexAngle, angle), self);
}

}  // namespace

Tensor Real(const Tensor& self) { return IsComplex(self.dtype()) ? Part(self, 0) : self; }

Tensor Conj(Context& context, const Tensor& self) {
  if (!IsComplex(self.dtype())) return self;
  return Map<Complex64, Complex128>(context, [](auto z) { return std::conj(z); }, self);
}

MRT_OPERATOR("aten::real", Real);
MRT_OPERATOR("aten::imag", [](const Tensor& self) {
  MRT_CHECK(IsComplex(self.dtype()), "only a complex tensor has an imaginary part, not ", self);
  return Part(self, 1);
});
MRT_OPERATOR("aten::{conj,_conj,conj_physical,_conj_physical}", Conj);
MRT_OPERATOR("aten::resolve_{conj,neg}", [](const Tensor& self) { return self; });
MRT_OPERATOR("aten::angle", Angle);
MRT_OPERATOR("aten::complex", Complex);
MRT_OPERATOR("aten::polar", Polar);

MRT_TRAITS("aten::{,_}conj_physical self&");

}  // namespace mrt::ops
