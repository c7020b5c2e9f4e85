#include "cc/ops/reduction/sums.h"

#include "cc/kernels/elementwise.h"
#include "cc/kernels/rows.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/reduce.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/reduction/accumulator.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

struct Summing {
  template <typename T>
  Accumulator<T> Identity() const {
    return 0;
  }
  template <typename T>
  Accumulator<T> Lift(T element, int64_t) const {
    return element;
  }
  auto Merge(auto a, auto b) const { return kPlus(a, b); }
  template <typename T>
  T Finish(Accumulator<T> total) const {
    if constexpr (std::integral<T>) {
      return total;
    } else {
      return divisor == 1 ? total : total / divisor;
    }
  }

  double FoldRow(const float* row, int64_t length) const { return kernels::RowSum(row, length); }

  // Adds a few rows at a time in float, which is fast, and those sums in double, which is accurate.
  [[gnu::always_inline]] void FoldColumns(const float* input, double* totals,
                                          const Lanes& lanes) const {
    constexpr int64_t kAdditions = 32;
    float sums[Lanes::kMaxColumns];
    // Short rows with no gaps between them are added as one longer row.
    const int64_t group = lanes.stride == lanes.count ? Lanes::kMaxColumns / lanes.count : 1;
    for (int64_t row = 0; row < lanes.length;) {
      int64_t rows = std::min(group, lanes.length - row);
      const int64_t additions = std::min(kAdditions, (lanes.length - row) / rows);
      std::copy_n(input + row * lanes.stride, rows * lanes.count, sums);
      if (additions > 1) {
        kernels::AddRows(input + (row + rows) * lanes.stride, rows * lanes.stride, additions - 1,
                         rows * lanes.count, sums, 0);
      }
      row += additions * rows;
      for (; rows > 1; rows -= rows / 2)
        kernels::AddRows(sums + (rows - rows / 2) * lanes.count, 0, 1, rows / 2 * lanes.count, sums,
                         0);
      for (int64_t k = 0; k < lanes.count; ++k) totals[k] += sums[k];
    }
  }

  double divisor = 1;
};

struct SummingNumbers {
  template <typename T>
  double Identity() const {
    return 0;
  }
  double Lift(auto element, int64_t) const { return IsNan(element) ? 0 : element; }
  double Merge(double a, double b) const { return a + b; }
  template <typename T>
  T Finish(double total) const {
    return total;
  }
};

struct Multiplying {
  template <typename T>
  Accumulator<T> Identity() const {
    return 1;
  }
  template <typename T>
  Accumulator<T> Lift(T element, int64_t) const {
    return element;
  }
  auto Merge(auto a, auto b) const { return kTimes(a, b); }
  template <typename T>
  T Finish(Accumulator<T> total) const {
    return total;
  }
};

Tensor Total(Context& context, const Tensor& self, const ReducedDims& dims, DType dtype,
             double divisor) {
  if (dtype == DType::kComplex64 && self.rank() > 0 && self.rank() < kMaxRank) {
    Dims list;
    for (int64_t dim = 0; dim < self.rank(); ++dim) {
      if (dims.contains(dim)) list.push_back(dim);
    }
    const Tensor parts = ViewAsReal(ToDType(context, self, dtype));
    return ViewAsComplex(
        Total(context, parts, {parts, list, dims.keepdim()}, DType::kFloat32, divisor));
  }
  return Reduce<float, double, int64_t, Complex128>(context, ToDType(context, self, dtype), dims,
                                                    dtype, Summing{divisor});
}

Tensor NanSum(Context& context, const Tensor& self, const std::optional<Dims>& dims, bool keepdim,
              std::optional<DType> dtype) {
  if (IsFloating(self.dtype()) && !dtype) {
    return Reduce<float, double>(context, self, {self, dims, keepdim}, self.dtype(),
                                 SummingNumbers());
  }
  return Sum(context, Where(context, Eq(context, self, self), self, false), dims, keepdim, dtype);
}

Tensor NanMean(Context& context, const Tensor& self, const std::optional<Dims>& dims, bool keepdim,
               std::optional<DType> dtype) {
  MRT_CHECK(Category(self.dtype()) > 1 && Category(dtype.value_or(self.dtype())) > 1,
            "nanmean needs a floating or complex dtype");
  const Tensor counts = Sum(context, Eq(context, self, self), dims, keepdim);
  return Div(context, NanSum(context, self, dims, keepdim, dtype), counts);
}

Tensor CountNonzero(Context& context, const Tensor& self, const Dims& dims) {
  return Sum(context, Ne(context, self, false), dims);
}

// Undoes a broadcast from `sizes`.
Tensor SumToSize(Context& context, const Tensor& self, const Dims& sizes) {
  MRT_CHECK(BroadcastShapes(sizes, self.sizes()) == self.sizes(), "shape ", sizes,
            " cannot be broadcast to ", self.sizes());
  if (sizes == self.sizes() && !sizes.empty()) return self;
  const int64_t added = self.rank() - std::ssize(sizes);
  Dims dims;
  for (int64_t dim = 0; dim < self.rank(); ++dim) {
    if (dim < added || sizes[dim - added] != self.sizes()[dim]) dims.push_back(dim);
  }
  return Sum(context, self, dims).View(sizes, DenseStrides(sizes), 0);
}

