// Each row is a variable, and each column an observation.
#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/elementwise/complex.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/linalg/matrices.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/reduction/sums.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Ones, if none are given.
Tensor Weights(Context& context, const std::optional<Tensor>& given, int64_t count,
               bool (*is_allowed)(DType)) {
  if (!given) return Full(context, DType::kFloat64, {count}, 1);
  MRT_CHECK(given->rank() <= 1 && given->numel() == count && is_allowed(given->dtype()), *given,
            " cannot weigh ", count, " observations");
  MRT_CHECK(!AnyTrue(context, Lt(context, *given, 0)), "weights must not be negative");
  return ToDType(context, *given, DType::kFloat64);
}

Tensor Covariance(Context& context, const Tensor& self, int64_t correction,
                  const std::optional<Tensor>& frequencies,
                  const std::optional<Tensor>& reliabilities) {
  MRT_CHECK(self.rank() <= 2 && self.dtype() != DType::kBool,
            "a covariance needs a matrix of numbers, not ", self);
  const Tensor rows =
      WorkingCopy(context, self.rank() == 2 ? self : Reshape(context, self, {1, self.numel()}));
  const int64_t count = rows.size(1);
  const Tensor reliability = Weights(context, reliabilities, count, IsFloating);
  const Tensor weights = Mul(context, Weights(context, frequencies, count, IsInteger), reliability);
  const double total = Item(Sum(context, weights)).ToFloat();
  MRT_CHECK(total != 0 || (!frequencies && !reliabilities), "the weights add up to zero");
  const double bias =
      reliabilities ? Item(Sum(context, Mul(context, weights, reliability))).ToFloat() / total : 1;

  const Tensor centred = Sub(
      context, rows, Div(context, Sum(context, Mul(context, rows, weights), Dims{1}, true), total));
  const Tensor products =
      Matmul(context, centred, Adjoint(context, Mul(context, centred, weights)));
  const Tensor result = Div(context, products, std::max(total - correction * bias, 0.0));
  const DType dtype = FloatingDType(CommonDType({self, reliabilities.value_or(self)}));
  return ToDType(context, result.numel() == 1 ? Reshape(context, result, {}) : result, dtype);
}

Tensor Correlation(Context& context, const Tensor& self) {
  const Tensor covariance = Covariance(context, self, 1, std::nullopt, std::nullopt);
  if (covariance.rank() == 0) return Div(context, covariance, covariance);
  const Tensor deviations = Sqrt(context, Real(MainDiagonal(covariance)));
  const Tensor result =
      Div(context, Div(context, covariance, Unsqueeze(deviations, 1)), deviations);
  // Rounding may leave a part just outside [-1, 1].
  if (!IsComplex(result.dtype())) return Clamp(context, result, -1, 1);
  return ViewAsComplex(Contiguous(context, Clamp(context, ViewAsReal(result), -1, 1)));
}

}  // namespace

MRT_OPERATOR("aten::cov", Covariance);
MRT_OPERATOR("aten::corrcoef", Correlation);

}  // namespace mrt::ops
