// Triangular factors. Eigen's own classes hide the pivots and the place of a failure, which PyTorch
// returns, and cannot be interrupted.
#include "cc/ops/copy/copy.h"
#include "cc/ops/linalg/eigen_maps.h"
#include "cc/ops/linalg/factorisations.h"

namespace mrt::ops {
namespace {

// LAPACK's measure, so that the same rows are swapped.
template <typename T>
int64_t PivotRow(const MatrixMap<T>& a, int64_t k) {
  const auto size = [&](int64_t row) {
    return std::abs(std::real(a(row, k))) + std::abs(std::imag(a(row, k)));
  };
  int64_t best = k;
  for (int64_t row = k + 1; row < a.rows(); ++row) {
    if (size(row) > size(best)) best = row;
  }
  return best;
}

}  // namespace

Pivoting FactoriseLu(Context& context, const Tensor& matrices, bool pivot) {
  const int64_t steps = std::min(matrices.size(-2), matrices.size(-1));
  MRT_REQUIRE(matrices.size(-2) <= INT32_MAX, kLimitExceeded, matrices,
              " has too many rows for int32 pivots");
  const Pivoting result = {context.Empty(DType::kInt32, Extended(BatchOf(matrices), {steps})),
                           Full(context, DType::kInt32, BatchOf(matrices), 0)};
  ForEachMatrix(context, matrices, [&](Pacer& pacer, auto a, int64_t index) {
    int32_t& info = result.info.mutable_data<int32_t>()[index];
    for (int64_t k = 0; k < steps; ++k) {
      pacer.Count(a.rows() + a.cols());
      const int64_t row = pivot ? PivotRow(a, k) : k;
      VectorAt<int32_t>(result.pivots, index)[k] = row + 1;
      if (row != k) a.row(k).swap(a.row(row));
      if (a(k, k) == 0.0) {
        if (info == 0) info = k + 1;
        continue;
      }
      auto multipliers = a.col(k).tail(a.rows() - k - 1);
      multipliers /= a(k, k);
      for (int64_t j = k + 1; j < a.cols(); ++j) {
        pacer.Count(a.rows());
        a.col(j).tail(multipliers.size()) -= a(k, j) * multipliers;
      }
    }
  });
  return result;
}

void SwapRows(Context& context, const Tensor& matrices, const Tensor& pivots, bool undo) {
  ForEachMatrix(context, matrices, [&](Pacer& pacer, auto a, int64_t index) {
    const int64_t count = pivots.size(-1);
    for (int64_t step = 0; step < count; ++step) {
      const int64_t k = undo ? count - 1 - step : step;
      const int64_t pivot = pivots.data<int32_t>()[index * count + k];
      MRT_CHECK(pivot >= 1 && pivot <= a.rows(), "the pivot ", pivot, " is not from 1 to ",
                a.rows());
      pacer.Count(a.cols());
      if (pivot - 1 != k) a.row(k).swap(a.row(pivot - 1));
    }
  });
}

Tensor FactoriseCholesky(Context& context, const Tensor& matrices) {
  Tensor info = Full(context, DType::kInt32, BatchOf(matrices), 0);
  ForEachMatrix(context, matrices, [&](Pacer& pacer, auto a, int64_t index) {
    for (int64_t k = 0; k < a.cols(); ++k) {
      auto column = a.col(k).tail(a.rows() - k);
      for (int64_t j = 0; j < k; ++j) {
        pacer.Count(column.size());
        column -= Eigen::numext::conj(a(k, j)) * a.col(j).tail(column.size());
      }
      const double square = std::real(a(k, k));
      if (!(square > 0)) {
        info.mutable_data<int32_t>()[index] = k + 1;
        return;
      }
      column /= std::sqrt(square);
      a(k, k) = std::sqrt(square);
    }
  });
  return info;
}

void Substitute(Context& context, const Tensor& triangles, const Tensor& right_sides,
                Triangle triangle, bool unit_diagonal) {
  ForEachMatrix(context, right_sides, [&]<typename T>(Pacer& pacer, MatrixMap<T> b, int64_t index) {
    const MatrixMap<T> a = MatrixAt<T>(triangles, index);
    const bool upper = triangle == Triangle::kUpper;
    for (int64_t step = 0; step < a.rows(); ++step) {
      const int64_t k = upper ? a.rows() - 1 - step : step;
      const int64_t first = upper ? 0 : k + 1;
      const int64_t count = a.rows() - 1 - step;
      for (int64_t j = 0; j < b.cols(); ++j) {
        pacer.Count(count + 1);
        if (!unit_diagonal) b(k, j) /= a(k, k);
        b.col(j).segment(first, count) -= b(k, j) * a.col(k).segment(first, count);
      }
    }
  });
}

}  // namespace mrt::ops
