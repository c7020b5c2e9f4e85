// What follows from triangular factors: solutions, inverses and determinants.
#include "cc/ops/linalg/solving.h"

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/linalg/factorisations.h"
#include "cc/ops/linalg/matrices.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/reduction/sums.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using Pair = std::tuple<Tensor, Tensor>;
using Triple = std::tuple<Tensor, Tensor, Tensor>;
using enum Triangle;

void CheckNotSingular(Context& context, const Tensor& info) {
  MRT_CHECK(!AnyTrue(context, info), "the matrix is singular");
}

// Checks that a x = b is a system, and returns the batch of its solutions.
Dims SystemBatch(const Tensor& a, const Tensor& b) {
  CheckSquare(a);
  CheckMatrices(b);
  CheckSameDType(a, b);
  MRT_CHECK(a.size(-1) == b.size(-2), a, " and ", b, " do not form a linear system");
  return BroadcastShapes(BatchOf(a), BatchOf(b));
}

// x a = b is the same system as a^H x^H = b^H.
Tensor AdjointIf(Context& context, bool condition, const Tensor& matrices) {
  CheckMatrices(matrices);
  return condition ? Adjoint(context, matrices) : matrices;
}

Tensor SolveTriangular(Context& context, const Tensor& a, const Tensor& b, bool upper, bool left,
                       bool unit_diagonal) {
  const Tensor right_sides = AdjointIf(context, !left, b);
  const Dims batch = SystemBatch(a, right_sides);
  const Tensor x = WorkingCopy(context, right_sides, batch);
  Substitute(context, WorkingCopy(context, AdjointIf(context, !left, a), batch), x,
             upper == left ? kUpper : kLower, unit_diagonal);
  return ByColumns(context, AdjointIf(context, !left, x), a.dtype());
}

void CheckPivots(const Tensor& lu, const Tensor& pivots) {
  MRT_CHECK(pivots.dtype() == DType::kInt32 &&
                pivots.sizes() == Extended(BatchOf(lu), {std::min(lu.size(-2), lu.size(-1))}),
            pivots, " cannot be the pivots of ", lu);
}

Tensor LuSolve(Context& context, const Tensor& lu, const Tensor& pivots, const Tensor& b, bool left,
               bool adjoint) {
  const Tensor right_sides = AdjointIf(context, !left, b);
  const Dims batch = SystemBatch(lu, right_sides);
  CheckPivots(lu, pivots);
  const bool reversed = adjoint == left;
  const Tensor swaps = Contiguous(context, pivots.BroadcastTo(Extended(batch, {lu.size(-1)})));
  const Tensor factors = WorkingCopy(context, AdjointIf(context, reversed, lu), batch);
  const Tensor x = WorkingCopy(context, right_sides, batch);
  if (!reversed) SwapRows(context, x, swaps, false);
  Substitute(context, factors, x, kLower, !reversed);
  Substitute(context, factors, x, kUpper, reversed);
  if (reversed) SwapRows(context, x, swaps, true);
  return ToDType(context, AdjointIf(context, !left, x), lu.dtype());
}

Pair SolveWithInfo(Context& context, const Tensor& a, const Tensor& b, bool left, bool check) {
  CheckSquare(a);
  CheckSameDType(a, b);
  const bool vectors = HoldsVectors(a, b);
  MRT_CHECK(left || !vectors, "vectors can only be solved for with left=True");
  const Tensor lu = WorkingCopy(context, a);
  const auto [pivots, info] = FactoriseLu(context, lu, true);
  const Tensor x =
      LuSolve(context, lu, pivots, ToDType(context, vectors ? Unsqueeze(b, -1) : b, lu.dtype()),
              left, false);
  if (check) CheckNotSingular(context, info);
  // PyTorch stores even a batch of vectors by columns.
  const Tensor solution = vectors ? Squeeze(x, -1) : x;
  return {left && solution.rank() > 1 ? ByColumns(context, solution, a.dtype())
                                      : ToDType(context, solution, a.dtype()),
          info};
}

Triple LuUnpack(Context& context, const Tensor& lu, const Tensor& pivots, bool with_factors,
                bool with_permutation) {
  CheckMatrices(lu);
  const auto nothing = [&] { return context.Empty(lu.dtype(), {0}); };
  const int64_t rows = lu.size(-2);
  const int64_t steps = std::min(rows, lu.size(-1));
  Tensor permutation = nothing();
  if (with_permutation) {
    CheckPivots(lu, pivots);
    permutation = WorkingIdentity(context, lu.dtype(), BatchOf(lu), rows, rows);
    SwapRows(context, permutation, Contiguous(context, pivots), true);
    permutation = Contiguous(context, ToDType(context, permutation, lu.dtype()));
  }
  if (!with_factors) return {permutation, nothing(), nothing()};
  const Tensor lower = Tril(context, Narrow(lu, -1, 0, steps));
  Fill(context, MainDiagonal(lower), 1);
  return {permutation, lower, Triu(context, Narrow(lu, -2, 0, steps))};
}

