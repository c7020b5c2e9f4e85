// Division with rounding, and remainders.
#include <numeric>

#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/engine/numbers.h"

namespace mrt::ops {
namespace {

// These round toward zero, as C does.
constexpr auto kTruncatedQuotient = []<typename T>(T a, T b) {
  if constexpr (std::integral<T>) {
    return b == 0 || b == -1 ? FloorDiv(a, b) : a / b;
  } else {
    return std::trunc(a / b);
  }
};

constexpr auto kTruncatedRemainder = []<typename T>(T a, T b) {
  if constexpr (std::integral<T>) {
    return b == 0 || b == -1 ? FloorMod(a, b) : a % b;
  } else {
    return std::fmod(a, b);
  }
};

// These round down, as Python does.
constexpr auto kFlooredRemainder = []<typename T>(T a, T b) {
  const T rest = kTruncatedRemainder(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
};

constexpr auto kFlooredQuotient = []<typename T>(T a, T b) {
  if constexpr (std::integral<T>) {
    return FloorDiv(a, b);
  } else {
    if (b == 0) return a / b;
    // floor(a / b) would be one too high where the quotient rounds up to a whole number.
    const T rest = std::fmod(a, b);
    const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
    if (quotient == 0) return std::copysign(T(0), a / b);
    const T whole = std::floor(quotient);
    return quotient - whole > T(0.5) ? whole + 1 : whole;
  }
};

template <auto kFunction>
Tensor Divide(Context& context, const Operand& self, const Operand& other) {
  return Map<float, double, int64_t>(context, kFunction, self, other);
}

Tensor DivideRounding(Context& context, const Tensor& self, const Operand& other,
                      std::optional<std::string_view> mode) {
  if (!mode) return Div(context, self, other);
  if (mode == "floor") return Divide<kFlooredQuotient>(context, self, other);
  MRT_CHECK(mode == "trunc", "the rounding mode is None, 'trunc' or 'floor', not '", *mode, "'");
  return Divide<kTruncatedQuotient>(context, self, other);
}

// Before PyTorch 1.6, dividing integers gave an integer.
Tensor DivideAsInC(Context& context, const Tensor& self, const Operand& other) {
  return Category(CommonDType({self, other})) < 2 ? Divide<kTruncatedQuotient>(context, self, other)
                                                  : Div(context, self, other);
}

uint64_t Magnitude(int64_t x) { return x < 0 ? WrappingSub(0, x) : x; }
int64_t Gcd(int64_t a, int64_t b) { return std::gcd(Magnitude(a), Magnitude(b)); }

}  // namespace

MRT_OPERATOR("aten::{div,divide}.{Tensor,Scalar}_mode", DivideRounding);
MRT_OPERATOR("aten::floor_divide{,.Scalar}", Divide<kFlooredQuotient>);
MRT_OPERATOR("aten::remainder.{Tensor,Scalar,Scalar_Tensor}", Divide<kFlooredRemainder>);
MRT_OPERATOR("aten::fmod.{Tensor,Scalar}", Divide<kTruncatedRemainder>);

MRT_OPERATOR("aten::div.Tensor@4(self: Tensor, other: Tensor) -> Tensor", DivideAsInC);
MRT_OPERATOR("aten::div.Scalar@4(self: Tensor, other: number) -> Tensor", DivideAsInC);

MRT_OPERATOR("aten::gcd", [](Context& context, const Tensor& self, const Tensor& other) {
  return Map<int64_t>(context, [](int64_t a, int64_t b) { return Gcd(a, b); }, self, other);
});
MRT_OPERATOR("aten::lcm", [](Context& context, const Tensor& self, const Tensor& other) {
  const auto lcm = [](int64_t a, int64_t b) -> int64_t {
    return a == 0 ? 0 : Magnitude(WrappingMul(a / Gcd(a, b), b));
  };
  return Map<int64_t>(context, lcm, self, other);
});

MRT_FACTS("aten::{floor_divide.*,remainder.*,fmod.*}", Promoted);

}  // namespace mrt::ops
