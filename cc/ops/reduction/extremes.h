// Largest and smallest elements, and their bool kin. NaN wins. No dimensions means all.
#pragma once

#include <optional>

#include "cc/ops/context.h"

namespace mrt::ops {

Tensor Amax(Context& context, const Tensor& self, const Dims& dims = {}, bool keepdim = false);
Tensor Amin(Context& context, const Tensor& self, const Dims& dims = {}, bool keepdim = false);

// The first of equal extremes. Without a dimension, the index is into the flattened tensor.
Tensor Argmax(Context& context, const Tensor& self, std::optional<int64_t> dim = {},
              bool keepdim = false);
Tensor Argmin(Context& context, const Tensor& self, std::optional<int64_t> dim = {},
              bool keepdim = false);

bool AllTrue(Context& context, const Tensor& self);
bool AnyTrue(Context& context, const Tensor& self);

}  // namespace mrt::ops
