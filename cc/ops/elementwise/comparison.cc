#include "cc/ops/elementwise/comparison.h"

#include "cc/ops/elementwise/with_kernel.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/quantized/affine/affine.h"

namespace mrt::ops {
namespace {

Tensor RealValues(Context& context, const Operand& operand) {
  return IsQuantized(operand.dtype()) ? Dequantize(context, operand.tensor())
                                      : ToTensor(context, operand, DType::kFloat32);
}

// PyTorch converts a bound to the dtype first, so that -1 is 255 for uint8.
Scalar Bound(const std::optional<Scalar>& given, DType dtype, double of_floats, int64_t of_others) {
  if (!given) return IsFloating(dtype) ? Scalar(of_floats) : Scalar(of_others);
  return dtype == DType::kUInt8 && given->ToInt() < 0 ? Scalar(given->ToInt() & 255) : *given;
}

Tensor ClampToTensors(Context& context, const Tensor& self, const std::optional<Tensor>& min,
                      const std::optional<Tensor>& max) {
  MRT_CHECK(min || max, "clamp needs a minimum or a maximum");
  if (!max) return Maximum(context, self, *min);
  if (!min) return Minimum(context, self, *max);
  const auto clamp = [](auto x, auto low, auto high) { return kSmaller(kLarger(x, low), high); };
  return Map<float, double, int64_t>(context, clamp, self, *min, *max);
}

// `Choice` is kLarger or kSmaller.
template <auto kChoice>
Tensor ChooseIgnoringNan(Context& context, const Tensor& self, const Tensor& other) {
  const auto choose = [](auto a, auto b) { return IsNan(a) ? b : IsNan(b) ? a : kChoice(a, b); };
  return Map<float, double, int64_t>(context, choose, self, other);
}

// Quantized tensors are compared by their real values, and then all is in float32.
template <typename... Types>
Tensor Compare(Context& context, auto relation, const Operand& self, const Operand& other) {
  if (!IsQuantized(self.dtype()) && !IsQuantized(other.dtype())) {
    return Map<Types...>(context, relation, self, other);
  }
  return Map<Types...>(context, relation, RealValues(context, self), RealValues(context, other));
}

}  // namespace

Tensor Eq(Context& context, const Operand& self, const Operand& other) {
  const auto equal = [](auto a, auto b) { return a == b; };
  return Compare<float, double, bool, uint8_t, int64_t, Complex128>(context, equal, self, other);
}

Tensor Ne(Context& context, const Operand& self, const Operand& other) {
  const auto differ = [](auto a, auto b) { return a != b; };
  return Compare<float, double, bool, uint8_t, int64_t, Complex128>(context, differ, self, other);
}

Tensor Lt(Context& context, const Operand& self, const Operand& other) {
  return Compare<float, double, uint8_t, int64_t>(
      context, [](auto a, auto b) { return a < b; }, self, other);
}

Tensor Le(Context& context, const Operand& self, const Operand& other) {
  return Compare<float, double, uint8_t, int64_t>(
      context, [](auto a, auto b) { return a <= b; }, self, other);
}

Tensor Gt(Context& context, const Operand& self, const Operand& other) {
  return Compare<float, double, uint8_t, int64_t>(
      context, [](auto a, auto b) { return a > b; }, self, other);
}

Tensor Ge(Context& context, const Operand& self, const Operand& other) {
  return Compare<float, double, uint8_t, int64_t>(
      context, [](auto a, auto b) { return a >= b; }, self, other);
}

Tensor IsClose(Context& context, const Tensor& self, const Tensor& other, double relative,
               double absolute, bool equal_nan) {
  MRT_CHECK(self.dtype() == other.dtype(), "cannot compare ", self, " with ", other);
  MRT_CHECK(relative >= 0 && absolute >= 0, "tolerances must not be negative");
  const auto close = [=]<typename T>(T a, T b) {
    if (a == b || (equal_nan && IsNan(a) && IsNan(b))) return true;
    const auto distance = std::abs(a - b);
    using Real = decltype(distance);
    return std::isfinite(distance) && distance <= Real(absolute) + Real(relative) * std::abs(b);
  };
  const DType dtype = Category(self.dtype()) < 2 ? DType::kFloat64 : self.dtype();
  return MapAs<float, double, Complex128>(context, dtype, close, self, other);
}

Tensor Where(Context& context, const Tensor& condition, const Operand& self, const Operand& other) {
  MRT_CHECK(condition.dtype() == DType::kBool || condition.dtype() == DType::kUInt8,
            "a condition must be a bool tensor, not ", condition);
  if (IsQuantized(self.dtype()) && self.dtype() == other.dtype() &&
      AffineOf(self.tensor()) == AffineOf(other.tensor())) {
    const DType stored = StoredDType(self.dtype());
    return Reinterpreted(Where(context, condition, Reinterpreted(self.tensor(), stored),
                               Reinterpreted(other.tensor(), stored)),
                         self.dtype(), self.tensor().attachment());
  }
  const auto choose = []<typename T>(T holds, T a, T b) { return holds != T() ? a : b; };
  return MapAs<float, double, uint8_t, int64_t, Complex128>(context, CommonDType({self, other}),
                                                            choose, condition, self, other);
}

Tensor Maximum(Context& context, const Operand& self, const Operand& other) {
  return Map<float, double, uint8_t, int64_t>(context, WithKernel(kernels::Maximum, kLarger), self,
                                              other);
}

Tensor Minimum(Context& context, const Operand& self, const Operand& other) {
  return Map<float, double, uint8_t, int64_t>(context, WithKernel(kernels::Minimum, kSmaller), self,
                                              other);
}

Tensor Clamp(Context& context, const Tensor& self, const std::optional<Scalar>& min,
             const std::optional<Scalar>& max) {
  if (IsQuantized(self.dtype())) {
    return MapThroughTable(context, self,
                           [&](const Tensor& x) { return Clamp(context, x, min, max); });
  }
  MRT_CHECK(min || max, "clamp needs a minimum or a maximum");
  const DType dtype = CommonDType({self, min.value_or(false), max.value_or(false)});
  const Scalar low = Bound(min, dtype, -kInfinity, INT64_MIN);
  const Scalar high = Bound(max, dtype, kInfinity, INT64_MAX);
  const auto clamp = [=]<typename T>(T x) {
    if constexpr (std::same_as<T, uint8_t>) {
      const auto byte = [](const Scalar& bound) -> T {
        return std::clamp<int64_t>(bound.ToInt(), 0, 255);
      };
      return kSmaller(kLarger(x, byte(low)), byte(high));
    } else {
      return kSmaller(kLarger(x, As<T>(low)), As<T>(high));
    }
  };
  const auto kernel = [low = As<float>(low), high = As<float>(high)](const float* x, float* y,
                                                                     int64_t count) {
    if (IsNan(low) || IsNan(high)) {
      std::fill_n(y, count, kNaN);
    } else {
      kernels::Clamp(x, y, count, low, high);
    }
  };
  return MapAs<float, double, uint8_t, int64_t>(context, dtype, Vectorized(kernel, clamp), self);
}

MRT_OPERATOR("aten::eq.{Tensor,Scalar}", Eq);
MRT_OPERATOR("aten::{ne,not_equal}.{Tensor,Scalar}", Ne);
MRT_OPERATOR("aten::{lt,less}.{Tensor,Scalar}", Lt);
MRT_OPERATOR("aten::{le,less_equal}.{Tensor,Scalar}", Le);
MRT_OPERATOR("aten::{gt,greater}.{Tensor,Scalar}", Gt);
MRT_OPERATOR("aten::{ge,greater_equal}.{Tensor,Scalar}", Ge);
MRT_OPERATOR("aten::isclose", IsClose);
MRT_OPERATOR("aten::where.{self,ScalarOther,ScalarSelf,Scalar}", Where);

MRT_OPERATOR("aten::{maximum,max.other,clamp_min.Tensor}", Maximum);
MRT_OPERATOR("aten::{minimum,min.other,clamp_max.Tensor}", Minimum);
MRT_OPERATOR("aten::fmax", ChooseIgnoringNan<kLarger>);
MRT_OPERATOR("aten::fmin", ChooseIgnoringNan<kSmaller>);
MRT_OPERATOR("aten::{clamp,clip}", Clamp);
MRT_OPERATOR("aten::{clamp,clip}.Tensor", ClampToTensors);
MRT_OPERATOR("aten::clamp_min", [](Context& context, const Tensor& self, const Scalar& min) {
  return Clamp(context, self, min, std::nullopt);
});
MRT_OPERATOR("aten::clamp_max", [](Context& context, const Tensor& self, const Scalar& max) {
  return Clamp(context, self, std::nullopt, max);
});

MRT_OPERATOR("aten::heaviside", [](Context& context, const Tensor& self, const Tensor& values) {
  MRT_CHECK(self.dtype() == values.dtype(), "heaviside needs one dtype, not ", self, " and ",
            values);
  const auto step = []<typename T>(T x, T at_zero) { return x == 0 ? at_zero : T(x > 0); };
  return Map<float, double, int64_t>(context, step, self, values);
});

MRT_FACTS("aten::{eq,ne,lt,le,gt,ge}.* #elementwise", Predicate);
MRT_FACTS(
    "aten::{maximum,minimum,max.other,min.other,clamp.*,clip.*,clamp_min.*,clamp_max.*} "
    "#elementwise",
    Promoted);
MRT_FACTS("aten::where.*", Promoted);

MRT_IDENTITY("clamp.default(x, a, b) ->> ['clamp', a or -inf, b or inf]");
MRT_IDENTITY("clip(x, a, b) => clamp(x, a, b)");
MRT_IDENTITY("clamp_min.default(x, a) => clamp(x, a, None) where is_floating_point(x)");
MRT_IDENTITY("clamp_max.default(x, b) => clamp(x, None, b) where is_floating_point(x)");
MRT_IDENTITY("clamp.default(x, -inf, inf) => x where is_floating_point(x)");
MRT_IDENTITY("clamp.default(x, 0, None) => relu(x) where is_floating_point(x)");
MRT_IDENTITY("clamp.default(x, 0, inf) => relu(x) where is_floating_point(x)");
MRT_IDENTITY("clamp.default(relu(x), None, b) => clamp(x, 0, b) where is_floating_point(x)");
MRT_IDENTITY("max.other(x, y) => maximum(x, y)");
MRT_IDENTITY("min.other(x, y) => minimum(x, y)");

}  // namespace mrt::ops
