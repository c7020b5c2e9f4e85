// Logic on the truth of elements of any dtype. Results are bool tensors.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

Tensor LogicalNot(Context& context, const Tensor& self);
Tensor LogicalAnd(Context& context, const Tensor& self, const Tensor& other);
Tensor LogicalOr(Context& context, const Tensor& self, const Tensor& other);

}  // namespace mrt::ops
