// Operators on how floats are represented: rounding, signs, exponents, infinities and NaN.
#include <bit>

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/engine/numbers.h"

namespace mrt::ops {
namespace {

template <auto kRound>
Tensor Rounded(Context& context, const Tensor& self) {
  if (IsInteger(self.dtype())) return Clone(context, self);
  return Map<float, double>(context, kRound, self);
}

constexpr auto kToNearestEven = [](auto x) { return std::nearbyint(x); };

Tensor RoundToDecimals(Context& context, const Tensor& self, int64_t decimals) {
  if (decimals == 0) return Rounded<kToNearestEven>(context, self);
  const double scale = std::pow(10, std::abs(static_cast<double>(decimals)));
  const auto round = [=]<typename T>(T x) {
    return decimals > 0 ? std::nearbyint(x * T(scale)) / T(scale)
                        : std::nearbyint(x / T(scale)) * T(scale);
  };
  return Map<float, double>(context, round, self);
}

template <auto kTest>
Tensor Classify(Context& context, const Tensor& self) {
  return MapFloating<float, double, Complex128>(context, kTest, self);
}

constexpr auto kIsInfinite = [](auto x) {
  return std::isinf(std::real(x)) || std::isinf(std::imag(x));
};
constexpr auto kIsFinite = [](auto x) {
  return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
};

template <int kSign>
Tensor IsInfinityOfSign(Context& context, const Tensor& self) {
  MRT_CHECK(!IsComplex(self.dtype()), "a complex infinity has no sign");
  return Eq(context, self, kSign * kInfinity);
}

double LargestFinite(DType dtype) {
  if (dtype == DType::kFloat16) return 0x1.ffcp15;
  if (dtype == DType::kBFloat16) return 0x1.fep127;
  return dtype == DType::kFloat32 ? std::numeric_limits<float>::max()
                                  : std::numeric_limits<double>::max();
}

Tensor NanToNum(Context& context, const Tensor& self, std::optional<double> nan,
                std::optional<double> positive, std::optional<double> negative) {
  if (Category(self.dtype()) < 2) return Clone(context, self);
  const double largest = LargestFinite(RealDType(self.dtype()));
  const auto replace = [nan = nan.value_or(0), high = positive.value_or(largest),
                        low = negative.value_or(-largest)]<typename T>(T x) {
    return IsNan(x) ? T(nan) : x == T(kInfinity) ? T(high) : x == T(-kInfinity) ? T(low) : x;
  };
  if (!IsComplex(self.dtype())) return Map<float, double>(context, replace, self);
  return Map<Complex128>(
      context, [&](Complex128 z) { return Complex128(replace(z.real()), replace(z.imag())); },
      self);
}

// The C library's frexp and nextafter, in a form that the compiler can vectorise.
template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;

template <typename T>
std::pair<T, int32_t> MantissaAndExponent(T x) {
  using Range = std::numeric_limits<T>;
  constexpr int kShift = Range::digits - 1;
  const bool is_subnormal = std::abs(x) < Range::min();
  const T normal = is_subnormal ? x / Range::epsilon() : x;
  const BitsOf<T> exponent =
      (std::bit_cast<BitsOf<T>>(std::abs(normal)) >> kShift) + Range::min_exponent - 1;
  if (x == 0 || !std::isfinite(x)) return {x, 0};
  return {std::bit_cast<T>(std::bit_cast<BitsOf<T>>(normal) - (exponent << kShift)),
          exponent - (is_subnormal ? kShift : 0)};
}

template <typename T>
T Neighbour(T x, T toward) {
  using Word = std::make_unsigned_t<BitsOf<T>>;
  const Word step = (x < toward) == (x > 0) ? 1 : -1;
  const T next = x == 0 ? std::copysign(std::numeric_limits<T>::denorm_min(), toward)
                        : std::bit_cast<T>(std::bit_cast<Word>(x) + step);
  return std::isunordered(x, toward) ? x + toward : x == toward ? toward : next;
}

std::tuple<Tensor, Tensor> Frexp(Context& context, const Tensor& self) {
  return {Map<float, double>(
              context, [](auto x) { return MantissaAndExponent(x).first; }, self),
          Map<float, double>(context, [](auto x) { return MantissaAndExponent(x).second; }, self)};
}

Tensor NextAfter(Context& context, const Tensor& self, const Tensor& other) {
  const DType dtype = CommonDType({self, other});
  MRT_REQUIRE(dtype == ArithmeticDType(dtype), kUnsupported, "not implemented for ", dtype,
              " tensors");
  return Map<float, double>(context, [](auto x, auto to) { return Neighbour(x, to); }, self, other);
}

}  // namespace

MRT_OPERATOR("aten::floor", Rounded<[](auto x) { return std::floor(x); }>);
MRT_OPERATOR("aten::ceil", Rounded<[](auto x) { return std::ceil(x); }>);
MRT_OPERATOR("aten::{trunc,fix}", Rounded<[](auto x) { return std::trunc(x); }>);
MRT_OPERATOR("aten::round", Rounded<kToNearestEven>);
MRT_OPERATOR("aten::{round.decimals,special_round}", RoundToDecimals);
MRT_OPERATOR("aten::frac", [](Context& context, const Tensor& self) {
  return Map<float, double>(context, [](auto x) { return x - std::trunc(x); }, self);
});

MRT_OPERATOR("aten::isnan",
             [](Context& context, const Tensor& self) { return Ne(context, self, self); });
MRT_OPERATOR("aten::isinf", Classify<kIsInfinite>);
MRT_OPERATOR("aten::isfinite", Classify<kIsFinite>);
MRT_OPERATOR("aten::isreal", Classify<[](auto x) { return std::imag(x) == 0; }>);
MRT_OPERATOR("aten::isposinf", IsInfinityOfSign<1>);
MRT_OPERATOR("aten::isneginf", IsInfinityOfSign<-1>);
MRT_OPERATOR("aten::nan_to_num", NanToNum);

MRT_OPERATOR("aten::signbit", [](Context& context, const Tensor& self) {
  return MapFloating<float, double>(context, [](auto x) { return std::signbit(x); }, self);
});
MRT_OPERATOR("aten::copysign.{Tensor,Scalar}",
             [](Context& context, const Tensor& self, const Operand& other) {
               return MapFloating<float, double>(
                   context, [](auto x, auto y) { return std::copysign(x, y); }, self, other);
             });
MRT_OPERATOR("aten::frexp.Tensor", Frexp);
MRT_OPERATOR("aten::nextafter", NextAfter);

MRT_FACTS("aten::{floor,ceil,trunc,round} #elementwise", LikeFirst);
MRT_FACTS("aten::{isnan,isinf}", Predicate);

}  // namespace mrt::ops
