// Evenly spaced numbers, and the coordinates of triangles.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "cc/ops/copy/copy.h"
#include "cc/ops/creation/creation.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// The step must lead from the start toward the end.
double StepsBetween(double start, double end, double step) {
  MRT_CHECK(std::isfinite(start) && std::isfinite(end) &&
                (step > 0 ? end >= start : step < 0 && end <= start),
            "there is no range from ", start, " to ", end, " with step ", step);
  const double steps = (end - start) / step;
  MRT_REQUIRE(steps < 0x1p62, kLimitExceeded, "a range of ", steps, " steps is too long");
  return steps;
}

Tensor Progression(Context& context, const Scalar& start, const Scalar& step, int64_t count,
                   DType dtype) {
  MRT_CHECK(IsInteger(dtype) || IsFloating(dtype), "a range cannot be of dtype ", dtype);
  return DispatchDType<int64_t, double>(
      IsInteger(dtype) ? DType::kInt64 : DType::kFloat64, [&]<typename T>() {
        return GenerateRuns<T>(
            context, dtype, {count},
            [origin = As<T>(start), gap = As<T>(step)](int64_t i, std::span<T> run) {
              for (T& element : run) element = kPlus(origin, kTimes(static_cast<T>(i++), gap));
            });
      });
}

Tensor ArangeBy(Context& context, const Scalar& start, const Scalar& end, const Scalar& step,
                TensorOptions options) {
  const bool integral = start.is_integral() && end.is_integral() && step.is_integral();
  const DType dtype = options.dtype.value_or(integral ? DType::kInt64 : DType::kFloat32);
  double steps = StepsBetween(start.ToFloat(), end.ToFloat(), step.ToFloat());
  // Doubles cannot tell large integers apart, but can their difference.
  if (int64_t span;
      dtype == DType::kInt64 && !__builtin_sub_overflow(end.ToInt(), start.ToInt(), &span)) {
    steps = StepsBetween(0, static_cast<double>(span), static_cast<double>(step.ToInt()));
  }
  return Progression(context, start, step, static_cast<int64_t>(std::ceil(steps)), dtype);
}

// In scripts, it was float32 by default until PyTorch 1.3.
Tensor FloatArange(Context& context, const Scalar& start, const Scalar& end, const Scalar& step,
                   TensorOptions options) {
  return ArangeBy(context, start, end, step, {options.dtype.value_or(DType::kFloat32)});
}

// Unlike arange, it includes the end.
Tensor RangeBy(Context& context, const Scalar& start, const Scalar& end, const Scalar& step,
               TensorOptions options) {
  const DType dtype = options.dtype.value_or(DType::kFloat32);
  const auto bound = [&](const Scalar& x) {
    return IsInteger(dtype) ? std::trunc(x.ToFloat()) : x.ToFloat();
  };
  const double steps = StepsBetween(bound(start), bound(end), bound(step));
  return Progression(context, start, step, static_cast<int64_t>(steps) + 1, dtype);
}

Scalar EndPoint(const Value& value) {
  if (!value.is(Value::kTensor)) return Scalar::From(value);
  MRT_CHECK(value.AsTensor().rank() == 0, "the ends of a range must be 0-d, but got ", value);
  return Item(value.AsTensor());
}

// linspace, or with a base logspace. The old forms of both had 100 steps by default.
Tensor Spaced(Context& context, const Value& first, const Value& last, std::optional<int64_t> count,
              std::optional<double> base, TensorOptions options) {
  const int64_t steps = count.value_or(100);
  const Scalar start = EndPoint(first);
  const Scalar end = EndPoint(last);
  const bool complex = IsComplex(start.dtype()) || IsComplex(end.dtype());
  const DType dtype = options.dtype.value_or(complex ? DType::kComplex64 : DType::kFloat32);
  MRT_CHECK(steps >= 0, "the number of steps cannot be ", steps);
  MRT_CHECK(!complex || IsComplex(dtype), "complex ends need a complex dtype, not ", dtype);
  // Each half counts from its own end, so that both ends are exact.
  const auto between = [&](double from, double to, int64_t i) {
    if (steps == 1) return from;
    if (IsInteger(dtype)) {
      from = std::trunc(from);
      to = std::trunc(to);
    }
    const double step = (to - from) / static_cast<double>(steps - 1);
    return i < steps / 2 ? from + step * static_cast<double>(i)
                         : to - step * static_cast<double>(steps - 1 - i);
  };
  return Generate(context, dtype, {steps}, [&](int64_t i) -> Scalar {
    const double real = between(start.ToFloat(), end.ToFloat(), i);
    const double imag = between(start.ToComplex().imag, end.ToComplex().imag, i);
    if (!base) return ComplexNumber{real, imag};
    const double magnitude = std::pow(*base, real);
    if (!complex) return magnitude;
    const double angle = imag * std::log(*base);
    return ComplexNumber{magnitude * std::cos(angle), magnitude * std::sin(angle)};
  });
}

Tensor Linspace(Context& context, const Value& start, const Value& end,
                std::optional<int64_t> steps, TensorOptions options) {
  return Spaced(context, start, end, steps, {}, options);
}

Tensor SpacedInto(Context& context, const Value& start, const Value& end,
                  std::optional<int64_t> steps, std::optional<double> base, const Tensor& out) {
  return Deliver(context, Spaced(context, start, end, steps, base, {out.dtype()}), out);
}

