// Linear systems.
#pragma once

#include <tuple>

#include "cc/ops/context.h"

namespace mrt::ops {

// Of a * x = b if `left`, or else of x * a = b.
Tensor Solve(Context& context, const Tensor& a, const Tensor& b, bool left);

// The factors in one matrix, the pivots, and where elimination met a zero pivot.
std::tuple<Tensor, Tensor, Tensor> LuWithInfo(Context& context, const Tensor& a, bool pivot,
                                              bool check);

Tensor Inverse(Context& context, const Tensor& matrices);

// Also returns where elimination met a zero pivot. Unless that is checked, a singular matrix gives
// infinities or NaN.
std::tuple<Tensor, Tensor> InverseWithInfo(Context& context, const Tensor& matrices, bool check);

}  // namespace mrt::ops
