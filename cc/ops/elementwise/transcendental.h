// Roots, exponentials and logarithms. Integers and bools give float32.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

Tensor Sqrt(Context& context, const Tensor& self);
Tensor Rsqrt(Context& context, const Tensor& self);
Tensor Exp(Context& context, const Tensor& self);
Tensor Log(Context& context, const Tensor& self);
Tensor Log1p(Context& context, const Tensor& self);
Tensor Sigmoid(Context& context, const Tensor& self);
Tensor Tanh(Context& context, const Tensor& self);

}  // namespace mrt::ops
