#pragma once

#include <span>

#include "cc/ops/operator.h"

namespace mrt {

// The multiplications and additions that a product, a convolution or an attention stands for,
// whichever algorithm has run. Zero for other operators, whose time goes into moving memory.
double ArithmeticCost(const Operator& op, Arguments arguments, std::span<const Value> results);

}  // namespace mrt
