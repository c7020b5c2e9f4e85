#include "cc/ops/linalg/spectra.h"

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/elementwise/complex.h"
#include "cc/ops/linalg/factorisations.h"
#include "cc/ops/linalg/matrices.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/reduction/sums.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using Pair = std::tuple<Tensor, Tensor>;
using Triple = std::tuple<Tensor, Tensor, Tensor>;

enum class Vectors : uint8_t { kNone, kReduced, kFull };

// a = u * diag(values) * v^H, in working precision.
struct Svd {
  Tensor u;
  Tensor values;
  Tensor v;
};

Svd Decompose(Context& context, const Tensor& a, Vectors vectors) {
  CheckMatrices(a);
  const int64_t rows = a.size(-2);
  const int64_t columns = a.size(-1);
  if (rows < columns) {
    const Svd adjoint = Decompose(context, Adjoint(context, a), vectors);
    return {adjoint.v, adjoint.values, adjoint.u};
  }
  CheckFinite(context, a);
  const Tensor scaled_u = WorkingCopy(context, a);
  if (vectors == Vectors::kNone) return {{}, OrthogonaliseColumns(context, scaled_u, {}), {}};
  const Tensor v = WorkingIdentity(context, a.dtype(), BatchOf(a), columns, columns);
  const Tensor values = OrthogonaliseColumns(context, scaled_u, v);
  // Q normalises the columns, and supplies those that are zero or missing. R holds only their
  // signs.
  const Tensor factors = FactoriseQr(context, scaled_u);
  const Tensor u = WorkingIdentity(context, a.dtype(), BatchOf(a), rows,
                                   vectors == Vectors::kFull ? rows : columns);
  ApplyQ(context, scaled_u, factors, u, false);
  const Tensor flipped = Lt(context, Real(Unsqueeze(MainDiagonal(scaled_u), -2)), 0);
  return {u, values, Where(context, flipped, Neg(context, v), v)};
}

Triple Narrowed(Context& context, const Svd& svd, DType dtype) {
  return {ByColumns(context, svd.u, dtype), ToDType(context, svd.values, RealDType(dtype)),
          Contiguous(context, ToDType(context, svd.v, dtype))};
}

Triple LinalgSvd(Context& context, const Tensor& a, bool full, Ignored /*driver*/) {
  const auto [u, values, v] = Narrowed(
      context, Decompose(context, a, full ? Vectors::kFull : Vectors::kReduced), a.dtype());
  return {u, values, Adjoint(context, v)};
}

Triple LegacySvd(Context& context, const Tensor& a, bool reduced, bool with_vectors) {
  if (with_vectors)
    return Narrowed(context, Decompose(context, a, reduced ? Vectors::kReduced : Vectors::kFull),
                    a.dtype());
  const Tensor values = SingularValues(context, a);
  const auto zeros = [&](int64_t side) {
    return Full(context, a.dtype(), Extended(BatchOf(a), {side, side}), 0);
  };
  return {zeros(a.size(-2)), values, zeros(a.size(-1))};
}

// The whole Hermitian matrix that one triangle stands for.
Tensor Mirrored(Context& context, const Tensor& a, std::string_view triangle) {
  CheckSquare(a);
  const bool upper = triangle == "U" || triangle == "u";
  MRT_CHECK(upper || triangle == "L" || triangle == "l", "UPLO must be 'L' or 'U', not '", triangle,
            "'");
  const Tensor half = upper ? Triu(context, a, 1) : Tril(context, a, -1);
  Tensor whole = Add(context, half, Adjoint(context, half));
  Copy(context, Real(MainDiagonal(a)), MainDiagonal(whole));
  return whole;
}

Pair Eig(Context& context, const Tensor& a, bool with_vectors) {
  CheckSquare(a);
  CheckFinite(context, a);
  const DType dtype = ComplexDType(a.dtype());
  const auto [values, vectors] = Diagonalise(context, WorkingCopy(context, a), with_vectors);
  return {ToDType(context, values, dtype),
          with_vectors ? ToDType(context, vectors, dtype) : vectors};
}

