// Tensors as batches of matrices. Each has at least two dimensions.
#pragma once

#include "cc/core/tensor.h"

namespace mrt::ops {

inline Dims BatchSizes(const Tensor& matrices) {
  return {matrices.sizes().begin(), matrices.sizes().end() - 2};
}

inline Dims MatrixSizes(Dims batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

// The elements from the first matrix to number `matrix`, counting the batch in row-major order.
inline int64_t MatrixOffset(const Tensor& matrices, int64_t matrix) {
  int64_t offset = 0;
  for (int64_t dim = matrices.rank() - 3; dim >= 0; matrix /= matrices.sizes()[dim--]) {
    offset += matrix % matrices.sizes()[dim] * matrices.strides()[dim];
  }
  return offset;
}

}  // namespace mrt::ops