template <bool kUpper>
Tensor TriangleIndices(Context& context, int64_t rows, int64_t columns, int64_t offset,
                       TensorOptions options) {
  if (ElementCount({rows, columns}) == 0) rows = columns = 0;
  offset = std::clamp(offset, -rows, columns);
  // Rows that hold nothing are never visited, so the work is bounded by the result.
  const int64_t first_row = kUpper ? 0 : std::max<int64_t>(-offset, 0);
  const int64_t end_row = kUpper ? std::min(rows, CheckedAdd(columns, -offset)) : rows;
  const auto columns_of = [&](int64_t row) {
    const int64_t border = std::clamp<int64_t>(row + offset + (kUpper ? 0 : 1), 0, columns);
    return kUpper ? std::pair(border, columns) : std::pair(int64_t{0}, border);
  };
  context.allocator().CheckAffordable(CheckedMul(end_row - first_row, 2 * sizeof(int64_t)));
  int64_t count = 0;
  for (int64_t row = first_row; row < end_row; ++row) {
    count += columns_of(row).second - columns_of(row).first;
  }
  const Tensor indices = context.Empty(DType::kInt64, {2, count});
  int64_t* next = indices.mutable_data<int64_t>();
  for (int64_t row = first_row; row < end_row; ++row) {
    for (auto [column, end] = columns_of(row); column < end; ++column, ++next) {
      next[0] = row;
      next[count] = column;
    }
  }
  return ToDType(context, indices, options.dtype.value_or(DType::kInt64));
}

}  // namespace

Tensor Arange(Context& context, int64_t count) {
  Tensor result = context.Empty(DType::kInt64, {count});
  Pacer(context).Repeat(count, [data = result.mutable_data<int64_t>()](int64_t i) { data[i] = i; });
  return result;
}

MRT_OPERATOR("aten::arange.start_step", ArangeBy);
MRT_OPERATOR("aten::range.step", RangeBy);

MRT_OPERATOR("aten::arange", [](Context& context, const Scalar& end, TensorOptions options) {
  return ArangeBy(context, 0, end, 1, options);
});

MRT_OPERATOR("aten::arange.start",
             [](Context& context, const Scalar& start, const Scalar& end, TensorOptions options) {
               return ArangeBy(context, start, end, 1, options);
             });

MRT_OPERATOR("aten::range",
             [](Context& context, const Scalar& start, const Scalar& end, TensorOptions options) {
               return RangeBy(context, start, end, 1, options);
             });

MRT_OPERATOR("aten::_dim_arange", [](Context& context, const Tensor& like, int64_t dim) {
  return Arange(context, like.size(dim));
});

MRT_OPERATOR("aten::linspace{,.Tensor_Tensor,.Tensor_Scalar,.Scalar_Tensor}", Linspace);
MRT_OPERATOR("aten::logspace{,.Tensor_Tensor,.Tensor_Scalar,.Scalar_Tensor}", Spaced);
MRT_OPERATOR("aten::tril_indices", TriangleIndices<false>);
MRT_OPERATOR("aten::triu_indices", TriangleIndices<true>);

MRT_OPERATOR(
    "aten::arange@2(end: number, *, "
    "dtype: Optional[int] = None, layout: Optional[int] = None, "
    "device: Optional[Device] = None, pin_memory: Optional[bool] = None) -> Tensor",
    [](Context& context, const Scalar& end, TensorOptions options) {
      return FloatArange(context, 0, end, 1, options);
    });

MRT_OPERATOR(
    "aten::arange.start@2(start: number, end: number, *, "
    "dtype: Optional[int] = None, layout: Optional[int] = None, "
    "device: Optional[Device] = None, pin_memory: Optional[bool] = None) -> Tensor",
    [](Context& context, const Scalar& start, const Scalar& end, TensorOptions options) {
      return FloatArange(context, start, end, 1, options);
    });

MRT_OPERATOR(
    "aten::arange.start_step@2(start: number, end: number, step: number, *, "
    "dtype: Optional[int] = None, layout: Optional[int] = None, "
    "device: Optional[Device] = None, pin_memory: Optional[bool] = None) -> Tensor",
    FloatArange);

MRT_OPERATOR(
    "aten::linspace@8(start: number, end: number, steps: Optional[int] = None, *, "
    "dtype: Optional[int] = None, layout: Optional[int] = None, "
    "device: Optional[Device] = None, pin_memory: Optional[bool] = None) -> Tensor",
    Linspace);

MRT_OPERATOR(
    "aten::logspace@9(start: number, end: number, steps: Optional[int] = None, "
    "base: float = 10.0, *, dtype: Optional[int] = None, layout: Optional[int] = None, "
    "device: Optional[Device] = None, pin_memory: Optional[bool] = None) -> Tensor",
    Spaced);

MRT_OPERATOR(
    "aten::linspace.out@8(start: number, end: number, steps: Optional[int] = None, *, "
    "out: Tensor!) -> Tensor",
    [](Context& context, const Value& start, const Value& end, std::optional<int64_t> steps,
       const Tensor& out) { return SpacedInto(context, start, end, steps, {}, out); });

MRT_OPERATOR(
    "aten::logspace.out@9(start: number, end: number, steps: Optional[int] = None, "
    "base: float = 10.0, *, out: Tensor!) -> Tensor",
    SpacedInto);

}  // namespace mrt::ops