// Numbers whose product is the determinant: the diagonal of U, with one sign for each swap.
Tensor DeterminantFactors(Context& context, const Tensor& a) {
  CheckSquare(a);
  const Tensor lu = WorkingCopy(context, a);
  const Tensor pivots = FactoriseLu(context, lu, true).pivots;
  const Tensor signs = context.Empty(DType::kInt8, pivots.sizes());
  for (int64_t i = 0; i < pivots.numel(); ++i) {
    signs.mutable_data<int8_t>()[i] = pivots.data<int32_t>()[i] == i % a.size(-1) + 1 ? 1 : -1;
  }
  return Mul(context, MainDiagonal(lu), signs);
}

Tensor Determinant(Context& context, const Tensor& a) {
  return ToDType(context, Prod(context, DeterminantFactors(context, a), Dims{-1}), a.dtype());
}

Pair SignAndLogDeterminant(Context& context, const Tensor& a) {
  const Tensor factors = DeterminantFactors(context, a);
  const Tensor sign = Prod(context, Sgn(context, factors), Dims{-1});
  const Tensor log = Sum(context, Log(context, Abs(context, factors)), Dims{-1});
  return {ToDType(context, sign, a.dtype()), ToDType(context, log, RealDType(a.dtype()))};
}

Tensor LogDeterminant(Context& context, const Tensor& a) {
  const auto [sign, log] = SignAndLogDeterminant(context, a);
  return Add(context, Log(context, sign), log);
}

Pair CholeskyWithInfo(Context& context, const Tensor& a, bool upper, bool check) {
  CheckSquare(a);
  const Tensor factor = WorkingCopy(context, AdjointIf(context, upper, a));
  const Tensor info = FactoriseCholesky(context, factor);
  MRT_CHECK(!check || !AnyTrue(context, info), "the matrix is not positive definite");
  return {ByColumns(context, AdjointIf(context, upper, Tril(context, factor)), a.dtype()), info};
}

Tensor CholeskySolve(Context& context, const Tensor& b, const Tensor& factor, bool upper) {
  const Dims batch = SystemBatch(factor, b);
  const Tensor x = WorkingCopy(context, b, batch);
  Substitute(context, WorkingCopy(context, AdjointIf(context, upper, factor), batch), x, kLower,
             false);
  Substitute(context, WorkingCopy(context, AdjointIf(context, !upper, factor), batch), x, kUpper,
             false);
  return ToDType(context, x, b.dtype());
}

Tensor IdentityLike(Context& context, const Tensor& a) {
  CheckSquare(a);
  return ToDType(context, WorkingIdentity(context, a.dtype(), BatchOf(a), a.size(-1), a.size(-1)),
                 a.dtype());
}

// The dimensions before `split` form the rows of a square matrix, and the others its columns.
Tensor AsSquare(Context& context, const Tensor& self, int64_t split, Dims& column_sizes) {
  column_sizes = {self.sizes().begin() + split, self.sizes().end()};
  const int64_t side = ElementCount(column_sizes);
  MRT_CHECK(ElementCount({self.sizes().begin(), self.sizes().begin() + split}) == side, self,
            " is not square when split after ", split, " dimensions");
  return Reshape(context, self, {side, side});
}

Tensor TensorInverse(Context& context, const Tensor& self, int64_t split) {
  MRT_CHECK(split > 0 && split <= self.rank(), "cannot split ", self, " after ", split,
            " dimensions");
  Dims sizes;
  const Tensor inverse = Inverse(context, AsSquare(context, self, split, sizes));
  sizes.append(self.sizes().begin(), self.sizes().begin() + split);
  return Reshape(context, inverse, sizes);
}

Tensor TensorSolve(Context& context, const Tensor& a, const Tensor& b,
                   const std::optional<Dims>& last_dims) {
  MRT_CHECK(b.rank() <= a.rank(), a, " and ", b, " do not form a linear system");
  const Dims last = WrapDistinctDims(last_dims.value_or(Dims()), a.rank());
  Dims order;
  for (int64_t dim = 0; dim < a.rank(); ++dim) {
    if (std::ranges::count(last, dim) == 0) order.push_back(dim);
  }
  Dims sizes;
  const Tensor square = AsSquare(context, Permute(a, Extended(order, last)), b.rank(), sizes);
  return Reshape(context, Solve(context, square, Reshape(context, b, {b.numel()}), true), sizes);
}

}  // namespace

Tensor Solve(Context& context, const Tensor& a, const Tensor& b, bool left) {
  return std::get<0>(SolveWithInfo(context, a, b, left, true));
}

Triple LuWithInfo(Context& context, const Tensor& a, bool pivot, bool check) {
  CheckMatrices(a);
  const Tensor lu = WorkingCopy(context, a);
  const auto [pivots, info] = FactoriseLu(context, lu, pivot);
  if (check) CheckNotSingular(context, info);
  return {ToDType(context, lu, a.dtype()), pivots, info};
}

