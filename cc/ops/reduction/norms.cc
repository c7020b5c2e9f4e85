#include "cc/ops/reduction/norms.h"

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/reduce.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/reduction/sums.h"

namespace mrt::ops {
namespace {

struct SumOfSquares {
  template <typename T>
  double Identity() const {
    return 0;
  }
  double Lift(double element, int64_t) const { return element * element; }
  double Lift(Complex128 element, int64_t) const { return std::norm(element); }
  double Merge(double a, double b) const { return a + b; }
  template <typename T>
  auto Finish(double total) const {
    return static_cast<decltype(std::abs(T()))>(root ? std::sqrt(total / divisor)
                                                     : total / divisor);
  }

  double divisor;
  bool root;
};

Tensor FoldSquares(Context& context, const Tensor& self, const ReducedDims& dims, DType dtype,
                   SumOfSquares reducer) {
  return Reduce<float, double, Complex128>(context, self, dims, RealDType(dtype), reducer);
}

enum class Spread { kVariance, kDeviation };

// Two passes: the sum of squares less the square of the sum would cancel.
Tensor SpreadOf(Context& context, Spread spread, const Tensor& self,
                const std::optional<Dims>& dims, double correction, bool keepdim) {
  if (IsQuantized(self.dtype()) && spread == Spread::kDeviation) {
    return MapSteps(context, self, [&](const Tensor& steps) {
      return SpreadOf(context, spread, steps, dims, correction, keepdim);
    });
  }
  MRT_CHECK(Category(self.dtype()) > 1, "a variance needs a floating or complex tensor, not ",
            self);
  const Tensor input = ToDType(context, self, ArithmeticDType(self.dtype()));
  const Tensor centred = Sub(context, input, Mean(context, input, dims, true));
  const ReducedDims reduced(self, dims, keepdim);
  const double freedom = std::max(static_cast<double>(reduced.length()) - correction, 0.0);
  const double divisor = reduced.length() > 0 ? freedom : kNaN;
  return FoldSquares(context, centred, reduced, self.dtype(),
                     {divisor, spread == Spread::kDeviation});
}

// The three overloads of each of var, std, var_mean and std_mean.
template <Spread kSpread, bool kWithMean>
struct SpreadOperator {
  using Result = std::conditional_t<kWithMean, std::tuple<Tensor, Tensor>, Tensor>;

  static Result Corrected(Context& context, const Tensor& self, const std::optional<Dims>& dims,
                          const std::optional<Scalar>& correction, bool keepdim) {
    Tensor spread =
        SpreadOf(context, kSpread, self, dims, correction.value_or(1).ToFloat(), keepdim);
    if constexpr (kWithMean) {
      return {spread, Mean(context, self, dims, keepdim)};
    } else {
      return spread;
    }
  }

  static Result Along(Context& context, const Tensor& self, const std::optional<Dims>& dims,
                      bool unbiased, bool keepdim) {
    return Corrected(context, self, dims, unbiased, keepdim);
  }

