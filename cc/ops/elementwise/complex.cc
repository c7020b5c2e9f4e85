#include "cc/ops/elementwise/complex.h"

#include <numbers>

#include "cc/ops/engine/map.h"
#include "cc/ops/engine/numbers.h"

namespace mrt::ops {
namespace {

Tensor Part(const Tensor& self, int64_t index) {
  Dims strides = self.strides();
  for (int64_t& stride : strides) stride = CheckedMul(stride, 2);
  return {self.storage(), RealDType(self.dtype()), self.sizes(), strides,
          2 * self.offset() + index};
}

template <auto kCombine>
Tensor FromParts(Context& context, const Tensor& first, const Tensor& second) {
  MRT_CHECK(first.dtype() == second.dtype() && IsFloating(first.dtype()),
            "a complex tensor needs two float tensors of one dtype, not ", first, " and ", second);
  MRT_REQUIRE(first.element_size() > 2, kUnsupported, "not implemented for ", first.dtype(),
              " tensors");
  return Map<double>(context, kCombine, first, second);
}

Tensor Angle(Context& context, const Tensor& self) {
  const auto angle = []<typename T>(T x) -> double {
    if constexpr (std::floating_point<T>) {
      return IsNan(x) ? x : x < 0 ? std::numbers::pi : 0;
    } else {
      return std::arg(x);
    }
  };
  return MapFloating<double, Complex128>(context, angle, self);
}

}  // namespace

Tensor Real(const Tensor& self) { return IsComplex(self.dtype()) ? Part(self, 0) : self; }

Tensor Conj(Context& context, const Tensor& self) {
  if (!IsComplex(self.dtype())) return self;
  return Map<Complex128>(context, [](Complex128 z) { return std::conj(z); }, self);
}

MRT_OPERATOR("aten::real", Real);
MRT_OPERATOR("aten::imag", [](const Tensor& self) {
  MRT_CHECK(IsComplex(self.dtype()), "only a complex tensor has an imaginary part, not ", self);
  return Part(self, 1);
});
MRT_OPERATOR("aten::{conj,_conj,conj_physical,_conj_physical}", Conj);
MRT_OPERATOR("aten::resolve_{conj,neg}", [](const Tensor& self) { return self; });
MRT_OPERATOR("aten::angle", Angle);
MRT_OPERATOR("aten::complex",
             FromParts<[](double real, double imag) { return Complex128(real, imag); }>);
MRT_OPERATOR("aten::polar", FromParts<[](double radius, double angle) {
               return Complex128(radius * std::cos(angle), radius * std::sin(angle));
             }>);

MRT_TRAITS("aten::{,_}conj_physical self&");

}  // namespace mrt::ops
