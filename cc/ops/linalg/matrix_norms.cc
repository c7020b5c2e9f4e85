// Norms and condition numbers of matrices.
#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/linalg/matrices.h"
#include "cc/ops/linalg/solving.h"
#include "cc/ops/linalg/spectra.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/reduction/norms.h"
#include "cc/ops/reduction/sums.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

double NumericOrder(const Value& order) {
  MRT_CHECK(!order.is(Value::kComplex), "the order of a norm must be real");
  return Scalar::From(order).ToFloat();
}

// Over the last two dimensions. The order is a number or a name.
Tensor NormOfMatrices(Context& context, const Tensor& a, const Value& order,
                      std::optional<DType> dtype) {
  const auto singular_values = [&] {
    return SingularValues(context, ToDType(context, a, dtype.value_or(a.dtype())));
  };
  if (order.is(Value::kString)) {
    if (order.AsString() == "fro") return Norm(context, a, 2, Dims{-2, -1}, false, dtype);
    MRT_CHECK(order.AsString() == "nuc", "there is no matrix norm of order ", order);
    return Sum(context, singular_values(), Dims{-1});
  }
  const double number = NumericOrder(order);
  const double size = std::abs(number);
  MRT_CHECK(size == 1 || size == 2 || size == kInfinity, "there is no matrix norm of order ",
            order);
  const Tensor candidates =
      size == 2 ? singular_values() : Norm(context, a, 1, Dims{size == 1 ? -2 : -1}, false, dtype);
  if (number > 0 && candidates.size(-1) == 0) return Sum(context, candidates, Dims{-1});
  return (number > 0 ? Amax : Amin)(context, candidates, {-1}, false);
}

Tensor MatrixNorm(Context& context, const Tensor& self, const Value& order, const Dims& given_dims,
                  bool keepdim, std::optional<DType> dtype) {
  MRT_CHECK(self.rank() >= 2 && given_dims.size() == 2,
            "a matrix norm is over 2 dimensions, not over ", given_dims, " of ", self);
  const Dims dims = WrapDistinctDims(given_dims, self.rank());
  Dims others;
  Dims kept_sizes = self.sizes();
  for (int64_t dim = 0; dim < self.rank(); ++dim) {
    if (dim == dims[0] || dim == dims[1]) {
      kept_sizes[dim] = 1;
    } else {
      others.push_back(dim);
    }
  }
  const Tensor norms = NormOfMatrices(context, Permute(self, Extended(others, dims)), order, dtype);
  return keepdim ? Reshape(context, norms, kept_sizes) : norms;
}

// A norm of matrices or of vectors, by the number of dimensions.
Tensor EitherNorm(Context& context, const Tensor& self, const Value& order,
                  const std::optional<Dims>& dims, bool keepdim, std::optional<DType> dtype) {
  const int64_t count = dims ? std::ssize(*dims) : self.rank();
  MRT_CHECK(count == 1 || count == 2 || (!dims && order.is_none()),
            "a norm is over 1 or 2 dimensions, not ", count);
  if (order.is_none()) return Norm(context, self, 2, dims, keepdim, dtype);
  if (count == 1 && !order.is(Value::kString))
    return Norm(context, self, NumericOrder(order), dims, keepdim, dtype);
  return MatrixNorm(context, self, order, dims.value_or(Dims{0, 1}), keepdim, dtype);
}

Tensor ConditionNumber(Context& context, const Tensor& a, const Value& order) {
  CheckMatrices(a);
  if (a.numel() == 0) return Full(context, RealDType(a.dtype()), BatchOf(a), 0);
  const double number = order.is_none() ? 2 : order.is_number() ? NumericOrder(order) : kNaN;
  if (std::abs(number) == 2) {
    const Tensor values = SingularValues(context, a);
    return Div(context, Select(values, -1, number > 0 ? 0 : -1),
               Select(values, -1, number > 0 ? -1 : 0));
  }
  const auto [inverse, info] = InverseWithInfo(context, a, false);
  const Tensor singular = Ne(context, info, 0);
  const Tensor finite_inverse = Where(context, Unsqueeze(Unsqueeze(singular, -1), -1), 0, inverse);
  const Tensor product = Mul(context, NormOfMatrices(context, a, order, {}),
                             NormOfMatrices(context, finite_inverse, order, {}));
  return Where(context, singular, kInfinity, product);
}

}  // namespace

MRT_OPERATOR("aten::linalg_matrix_norm{,.str_ord}", MatrixNorm);
MRT_OPERATOR("aten::linalg_norm{,.ord_str}", EitherNorm);
MRT_OPERATOR("aten::linalg_cond{,.p_str}", ConditionNumber);
MRT_OPERATOR("aten::nuclear_norm", [](Context& context, const Tensor& self, bool keepdim) {
  return EitherNorm(context, self, "nuc", std::nullopt, keepdim, std::nullopt);
});
MRT_OPERATOR("aten::nuclear_norm.dim",
             [](Context& context, const Tensor& self, const Dims& dims, bool keepdim) {
               return MatrixNorm(context, self, "nuc", dims, keepdim, std::nullopt);
             });

}  // namespace mrt::ops
