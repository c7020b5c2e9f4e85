// Eigenvalues and eigenvectors. Eigen's solvers bound their iterations, and allocate for
// themselves.
#include <Eigen/Eigenvalues>

#include "cc/ops/linalg/eigen_maps.h"
#include "cc/ops/linalg/factorisations.h"

namespace mrt::ops {
namespace {

void CheckRoomForSolver(Context& context, const Tensor& matrices) {
  constexpr int64_t kCopies = 6;
  if (matrices.numel() == 0) return;
  context.allocator().CheckAffordable(kCopies * matrices.size(-1) * matrices.size(-1) *
                                      matrices.element_size());
}

void CheckConverged(Eigen::ComputationInfo info) {
  MRT_CHECK(info == Eigen::Success, "the eigenvalues did not converge");
}

}  // namespace

Tensor DiagonaliseHermitian(Context& context, const Tensor& matrices, bool with_vectors) {
  CheckRoomForSolver(context, matrices);
  Tensor values = context.Empty(DType::kFloat64, Extended(BatchOf(matrices), {matrices.size(-1)}));
  ForEachMatrix(context, matrices, [&]<typename T>(MatrixMap<T> a, int64_t index) {
    context.CheckInterrupt();
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixX<T>> solver(
        a, with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
    CheckConverged(solver.info());
    VectorAt<double>(values, index) = solver.eigenvalues();
    if (with_vectors) a = solver.eigenvectors();
  });
  return values;
}

Tensor Diagonalise(Context& context, const Tensor& matrices, const Tensor& vectors) {
  MRT_REQUIRE(!IsComplex(matrices.dtype()), kUnsupported, "not implemented for complex tensors");
  CheckRoomForSolver(context, matrices);
  Tensor values =
      context.Empty(DType::kComplex128, Extended(BatchOf(matrices), {matrices.size(-1)}));
  ForEachMatrix(context, matrices, [&]<typename T>(const MatrixMap<T>& a, int64_t index) {
    if constexpr (std::same_as<T, double>) {
      context.CheckInterrupt();
      const Eigen::EigenSolver<Eigen::MatrixXd> solver(a, vectors.defined());
      CheckConverged(solver.info());
      VectorAt<Complex128>(values, index) = solver.eigenvalues();
      if (vectors.defined()) MatrixAt<Complex128>(vectors, index) = solver.eigenvectors();
    }
  });
  return values;
}

}  // namespace mrt::ops