// Which singular values of `a` count as more than zero.
Tensor Significant(Context& context, const Tensor& a, const Tensor& values,
                   const Tolerance& absolute, const Tolerance& relative) {
  const auto column = [&](const Operand& tolerance) {
    MRT_CHECK(!IsComplex(tolerance.dtype()), "a tolerance must be real");
    return Unsqueeze(ToTensor(context, tolerance, DType::kFloat64), -1);
  };
  const double epsilon = RealDType(a.dtype()) == DType::kFloat32 ? 0x1p-23 : 0x1p-52;
  const Tensor floor = column(absolute.value_or(0));
  const Tensor ratio = relative ? column(*relative)
                                : Mul(context, Le(context, floor, 0),
                                      column(epsilon * std::max(a.size(-2), a.size(-1))));
  return Gt(context, values, Maximum(context, floor, Mul(context, ratio, Slice(values, -1, 0, 1))));
}

// v * diag(1 / values), which times u^H is the pseudo-inverse.
Tensor ScaledV(Context& context, const Svd& svd, const Tensor& significant) {
  return Mul(context, svd.v,
             Unsqueeze(Where(context, significant, Reciprocal(context, svd.values), 0), -2));
}

Tensor PseudoInverse(Context& context, const Tensor& a, const Tolerance& absolute,
                     const Tolerance& relative, bool hermitian) {
  const Svd svd = Decompose(context, hermitian ? Mirrored(context, a, "L") : a, Vectors::kReduced);
  const Tensor scaled =
      ScaledV(context, svd, Significant(context, a, svd.values, absolute, relative));
  return ToDType(context, Matmul(context, scaled, Adjoint(context, svd.u)), a.dtype());
}

// Every driver gets the solution of least norm. The driver decides which other results are given.
std::tuple<Tensor, Tensor, Tensor, Tensor> LeastSquares(
    Context& context, const Tensor& a, const Tensor& b, std::optional<double> cutoff,
    std::optional<std::string_view> given_driver) {
  const std::string_view driver = given_driver.value_or("gelsy");
  const bool with_values = driver == "gelsd" || driver == "gelss";
  MRT_CHECK(with_values || driver == "gels" || driver == "gelsy", "there is no driver named '",
            driver, "'");
  CheckMatrices(a);
  CheckSameDType(a, b);
  const bool vectors = b.rank() == a.rank() - 1 && HoldsVectors(a, b);
  const Tensor right = ToDType(context, vectors ? Unsqueeze(b, -1) : b, WorkingDType(a.dtype()));
  MRT_CHECK(right.rank() == a.rank() && right.size(-2) == a.size(-2), a, " and ", b,
            " do not form a linear system");
  const Dims batch = BroadcastShapes(BatchOf(a), BatchOf(right));

  const Tensor left = WorkingCopy(context, a, batch);
  const Svd svd = Decompose(context, left, Vectors::kReduced);
  if (driver == "gels") cutoff = 0;
  const Tensor significant = Significant(context, a, svd.values, std::nullopt,
                                         cutoff >= 0 ? Tolerance(*cutoff) : std::nullopt);
  const Tensor x = Matmul(context, ScaledV(context, svd, significant),
                          Matmul(context, Adjoint(context, svd.u), right));

  const DType real = RealDType(a.dtype());
  Tensor residuals = context.Empty(real, {0});
  if (a.size(-2) > a.size(-1) && driver != "gelsy" && AllTrue(context, significant)) {
    const Tensor errors = Abs(context, Sub(context, Matmul(context, left, x), right));
    residuals = Sum(context, Square(context, errors), Dims{-2}, false, real);
  }
  // LAPACK leaves the solution in the first rows of the right side.
  const int64_t spare_rows = std::max<int64_t>(a.size(-2) - a.size(-1), 0);
  const Tensor padded = Pad(context, x, {0, 0, 0, spare_rows}, PadMode::kConstant);
  const Tensor solution = Narrow(ByColumns(context, padded, a.dtype()), -2, 0, a.size(-1));
  return {
      vectors ? Squeeze(solution, -1) : solution, residuals,
      driver == "gels" ? context.Empty(DType::kInt64, {0}) : Sum(context, significant, Dims{-1}),
      with_values ? ToDType(context, svd.values, real) : context.Empty(real, {0})};
}

}  // namespace

