// Matrix products, for other operators to build on. Operands may have any strides; results are
// row-major.
#pragma once

#include <optional>

#include "cc/ops/context.h"

namespace mrt::ops {

// As torch.matmul: vectors count as one row or column, and leading dimensions are broadcast.
Tensor Matmul(Context& context, const Tensor& a, const Tensor& b);

// input @ weight.T + bias
Tensor Linear(Context& context, const Tensor& input, const Tensor& weight,
              const std::optional<Tensor>& bias = std::nullopt);

}  // namespace mrt::ops
