// Picking elements by index, for other operators to build on. Each function is the PyTorch operator
// of the same name, and checks every index.
#pragma once

#include "cc/core/scalar.h"
#include "cc/ops/context.h"

namespace mrt::ops {

Tensor IndexSelect(Context& context, const Tensor& self, int64_t dim, const Tensor& index);
Tensor Gather(Context& context, const Tensor& self, int64_t dim, const Tensor& index);
Tensor Take(Context& context, const Tensor& self, const Tensor& index);
Tensor Nonzero(Context& context, const Tensor& self);
Tensor RepeatInterleave(Context& context, const Tensor& self, int64_t repeats, int64_t dim);

// An int32 or int64 tensor as row-major int64. It may be the tensor itself.
Tensor AsIndices(Context& context, const Tensor& index);

}  // namespace mrt::ops