Pair InverseWithInfo(Context& context, const Tensor& matrices, bool check) {
  return SolveWithInfo(context, matrices, IdentityLike(context, matrices), true, check);
}

Tensor Inverse(Context& context, const Tensor& matrices) {
  return std::get<0>(InverseWithInfo(context, matrices, true));
}

MRT_OPERATOR("aten::linalg_solve", Solve);
MRT_OPERATOR("aten::linalg_solve_ex", SolveWithInfo);
MRT_OPERATOR("aten::{linalg_inv,inverse}", Inverse);
MRT_OPERATOR("aten::linalg_inv_ex", InverseWithInfo);
MRT_OPERATOR("aten::linalg_tensorinv", TensorInverse);
MRT_OPERATOR("aten::linalg_tensorsolve", TensorSolve);

MRT_OPERATOR("aten::linalg_solve_triangular", SolveTriangular);
MRT_OPERATOR("aten::triangular_solve", [](Context& context, const Tensor& b, const Tensor& a,
                                          bool upper, bool transpose, bool unit_diagonal) {
  const Tensor broadcast = a.BroadcastTo(Extended(SystemBatch(a, b), {a.size(-1), a.size(-1)}));
  const Tensor x = SolveTriangular(context, transpose ? Transpose(a, -2, -1) : a, b,
                                   upper != transpose, true, unit_diagonal);
  return Pair(x, ToDType(context, WorkingCopy(context, broadcast), a.dtype()));
});

MRT_OPERATOR("aten::linalg_lu_factor_ex", LuWithInfo);
MRT_OPERATOR("aten::_lu_with_info",
             [](Context& context, const Tensor& a, bool pivot, Ignored /*check_errors*/) {
               return LuWithInfo(context, a, pivot, false);
             });
MRT_OPERATOR("aten::linalg_lu_factor", [](Context& context, const Tensor& a, bool pivot) {
  const auto [lu, pivots, info] = LuWithInfo(context, a, pivot, true);
  return Pair(lu, pivots);
});
MRT_OPERATOR("aten::linalg_lu", [](Context& context, const Tensor& a, bool pivot) {
  const auto [lu, pivots, info] = LuWithInfo(context, a, pivot, false);
  return LuUnpack(context, lu, pivots, true, pivot);
});
MRT_OPERATOR("aten::lu_unpack", LuUnpack);
MRT_OPERATOR("aten::linalg_lu_solve", LuSolve);
MRT_OPERATOR("aten::lu_solve",
             [](Context& context, const Tensor& b, const Tensor& lu, const Tensor& pivots) {
               return LuSolve(context, lu, pivots, b, true, false);
             });

MRT_OPERATOR("aten::{,linalg_}det", Determinant);
MRT_OPERATOR("aten::{,linalg_}slogdet", SignAndLogDeterminant);
MRT_OPERATOR("aten::logdet", LogDeterminant);

// What export decomposes those to. They return the factors as well, which only autograd reads.
MRT_OPERATOR("aten::_linalg_det", [](Context& context, const Tensor& a) {
  const auto [lu, pivots, info] = LuWithInfo(context, a, true, false);
  return std::tuple(Determinant(context, a), lu, pivots);
});
MRT_OPERATOR("aten::_linalg_slogdet", [](Context& context, const Tensor& a) {
  const auto [lu, pivots, info] = LuWithInfo(context, a, true, false);
  const auto [sign, log] = SignAndLogDeterminant(context, a);
  return std::tuple(sign, log, lu, pivots);
});
MRT_OPERATOR("aten::_linalg_solve_ex", [](Context& context, const Tensor& a, const Tensor& b,
                                          bool left, bool check) {
  const auto [lu, pivots, info] = LuWithInfo(context, a, true, false);
  return std::tuple(std::get<0>(SolveWithInfo(context, a, b, left, check)), lu, pivots, info);
});
MRT_OPERATOR("aten::_linalg_check_errors",
             [](Context& context, const Tensor& info, std::string_view function, Ignored) {
               MRT_CHECK(!AnyTrue(context, info), function, " cannot factorise the matrix");
             });

MRT_OPERATOR("aten::linalg_cholesky_ex", CholeskyWithInfo);
MRT_OPERATOR("aten::{,linalg_}cholesky", [](Context& context, const Tensor& a, bool upper) {
  return std::get<0>(CholeskyWithInfo(context, a, upper, true));
});
MRT_OPERATOR("aten::cholesky_solve", CholeskySolve);
MRT_OPERATOR("aten::cholesky_inverse", [](Context& context, const Tensor& factor, bool upper) {
  const Tensor identity = IdentityLike(context, factor);
  MRT_CHECK(AllTrue(context, MainDiagonal(factor)), "the matrix is singular");
  return CholeskySolve(context, identity, factor, upper);
});

MRT_TRAITS("aten::lu_unpack LU_data& LU_pivots&");

}  // namespace mrt::ops
