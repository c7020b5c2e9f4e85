// Working tensors as Eigen's matrices. Slow to compile: only the factorisations include it.
#pragma once

#include <Eigen/Core>

#include "cc/core/complex.h"
#include "cc/ops/linalg/matrices.h"

namespace mrt::ops {

template <typename T>
using MatrixMap = Eigen::Map<Eigen::MatrixX<T>>;

template <typename T>
MatrixMap<T> MatrixAt(const Tensor& working, int64_t index) {
  const int64_t rows = working.size(-2);
  const int64_t columns = working.size(-1);
  return MatrixMap<T>(working.mutable_data<T>() + index * rows * columns, rows, columns);
}

// Of a row-major batch of vectors.
template <typename T>
Eigen::Map<Eigen::VectorX<T>> VectorAt(const Tensor& vectors, int64_t index) {
  const int64_t length = vectors.size(-1);
  return Eigen::Map<Eigen::VectorX<T>>(vectors.mutable_data<T>() + index * length, length);
}

// Calls visit(matrix, index) for each matrix of a working tensor, unless they are empty.
template <typename Visitor>
void ForEachMatrix(Context& context, const Tensor& working, const Visitor& visit) {
  if (working.numel() == 0) return;
  const int64_t size = working.size(-2) * working.size(-1);
  DispatchDType<double, Complex128>(working.dtype(), [&]<typename T>() {
    context.threads().ParallelRanges(working.numel() / size, 1 + 1024 / size,
                                     [&](int64_t begin, int64_t end) {
                                       for (int64_t index = begin; index < end; ++index)
                                         visit(MatrixAt<T>(working, index), index);
                                     });
  });
}

}  // namespace mrt::ops
