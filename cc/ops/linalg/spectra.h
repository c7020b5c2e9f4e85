// Singular values and eigenvalues. Vectors are defined only up to their sign or phase, which may
// differ from PyTorch's, as PyTorch's does between its own back ends.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

// In descending order.
Tensor SingularValues(Context& context, const Tensor& matrices);

}  // namespace mrt::ops
