// Linear systems.
#pragma once

#include <tuple>

#include "cc/ops/context.h"

namespace mrt::ops {

Tensor Inverse(Context& context, const Tensor& matrices);

// Also returns where elimination met a zero pivot. Unless that is checked, a singular matrix gives
// infinities or NaN.
std::tuple<Tensor, Tensor> InverseWithInfo(Context& context, const Tensor& matrices, bool check);

}  // namespace mrt::ops
