// Division with rounding, and remainders.
#include <numeric>

#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/with_kernel.h"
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

// floor(a / b) would be one too high where the quotient rounds up to a whole number. `rest` is
// the truncated remainder.
template <typename T>
T FlooredQuotientGiven(T a, T b, T rest) {
  const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  const T whole = std::floor(quotient), ratio = a / b;
  const T nearest = quotient - whole > T(0.5) ? whole + 1 : whole;
  return b == 0 ? ratio : quotient == 0 ? std::copysign(T(0), ratio) : nearest;
}

void FlooredQuotients(const float* a, const float* b, float* y, int64_t count) {
  constexpr int64_t kPiece = 256;
  float rests[kPiece];
  for (; count > 0; count -= kPiece, a += kPiece, b += kPiece, y += kPiece) {
    const int64_t piece = std::min(count, kPiece);
    kernels::TruncatedRemainder(a, 1, b, 1, rests, piece);
    kernels::WithWideVectors([&] {
      for (int64_t i = 0; i < piece; ++i) rests[i] = FlooredQuotientGiven(a[i], b[i], rests[i]);
    });
    std::copy_n(rests, piece, y);
  }
}

constexpr auto kFlooredQuotient = []<typename T>(T a, T b) {
  if constexpr (std::integral<T>) {
    return FloorDiv(a, b);
  } else {
    return FlooredQuotientGiven(a, b, std::fmod(a, b));
  }
};

Tensor TruncDivide(Context& context, const Operand& self, const Operand& other) {
  return Map<float, double, int64_t>(context, kTruncatedQuotient, self, other);
}

template <const kernels::BinaryKernel& kKernel, auto kFunction>
Tensor Remainder(Context& context, const Operand& self, const Operand& other) {
  return Map<float, double, int64_t>(context, WithKernel(kKernel, kFunction), self, other);
}

Tensor FloorDivide(Context& context, const Operand& self, const Operand& other) {
  const auto kernel = [](const float* a, const float* b, float* y, int64_t count) {
    FlooredQuotients(a, b, y, count);
  };
  return Map<float, double, int64_t>(context, Vectorized(kernel, kFlooredQuotient), self, other);
}

Tensor DivideRounding(Context& context, const Tensor& self, const Operand& other,
                      std::optional<std::string_view> mode) {
  if (!mode) return Div(context, self, other);
  if (mode == "floor") return FloorDivide(context, self, other);
  MRT_CHECK(mode == "trunc", "the rounding mode is None, 'trunc' or 'floor', not '", *mode, "'");
  return TruncDivide(context, self, other);
}

// Before PyTorch 1.6, dividing integers gave an integer.
Tensor DivideAsInC(Context& context, const Tensor& self, const Operand& other) {
  return Category(CommonDType({self, other})) < 2 ? TruncDivide(context, self, other)
                                                  : Div(context, self, other);
}

uint64_t Magnitude(int64_t x) { return x < 0 ? WrappingSub(0, x) : x; }
int64_t Gcd(int64_t a, int64_t b) { return std::gcd(Magnitude(a), Magnitude(b)); }

}  // namespace

MRT_OPERATOR("aten::{div,divide}.{Tensor,Scalar}_mode", DivideRounding);
MRT_OPERATOR("aten::floor_divide{,.Scalar}", FloorDivide);
MRT_OPERATOR("aten::remainder.{Tensor,Scalar,Scalar_Tensor}",
             Remainder<kernels::FlooredRemainder, kFlooredRemainder>);
MRT_OPERATOR("aten::fmod.{Tensor,Scalar}",
             Remainder<kernels::TruncatedRemainder, kTruncatedRemainder>);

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
