// Powers of matrices, and matrices of powers.
#include <cmath>
#include <span>

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/linalg/matrices.h"
#include "cc/ops/linalg/solving.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/reduction/norms.h"
#include "cc/ops/reduction/scans.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor IdentityFor(Context& context, const Tensor& a) {
  MRT_CHECK(a.rank() >= 2 && a.size(-2) == a.size(-1), "expected square matrices, but got ", a);
  return WorkingIdentity(context, a.dtype(), BatchOf(a), a.size(-1), a.size(-1));
}

Tensor MatrixPower(Context& context, const Tensor& a, int64_t exponent) {
  const Tensor identity = IdentityFor(context, a);
  if (exponent == 0) return Contiguous(context, ToDType(context, identity, a.dtype()));
  Tensor square = exponent < 0 ? Inverse(context, a) : Clone(context, a, MemoryFormat::kRowMajor);
  Tensor result;
  for (uint64_t bits = exponent < 0 ? WrappingSub(0, exponent) : exponent; bits != 0; bits >>= 1) {
    if (bits & 1) result = result.defined() ? Matmul(context, result, square) : square;
    if (bits > 1) square = Matmul(context, square, square);
  }
  return result;
}

// Halves each matrix until its norm is below 1, sums Taylor's series, and squares that as often.
Tensor MatrixExp(Context& context, const Tensor& self) {
  constexpr int kTerms = 18;
  MRT_CHECK(Category(self.dtype()) > 1, "matrix_exp needs a floating or complex tensor, not ",
            self);
  const Tensor identity = IdentityFor(context, self);
  const Tensor a = WorkingCopy(context, self);
  const Tensor halvings = Norm(context, a, 2, Dims{-2, -1}, true);
  double most = 0;
  for (double& entry : std::span(halvings.mutable_data<double>(), halvings.numel())) {
    entry = entry >= 1 && std::isfinite(entry) ? std::ilogb(entry) + 1 : 0;
    most = std::max(most, entry);
  }
  const Tensor small = Mul(context, a, Pow(context, 0.5, halvings));
  Tensor result = identity;
  for (int term = kTerms; term > 0; --term)
    result = Add(context, identity, Matmul(context, small, result), 1.0 / term);
  for (int done = 0; done < most; ++done) {
    result = Where(context, Gt(context, halvings, done), Matmul(context, result, result), result);
  }
  return ToDType(context, result, self.dtype());
}

// x^0 to x^(count - 1) along a new last dimension.
Tensor Vandermonde(Context& context, const Tensor& x, std::optional<int64_t> given_count) {
  const Tensor column = Unsqueeze(x.rank() == 0 ? Unsqueeze(x, 0) : x, -1);
  const Tensor factors = context.Empty(
      x.dtype(),
      Extended(BatchOf(column), {column.size(-2), given_count.value_or(column.size(-2))}));
  Copy(context, column, factors);
  Fill(context, Slice(factors, -1, 0, 1), 1);
  return CumProd(context, factors, -1);
}

}  // namespace

MRT_OPERATOR("aten::{,linalg_}matrix_power", MatrixPower);
MRT_OPERATOR("aten::{,linalg_}matrix_exp", MatrixExp);
MRT_OPERATOR("aten::linalg_vander", Vandermonde);
MRT_OPERATOR("aten::vander",
             [](Context& context, const Tensor& x, std::optional<int64_t> count, bool increasing) {
               MRT_CHECK(x.rank() == 1, "vander needs a vector, not ", x);
               const Tensor powers = Vandermonde(context, x, count);
               return increasing ? powers : Flip(context, powers, {1});
             });

}  // namespace mrt::ops