  static Result OfAll(Context& context, const Tensor& self, bool unbiased) {
    return Corrected(context, self, std::nullopt, unbiased, false);
  }
};

using Variance = SpreadOperator<Spread::kVariance, false>;
using Deviation = SpreadOperator<Spread::kDeviation, false>;
using VarianceAndMean = SpreadOperator<Spread::kVariance, true>;
using DeviationAndMean = SpreadOperator<Spread::kDeviation, true>;

Tensor NormOfOrder(Context& context, const Tensor& self, const std::optional<Scalar>& order,
                   const std::optional<Dims>& dims, bool keepdim, std::optional<DType> dtype) {
  MRT_CHECK(!order || !IsComplex(order->dtype()), "the order of a norm must be real");
  return Norm(context, self, order.value_or(2).ToFloat(), dims, keepdim, dtype);
}

// One norm for each index of `dim`, in a shape that broadcasts against the tensor.
Tensor NormOfSlices(Context& context, const Tensor& self, double order, int64_t dim) {
  dim = WrapDim(dim, self.rank());
  Dims others;
  for (int64_t other = 0; other < self.rank(); ++other) {
    if (other != dim) others.push_back(other);
  }
  return others.empty() ? Abs(context, self) : Norm(context, self, order, others, true);
}

Tensor Renorm(Context& context, const Tensor& self, const Scalar& order, int64_t dim,
              const Scalar& limit) {
  MRT_CHECK(!IsComplex(order.dtype()) && order.ToFloat() > 0, "renorm needs a positive order");
  MRT_CHECK(!IsComplex(limit.dtype()) && limit.ToFloat() >= 0,
            "renorm's maxnorm must not be negative");
  MRT_CHECK(self.rank() > 1, "renorm needs at least 2 dimensions, not ", self);
  const Tensor input = ToDType(context, Contiguous(context, self), ArithmeticDType(self.dtype()));
  const Tensor norms = NormOfSlices(context, input, order.ToFloat(), dim);
  const Tensor shrink = Div(context, limit, Add(context, norms, 1e-7));
  return ToDType(context, Mul(context, input, Where(context, Gt(context, norms, limit), shrink, 1)),
                 self.dtype());
}

}  // namespace

Tensor Norm(Context& context, const Tensor& self, double order, const std::optional<Dims>& dims,
            bool keepdim, std::optional<DType> dtype) {
  const DType wide = dtype.value_or(self.dtype());
  MRT_CHECK(Category(self.dtype()) > 1, "a norm needs a floating or complex tensor, not ", self);
  MRT_CHECK(Category(wide) == Category(self.dtype()) && PromoteTypes(self.dtype(), wide) == wide,
            "the norm of ", self, " cannot be taken in ", wide);
  const Tensor input = ToDType(context, self, wide);
  const ReducedDims reduced(self, dims, keepdim);
  if (order < 0 || order == kInfinity) reduced.CheckNotEmpty();
  if (order == 2) return FoldSquares(context, input, reduced, wide, {1, true});

  const DType real = RealDType(wide);
  if (order == 0) return ToDType(context, Sum(context, Ne(context, input, 0), dims, keepdim), real);
  const Tensor magnitudes = Abs(context, input);
  if (order == 1) return Sum(context, magnitudes, dims, keepdim);
  if (std::isinf(order))
    return (order > 0 ? Amax : Amin)(context, magnitudes, dims.value_or(Dims()), keepdim);
  const Tensor powers = Pow(context, ToDType(context, magnitudes, DType::kFloat64), order);
  return ToDType(context, Pow(context, Sum(context, powers, dims, keepdim), 1 / order), real);
}

Tensor Var(Context& context, const Tensor& self, const std::optional<Dims>& dims, double correction,
           bool keepdim) {
  return SpreadOf(context, Spread::kVariance, self, dims, correction, keepdim);
}

Tensor NormExceptDim(Context& context, const Tensor& self, double order, int64_t dim) {
  return dim == -1 ? Norm(context, self, order) : NormOfSlices(context, self, order, dim);
}

MRT_OPERATOR("aten::{linalg_vector_norm,norm.ScalarOpt_dim_dtype}", NormOfOrder);
MRT_OPERATOR("aten::norm.ScalarOpt_dim",
             [](Context& context, const Tensor& self, const std::optional<Scalar>& order,
                const Dims& dims, bool keepdim) {
               return NormOfOrder(context, self, order, dims, keepdim, std::nullopt);
             });
MRT_OPERATOR("aten::norm.ScalarOpt_dtype", [](Context& context, const Tensor& self,
                                              const std::optional<Scalar>& order, DType dtype) {
  return NormOfOrder(context, self, order, std::nullopt, false, dtype);
});
MRT_OPERATOR("aten::norm.Scalar", [](Context& context, const Tensor& self, const Scalar& order) {
  return Norm(context, self, order.ToFloat());
});
MRT_OPERATOR("aten::frobenius_norm.dim", [](Context& context, const Tensor& self, const Dims& dims,
                                            bool keepdim) {
  MRT_CHECK(dims.size() <= 2, "a Frobenius norm is over at most 2 dimensions, not ", dims);
  return Norm(context, self, 2, dims, keepdim);
});
MRT_OPERATOR("aten::dist",
             [](Context& context, const Tensor& self, const Tensor& other, const Scalar& order) {
               return Norm(context, Sub(context, self, other), order.ToFloat());
             });
MRT_OPERATOR("aten::norm_except_dim", NormExceptDim);
MRT_OPERATOR("aten::renorm", Renorm);

MRT_OPERATOR("aten::var", Variance::OfAll);
MRT_OPERATOR("aten::var.dim", Variance::Along);
MRT_OPERATOR("aten::var.correction", Variance::Corrected);
MRT_OPERATOR("aten::std", Deviation::OfAll);
MRT_OPERATOR("aten::std.dim", Deviation::Along);
MRT_OPERATOR("aten::std.correction", Deviation::Corrected);
MRT_OPERATOR("aten::var_mean", VarianceAndMean::OfAll);
MRT_OPERATOR("aten::var_mean.dim", VarianceAndMean::Along);
MRT_OPERATOR("aten::var_mean.correction", VarianceAndMean::Corrected);
MRT_OPERATOR("aten::std_mean", DeviationAndMean::OfAll);
MRT_OPERATOR("aten::std_mean.dim", DeviationAndMean::Along);
MRT_OPERATOR("aten::std_mean.correction", DeviationAndMean::Corrected);

MRT_FACTS("aten::{var,std}.{dim,correction}", [](const Inputs& inputs) {
  Facts result = Reduced(inputs);
  if (result.dtype) result.dtype = RealDType(*result.dtype);
  return result;
});

MRT_IDENTITY("std.default(x, unbiased) := sqrt(var(x, None, unbiased))");
MRT_IDENTITY("std.dim(x, d, unbiased, keep) := sqrt(var.dim(x, d, unbiased, keep))");
MRT_IDENTITY("std.correction(x, d, c, keep) := sqrt(var.correction(x, d, c, keep))");
MRT_IDENTITY("var.default(x, unbiased) := var.dim(x, None, unbiased)");
MRT_IDENTITY("var.dim(x, d, unbiased, keep) := var.correction(x, d, Int(unbiased), keep)");
MRT_IDENTITY(
    "var.correction(x, d, c, keep) := sum(pow(x - mean(x, d, True), 2), d, keep) / (numel(x) / "
    "numel(mean(x, d)) - (c or 1))");
MRT_IDENTITY("norm.Scalar(x, p) := linalg_vector_norm(x, p)");
MRT_IDENTITY("norm.ScalarOpt_dim(x, p, d, keep) := linalg_vector_norm(x, p or 2, d, keep)");
MRT_IDENTITY("frobenius_norm(x, d, keep) := linalg_vector_norm(x, 2, d, keep)");
MRT_IDENTITY("linalg_vector_norm(x, 1, d, keep) := sum(abs(x), d, keep)");
MRT_IDENTITY("linalg_vector_norm(x, 2, d, keep) := sqrt(sum(pow(x, 2), d, keep))");

}  // namespace mrt::ops
