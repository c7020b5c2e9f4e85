#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

// (a * b).sum(dims, keepdim=True), as one batched matrix product. The operands have the same rank,
// and `dims` are distinct and not negative.
Tensor Contract(Context& context, Tensor a, Tensor b, const Dims& dims);

}  // namespace mrt::ops
