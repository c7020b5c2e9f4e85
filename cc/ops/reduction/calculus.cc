// Finite differences and the trapezoid rule.
#include <numeric>

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/reduction/scans.h"
#include "cc/ops/reduction/sums.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor AllButFirst(const Tensor& self, int64_t dim) { return Slice(self, dim, 1, std::nullopt); }
Tensor AllButLast(const Tensor& self, int64_t dim) { return Slice(self, dim, 0, -1); }

Tensor Differences(Context& context, const Tensor& self, int64_t dim) {
  if (self.dtype() == DType::kBool)
    return Ne(context, AllButFirst(self, dim), AllButLast(self, dim));
  return Sub(context, AllButFirst(self, dim), AllButLast(self, dim));
}

Tensor Diff(Context& context, const Tensor& self, int64_t order, int64_t dim,
            const std::optional<Tensor>& before, const std::optional<Tensor>& after) {
  MRT_CHECK(order >= 0, "the order of a difference must not be negative, but is ", order);
  MRT_CHECK(self.rank() > 0, "a 0-d tensor has no differences");
  if (order == 0) return Clone(context, self);
  std::vector<Tensor> parts = {self};
  if (before) parts.insert(parts.begin(), *before);
  if (after) parts.push_back(*after);
  for (const Tensor& part : parts)
    MRT_CHECK(part.rank() == self.rank(), "cannot join ", part, " to ", self);
  Tensor result = parts.size() > 1 ? Cat(context, parts, dim) : self;
  do {
    context.CheckInterrupt();
    result = Differences(context, result, dim);
  } while (--order > 0 && result.size(dim) > 0);
  return result;
}

// `spacing` is the step, or a tensor of coordinates. `dim` counts from the end.
Tensor TrapezoidAreas(Context& context, const Tensor& y, const Operand& spacing, int64_t dim) {
  MRT_CHECK(y.dtype() != DType::kBool && spacing.dtype() != DType::kBool,
            "bools cannot be integrated");
  const Tensor sides = Add(context, AllButLast(y, dim), AllButFirst(y, dim));
  if (!spacing.is_tensor()) return Mul(context, Div(context, sides, 2.0), spacing);
  Tensor x = spacing.tensor();
  if (x.rank() == 1) {
    MRT_CHECK(x.size(0) == y.size(dim), "there must be one coordinate for each of ", y.size(dim),
              " samples, not ", x);
    x = ViewAlong(x, y.rank() + dim, y.rank());
  }
  while (x.rank() < y.rank()) x = Unsqueeze(x, 0);
  return Div(context, Mul(context, sides, Differences(context, x, dim)), 2.0);
}

int64_t FromEnd(const Tensor& self, int64_t dim) { return WrapDim(dim, self.rank()) - self.rank(); }

Tensor Trapezoid(Context& context, const Tensor& y, const Operand& spacing, int64_t dim) {
  dim = FromEnd(y, dim);
  if (y.size(dim) == 0) return Sum(context, y, Dims{dim}, false, y.dtype());
  return Sum(context, TrapezoidAreas(context, y, spacing, dim), Dims{dim});
}

Tensor CumulativeTrapezoid(Context& context, const Tensor& y, const Operand& spacing, int64_t dim) {
  dim = FromEnd(y, dim);
  return CumSum(context, TrapezoidAreas(context, y, spacing, dim), dim);
}

// The derivative of the parabola through each three neighbours; at the ends, that of the nearest
// parabola or line.
Tensor Derivative(Context& context, const Tensor& y, const Operand& spacing, int64_t dim,
                  int64_t edge_order) {
  const int64_t length = y.size(dim);
  MRT_CHECK(length > edge_order, "a gradient of edge order ", edge_order,
            " needs more samples than ", y, " has");
  Tensor steps;
  if (spacing.is_tensor()) {
    MRT_CHECK(spacing.tensor().sizes() == Dims{length}, "there must be one coordinate for each of ",
              length, " samples, not ", spacing.tensor());
    steps = Differences(context, spacing.tensor(), 0);
  } else {
    steps = Full(context, FloatingDType(CommonDType({y, spacing})), {length - 1}, spacing.number());
  }
  steps = ViewAlong(steps, dim, y.rank());
  const auto first = [&](const Tensor& tensor) { return Narrow(tensor, dim, 0, 1); };
  const auto last = [&](const Tensor& tensor) { return Narrow(tensor, dim, -1, 1); };

  const Tensor slopes = Div(context, Differences(context, y, dim), steps);
  const Tensor spans = Add(context, AllButLast(steps, dim), AllButFirst(steps, dim));
  const Tensor bends = Div(context, Differences(context, slopes, dim), spans);
  const Tensor inside =
      Add(context, AllButLast(slopes, dim), Mul(context, bends, AllButLast(steps, dim)));
  // PyTorch computes each part from slices of `y` alone, which shows in the layout of the whole.
  const auto between = [&](const Tensor& start, const Tensor& end) {
    std::vector<Tensor> parts;
    for (const Tensor& part : {start, inside, end}) {
      const Tensor slice = Narrow(y, dim, 0, part.size(dim));
      parts.push_back(ToDType(context, Sub(context, slice, slice), part.dtype()));
      Copy(context, part, parts.back());
    }
    return Cat(context, parts, dim);
  };
  if (edge_order == 1) return between(first(slopes), last(slopes));
  const Tensor start = Sub(context, first(slopes), Mul(context, first(bends), first(steps)));
  const Tensor end = Add(context, last(slopes), Mul(context, last(bends), last(steps)));
  return between(start, end);
}

// `spacing` is None, a number, or a list of numbers or tensors; `dim` is None, an int or a list.
std::vector<Tensor> Gradient(Context& context, const Tensor& self, const Value& spacing,
                             const Value& dim, int64_t edge_order) {
  MRT_CHECK(edge_order == 1 || edge_order == 2, "the edge order must be 1 or 2, not ", edge_order);
  MRT_CHECK(self.dtype() != DType::kUInt8, "a gradient of uint8 would wrap around");
  Dims dims(self.rank());
  std::iota(dims.begin(), dims.end(), 0);
  if (!dim.is_none())
    dims = WrapDistinctDims(dim.is(Value::kInt) ? Dims{dim.AsInt()} : dim.AsInts(), self.rank());
  const std::vector<Value> spacings =
      spacing.is_container() ? spacing.AsSequence()
                             : std::vector(dims.size(), spacing.is_none() ? 1 : spacing);
  MRT_CHECK(spacings.size() == dims.size(), "there are ", spacings.size(), " spacings for ",
            dims.size(), " dimensions");
  std::vector<Tensor> derivatives(dims.size());
  for (size_t i = 0; i < dims.size(); ++i) {
    derivatives[i] =
        Derivative(context, self, Unbox<Operand>::From(spacings[i]), dims[i], edge_order);
  }
  return derivatives;
}

}  // namespace

MRT_OPERATOR("aten::diff", Diff);
MRT_OPERATOR("aten::{trapezoid,trapz}.{x,dx}", Trapezoid);
MRT_OPERATOR("aten::cumulative_trapezoid.{x,dx}", CumulativeTrapezoid);
MRT_OPERATOR(
    "aten::gradient.{scalarint,scalararray,scalarrayint,scalarrayarray,tensorarrayint,tensorarray}",
    Gradient);
MRT_OPERATOR("aten::gradient.array",
             [](Context& context, const Tensor& self, const Value& dim, int64_t edge_order) {
               return Gradient(context, self, Value(), dim, edge_order);
             });

}  // namespace mrt::ops
