#include "cc/ops/linalg/matrices.h"

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/elementwise/complex.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {

void CheckMatrices(const Tensor& tensor) {
  MRT_CHECK(tensor.rank() >= 2, "expected a matrix or a batch of them, but got ", tensor);
  const DType real = RealDType(tensor.dtype());
  MRT_REQUIRE(real == DType::kFloat32 || real == DType::kFloat64, kUnsupported,
              "not implemented for ", tensor.dtype(), " tensors");
}

void CheckSquare(const Tensor& tensor) {
  CheckMatrices(tensor);
  MRT_CHECK(tensor.size(-2) == tensor.size(-1), "expected square matrices, but got ", tensor);
}

void CheckSameDType(const Tensor& a, const Tensor& b) {
  MRT_CHECK(a.dtype() == b.dtype(), a, " and ", b, " must have the same dtype");
}

void CheckFinite(Context& context, const Tensor& tensor) {
  MRT_CHECK(AllTrue(context, Lt(context, Abs(context, tensor), kInfinity)),
            "a matrix that holds NaN or an infinity cannot be decomposed");
}

Dims BatchOf(const Tensor& matrices) {
  return {matrices.sizes().begin(), matrices.sizes().end() - 2};
}

Dims Extended(Dims batch, const Dims& last) {
  batch.append(last.begin(), last.end());
  return batch;
}

Tensor EmptyWorking(Context& context, DType dtype, const Dims& batch, int64_t rows,
                    int64_t columns) {
  return Transpose(context.Empty(WorkingDType(dtype), Extended(batch, {columns, rows})), -2, -1);
}

Tensor WorkingIdentity(Context& context, DType dtype, const Dims& batch, int64_t rows,
                       int64_t columns) {
  Tensor identity = EmptyWorking(context, dtype, batch, rows, columns);
  Fill(context, identity, 0);
  Fill(context, MainDiagonal(identity), 1);
  return identity;
}

Tensor WorkingCopy(Context& context, const Tensor& matrices) {
  return WorkingCopy(context, matrices, BatchOf(matrices));
}

Tensor WorkingCopy(Context& context, const Tensor& matrices, const Dims& batch) {
  Tensor copy =
      EmptyWorking(context, matrices.dtype(), batch, matrices.size(-2), matrices.size(-1));
  Copy(context, matrices, copy);
  return copy;
}

Tensor ByColumns(Context& context, const Tensor& matrices, DType dtype) {
  const Tensor columns = Contiguous(context, ToDType(context, Transpose(matrices, -2, -1), dtype));
  return Transpose(columns, -2, -1);
}

Tensor Adjoint(Context& context, const Tensor& matrices) {
  return Conj(context, Transpose(matrices, -2, -1));
}

Tensor MainDiagonal(const Tensor& matrices) { return Diagonal(matrices, 0, -2, -1); }

bool HoldsVectors(const Tensor& matrices, const Tensor& right_side) {
  return right_side.rank() == 1 ||
         right_side.sizes() == Extended(BatchOf(matrices), {matrices.size(-2)});
}

MRT_OPERATOR("aten::{adjoint,mH,mH.a}", [](Context& context, const Tensor& self) {
  MRT_CHECK(self.rank() != 1, "a vector has no conjugate transpose");
  return self.rank() == 0 ? Conj(context, self) : Adjoint(context, self);
});
MRT_OPERATOR("aten::matrix_H{,.a}", [](Context& context, const Tensor& self) {
  MRT_CHECK(self.rank() == 0 || self.rank() == 2, "H needs a matrix, not ", self, "; use mH");
  return self.rank() == 0 ? Conj(context, self) : Adjoint(context, self);
});

}  // namespace mrt::ops
