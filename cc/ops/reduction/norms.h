// Vector norms and variances. No dimensions means all.
#pragma once

#include <optional>

#include "cc/ops/context.h"

namespace mrt::ops {

// The order may be 0, negative or infinite.
Tensor Norm(Context& context, const Tensor& self, double order = 2,
            const std::optional<Dims>& dims = {}, bool keepdim = false,
            std::optional<DType> dtype = {});

// The norm of each slice along `dim`, or with -1 that of the whole tensor.
Tensor NormExceptDim(Context& context, const Tensor& self, double order, int64_t dim);

// Divides by the number of elements less `correction`.
Tensor Var(Context& context, const Tensor& self, const std::optional<Dims>& dims = {},
           double correction = 1, bool keepdim = false);

}  // namespace mrt::ops