Pair Eigh(Context& context, const Tensor& a, std::string_view triangle, bool with_vectors) {
  const Tensor whole = WorkingCopy(context, Mirrored(context, a, triangle));
  CheckFinite(context, whole);
  const auto [values, vectors] = DiagonaliseHermitian(context, whole, with_vectors);
  return {ToDType(context, values, RealDType(a.dtype())),
          with_vectors ? ToDType(context, vectors, a.dtype()) : context.Empty(a.dtype(), {0})};
}

Tensor Rank(Context& context, const Tensor& a, const Tolerance& absolute, const Tolerance& relative,
            bool hermitian) {
  const Tensor values =
      Decompose(context, hermitian ? Mirrored(context, a, "L") : a, Vectors::kNone).values;
  return Sum(context, Significant(context, a, values, absolute, relative), Dims{-1});
}

Tensor SingularValues(Context& context, const Tensor& matrices) {
  return ToDType(context, Decompose(context, matrices, Vectors::kNone).values,
                 RealDType(matrices.dtype()));
}

MRT_OPERATOR("aten::linalg_svd", LinalgSvd);
MRT_OPERATOR("aten::_linalg_svd",
             [](Context& context, const Tensor& a, bool full, bool with_vectors, Ignored) {
               if (with_vectors) return LinalgSvd(context, a, full, {});
               const Tensor nothing = context.Empty(a.dtype(), {0});
               return Triple(nothing, SingularValues(context, a), nothing);
             });
MRT_OPERATOR("aten::svd", LegacySvd);
MRT_OPERATOR("aten::linalg_svdvals", [](Context& context, const Tensor& a, Ignored /*driver*/) {
  return SingularValues(context, a);
});

MRT_OPERATOR("aten::_linalg_eigh", Eigh);
MRT_OPERATOR("aten::linalg_eigh", [](Context& context, const Tensor& a, std::string_view triangle) {
  return Eigh(context, a, triangle, true);
});
MRT_OPERATOR("aten::linalg_eigvalsh",
             [](Context& context, const Tensor& a, std::string_view triangle) {
               return std::get<0>(Eigh(context, a, triangle, false));
             });
MRT_OPERATOR("aten::linalg_eig",
             [](Context& context, const Tensor& a) { return Eig(context, a, true); });
MRT_OPERATOR("aten::{,_}linalg_eigvals",
             [](Context& context, const Tensor& a) { return std::get<0>(Eig(context, a, false)); });

MRT_OPERATOR("aten::linalg_matrix_rank.atol_rtol_{float,tensor}", Rank);
MRT_OPERATOR("aten::linalg_matrix_rank{,.tol_tensor}",
             [](Context& context, const Tensor& a, const Operand& absolute, bool hermitian) {
               return Rank(context, a, absolute, 0, hermitian);
             });
MRT_OPERATOR("aten::linalg_pinv.atol_rtol_{float,tensor}", PseudoInverse);
MRT_OPERATOR("aten::linalg_pinv{,.rcond_tensor}",
             [](Context& context, const Tensor& a, const Operand& relative, bool hermitian) {
               return PseudoInverse(context, a, std::nullopt, relative, hermitian);
             });
MRT_OPERATOR("aten::pinverse", [](Context& context, const Tensor& a, const Operand& relative) {
  return PseudoInverse(context, a, std::nullopt, relative, false);
});
MRT_OPERATOR("aten::linalg_lstsq", LeastSquares);

}  // namespace mrt::ops
