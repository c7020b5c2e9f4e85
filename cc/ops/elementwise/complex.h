// Taking complex tensors apart. A real tensor comes back itself.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

Tensor Real(const Tensor& self);  // A view.

// A new tensor, where PyTorch would set a flag on a view.
Tensor Conj(Context& context, const Tensor& self);

}  // namespace mrt::ops
