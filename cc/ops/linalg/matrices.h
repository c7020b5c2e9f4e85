// Tensors as batches of matrices in their last two dimensions.
//
// Factorisations work in place on "working" tensors: dense, with each matrix stored by columns, and
// of float64 or complex128. Each is then compiled twice at most, and float32 gains accuracy.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

// Matrices are of float32, float64 or their complex dtypes.
void CheckMatrices(const Tensor& tensor);
void CheckSquare(const Tensor& tensor);
void CheckSameDType(const Tensor& a, const Tensor& b);
void CheckFinite(Context& context, const Tensor& tensor);

Dims BatchOf(const Tensor& matrices);
Dims Extended(Dims batch, const Dims& last);

constexpr DType WorkingDType(DType dtype) {
  return IsComplex(dtype) ? DType::kComplex128 : DType::kFloat64;
}

Tensor EmptyWorking(Context& context, DType dtype, const Dims& batch, int64_t rows,
                    int64_t columns);
Tensor WorkingIdentity(Context& context, DType dtype, const Dims& batch, int64_t rows,
                       int64_t columns);
Tensor WorkingCopy(Context& context, const Tensor& matrices);
Tensor WorkingCopy(Context& context, const Tensor& matrices, const Dims& batch);  // Broadcasts.

// With each matrix stored by columns, as PyTorch gets its results from LAPACK.
Tensor ByColumns(Context& context, const Tensor& matrices, DType dtype);

// The conjugate transpose, which is a view of a real tensor.
Tensor Adjoint(Context& context, const Tensor& matrices);
Tensor MainDiagonal(const Tensor& matrices);  // A view.

// Whether the right-hand side of a system counts as vectors rather than as matrices.
bool HoldsVectors(const Tensor& matrices, const Tensor& right_side);

}  // namespace mrt::ops