Tensor ExpOfDifference(Context& context, const Tensor& self, const Tensor& other) {
  const auto kernel = [](const float* a, const float* b, float* y, int64_t count) {
    kernels::Subtract(a, 1, b, 1, y, count);
    kernels::Exp(y, y, count);
  };
  const auto function = [](auto a, auto b) { return std::exp(a - b); };
  return Map<float, double, Complex128>(context, Vectorized(kernel, function), self, other);
}

Tensor Trace(Context& context, const Tensor& self) {
  MRT_CHECK(self.rank() == 2, "trace needs a matrix, not ", self);
  const int64_t length = std::min(self.size(0), self.size(1));
  const int64_t stride = length > 1 ? self.stride(0) + self.stride(1) : 0;
  return Sum(context, self.View({length}, {stride}, self.offset()));
}

}  // namespace

DType TotalDType(const Tensor& self, std::optional<DType> dtype) {
  return dtype.value_or(Category(self.dtype()) < 2 ? DType::kInt64 : self.dtype());
}

Tensor Sum(Context& context, const Tensor& self, const std::optional<Dims>& dims, bool keepdim,
           std::optional<DType> dtype) {
  return Total(context, self, {self, dims, keepdim}, TotalDType(self, dtype), 1);
}

Tensor Prod(Context& context, const Tensor& self, const std::optional<Dims>& dims, bool keepdim,
            std::optional<DType> dtype) {
  const DType result = TotalDType(self, dtype);
  return Reduce<float, double, int64_t, Complex128>(context, ToDType(context, self, result),
                                                    {self, dims, keepdim}, result, Multiplying());
}

Tensor Mean(Context& context, const Tensor& self, const std::optional<Dims>& dims, bool keepdim,
            std::optional<DType> dtype) {
  if (IsQuantized(self.dtype())) {
    return MapSteps(context, self,
                    [&](const Tensor& x) { return Mean(context, x, dims, keepdim); });
  }
  const DType result = dtype.value_or(self.dtype());
  MRT_CHECK(Category(result) > 1, "mean needs a floating or complex dtype, not ", result);
  const ReducedDims reduced(self, dims, keepdim);
  return Total(context, self, reduced, result, static_cast<double>(reduced.length()));
}

Tensor LogSumExp(Context& context, const Tensor& self, const Dims& dims, bool keepdim) {
  const DType dtype = FloatingDType(self.dtype());
  const Tensor input = ToDType(context, self, ArithmeticDType(dtype));
  if (input.numel() == 0) return Log(context, Sum(context, input, dims, keepdim, dtype));
  // Subtracting the peak keeps exp in range; an infinite peak would turn into NaN.
  const Tensor peak = Amax(context, ToDType(context, input, RealDType(input.dtype())), dims, true);
  const Tensor shift = Where(context, Lt(context, Abs(context, peak), kInfinity), peak, 0);
  const Tensor total = Sum(context, ExpOfDifference(context, input, shift), dims, keepdim);
  const Tensor aligned = ToDType(context, Contiguous(context, shift), input.dtype());
  return ToDType(context,
                 Add(context, Log(context, total), aligned.View(total.sizes(), total.strides(), 0)),
                 dtype);
}

MRT_OPERATOR("aten::sum.dim_IntList", Sum);
MRT_OPERATOR("aten::sum", [](Context& context, const Tensor& self, std::optional<DType> dtype) {
  return Sum(context, self, {}, false, dtype);
});
MRT_OPERATOR("aten::nansum", NanSum);
MRT_OPERATOR("aten::sum_to_size", SumToSize);
MRT_OPERATOR("aten::trace", Trace);

MRT_OPERATOR("aten::mean.dim", Mean);
MRT_OPERATOR("aten::mean", [](Context& context, const Tensor& self, std::optional<DType> dtype) {
  return Mean(context, self, {}, false, dtype);
});
MRT_OPERATOR("aten::nanmean", NanMean);

MRT_OPERATOR("aten::prod.dim_int", [](Context& context, const Tensor& self, int64_t dim,
                                      bool keepdim, std::optional<DType> dtype) {
  return Prod(context, self, Dims{dim}, keepdim, dtype);
});
MRT_OPERATOR("aten::prod", [](Context& context, const Tensor& self, std::optional<DType> dtype) {
  return Prod(context, self, {}, false, dtype);
});

MRT_OPERATOR("aten::{,special_}logsumexp", LogSumExp);

MRT_OPERATOR("aten::count_nonzero.dim_IntList", CountNonzero);
MRT_OPERATOR("aten::count_nonzero",
             [](Context& context, const Tensor& self, std::optional<int64_t> dim) {
               return CountNonzero(context, self, dim ? Dims{*dim} : Dims{});
             });

MRT_TRAITS("aten::sum_to_size self&");
MRT_FACTS("aten::mean.*", Reduced);
MRT_FACTS("aten::sum.*", [](const Inputs& inputs) {
  Facts result = Reduced(inputs);
  if (result.dtype && Category(*result.dtype) < 2) result.dtype = inputs.DTypeOr(DType::kInt64);
  return result;
});
MRT_FACTS("aten::logsumexp", [](const Inputs& inputs) {
  Facts result = Reduced(inputs);
  if (result.dtype) result.dtype = FloatingDType(*result.dtype);
  return result;
});
MRT_IDENTITY(
    "logsumexp(x, d, keep) := log(sum(exp(x - amax(x, d, True)), d, keep)) + amax(x, d, keep)");

}  // namespace mrt::ops
