// Matrix products, for other operators to build on. Operands may have any strides; results are
// row-major.
#pragma once

#include <optional>

#include "cc/ops/context.h"
#include "cc/ops/facts.h"

namespace mrt::ops {

// As torch.matmul: vectors count as one row or column, and leading dimensions are broadcast.
Tensor Matmul(Context& context, const Tensor& a, const Tensor& b);

// input @ weight.T + bias. A Layer is quicker for a float32 weight that is used again.
Tensor Linear(Context& context, const Tensor& input, const Tensor& weight,
              const std::optional<Tensor>& bias = std::nullopt);

// The dtype that products of `dtype` are summed in: float32, float64, int64 or complex128.
DType ProductDType(DType dtype);

// Of Matmul's result.
Facts ProductFacts(const Facts& a, const Facts& b);

}  // namespace mrt::ops
