// Working tensors as Eigen's matrices. Slow to compile: only the factorisations include it.
#pragma once

#include <Eigen/Core>

#include "cc/core/complex.h"
#include "cc/ops/engine/pacer.h"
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

// Empty for an undefined tensor.
template <typename T>
MatrixMap<T> MatrixIfDefined(const Tensor& working, int64_t index) {
  return working.defined() ? MatrixAt<T>(working, index) : MatrixMap<T>(nullptr, 0, 0);
}

// Of a row-major batch of vectors.
template <typename T>
Eigen::Map<Eigen::VectorX<T>> VectorAt(const Tensor& vectors, int64_t index) {
  const int64_t length = vectors.size(-1);
  return Eigen::Map<Eigen::VectorX<T>>(vectors.mutable_data<T>() + index * length, length);
}

// Calls visit(pacer, matrix, index) for each matrix of a working tensor, unless they are empty.
template <typename T, typename Visitor>
void ForEachMatrixOf(Context& context, const Tensor& working, const Visitor& visit) {
  if (working.numel() == 0) return;
  const int64_t size = working.size(-2) * working.size(-1);
  const auto visit_range = [&](int64_t begin, int64_t end) {
    Pacer pacer(context);
    for (int64_t index = begin; index < end; ++index) {
      pacer.Count(size);
      visit(pacer, MatrixAt<T>(working, index), index);
    }
  };
  context.threads().ParallelRanges(working.numel() / size, 1 + 1024 / size, visit_range);
}

template <typename Visitor>
void ForEachMatrix(Context& context, const Tensor& working, const Visitor& visit) {
  DispatchDType<double, Complex128>(
      working.dtype(), [&]<typename T>() { ForEachMatrixOf<T>(context, working, visit); });
}

}  // namespace mrt::ops
