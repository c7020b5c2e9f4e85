// Factors by reflections and rotations.
#include <Eigen/Householder>
#include <Eigen/Jacobi>

#include "cc/ops/copy/copy.h"
#include "cc/ops/linalg/eigen_maps.h"
#include "cc/ops/linalg/factorisations.h"

namespace mrt::ops {
namespace {

// Multiplies the columns of `target` from `first` on by I - factor * v * v^H. The vector v is 1 at
// row k, and below that is column k of `reflectors`.
template <typename T>
void Reflect(Pacer& pacer, const MatrixMap<T>& reflectors, int64_t k, T factor,
             MatrixMap<T>& target, int64_t first) {
  const auto tail = reflectors.col(k).tail(reflectors.rows() - k - 1);
  for (int64_t j = first; j < target.cols(); ++j) {
    pacer.Count(target.rows());
    const T amount = factor * (target(k, j) + tail.dot(target.col(j).tail(tail.size())));
    target(k, j) -= amount;
    target.col(j).tail(tail.size()) -= amount * tail;
  }
}

// Turns each pair of columns until they are orthogonal, and returns whether any pair was not.
template <typename T>
bool Sweep(Pacer& pacer, MatrixMap<T>& a, MatrixMap<T>& rotations) {
  const double tolerance = std::sqrt(a.rows()) * std::numeric_limits<double>::epsilon();
  bool turned = false;
  for (int64_t p = 0; p < a.cols(); ++p) {
    for (int64_t q = p + 1; q < a.cols(); ++q) {
      pacer.Count(a.rows());
      const double first = a.col(p).squaredNorm();
      const double second = a.col(q).squaredNorm();
      const T overlap = a.col(p).dot(a.col(q));
      // A column of rounding errors would never come to rest.
      if (std::min(first, second) < 1e-100 ||
          std::abs(overlap) <= tolerance * std::sqrt(first * second))
        continue;
      Eigen::JacobiRotation<T> rotation;
      rotation.makeJacobi(first, overlap, second);
      a.applyOnTheRight(p, q, rotation);
      if (rotations.size() > 0) rotations.applyOnTheRight(p, q, rotation);
      turned = true;
    }
  }
  return turned;
}

}  // namespace

Tensor FactoriseQr(Context& context, const Tensor& matrices) {
  const int64_t steps = std::min(matrices.size(-2), matrices.size(-1));
  Tensor factors = context.Empty(matrices.dtype(), Extended(BatchOf(matrices), {steps}));
  ForEachMatrix(context, matrices, [&]<typename T>(Pacer& pacer, MatrixMap<T> a, int64_t index) {
    for (int64_t k = 0; k < steps; ++k) {
      T factor;
      double diagonal;
      a.col(k).tail(a.rows() - k).makeHouseholderInPlace(factor, diagonal);
      a(k, k) = diagonal;
      Reflect(pacer, a, k, factor, a, k + 1);
      VectorAt<T>(factors, index)[k] = Eigen::numext::conj(factor);
    }
  });
  return factors;
}

void ApplyQ(Context& context, const Tensor& reflectors, const Tensor& factors,
            const Tensor& matrices, bool adjoint) {
  const int64_t count = factors.size(-1);
  ForEachMatrix(context, matrices,
                [&]<typename T>(Pacer& pacer, MatrixMap<T> target, int64_t index) {
                  for (int64_t step = 0; step < count; ++step) {
                    const int64_t k = adjoint ? step : count - 1 - step;
                    const T factor = VectorAt<T>(factors, index)[k];
                    Reflect(pacer, MatrixAt<T>(reflectors, index), k,
                            adjoint ? Eigen::numext::conj(factor) : factor, target, 0);
                  }
                });
}

// Hestenes' one-sided Jacobi method. It is as accurate as Eigen's two-sided one, and several times
// faster, since it only touches columns.
Tensor OrthogonaliseColumns(Context& context, const Tensor& matrices, const Tensor& rotations) {
  constexpr int kMostSweeps = 100;
  Tensor lengths =
      Full(context, DType::kFloat64, Extended(BatchOf(matrices), {matrices.size(-1)}), 0);
  ForEachMatrix(context, matrices, [&]<typename T>(Pacer& pacer, MatrixMap<T> a, int64_t index) {
    const double scale = a.cwiseAbs().maxCoeff();  // Keeps the squares in range.
    if (scale == 0) return;
    a /= scale;
    MatrixMap<T> turns = MatrixIfDefined<T>(rotations, index);
    for (int sweep = 0; Sweep(pacer, a, turns); ++sweep) {
      MRT_CHECK(sweep < kMostSweeps, "the singular value decomposition did not converge");
    }
    auto length = VectorAt<double>(lengths, index);
    for (int64_t k = 0; k < a.cols(); ++k) length[k] = scale * a.col(k).norm();
    for (int64_t k = 0; k < a.cols(); ++k) {
      const int64_t longest =
          std::max_element(length.data() + k, length.data() + a.cols()) - length.data();
      pacer.Count(a.rows());
      if (longest == k) continue;
      std::swap(length[k], length[longest]);
      a.col(k).swap(a.col(longest));
      if (turns.size() > 0) turns.col(k).swap(turns.col(longest));
    }
  });
  return lengths;
}

}  // namespace mrt::ops
