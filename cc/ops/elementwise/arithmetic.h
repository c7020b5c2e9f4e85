// Arithmetic with PyTorch's broadcasting and promotion. Every result is a new tensor.
#pragma once

#include "cc/ops/engine/operand.h"

namespace mrt::ops {

// self + alpha * other, and self - alpha * other.
Tensor Add(Context& context, const Operand& self, const Operand& other, const Scalar& alpha = 1);
Tensor Sub(Context& context, const Operand& self, const Operand& other, const Scalar& alpha = 1);

Tensor Mul(Context& context, const Operand& self, const Operand& other);
Tensor Div(Context& context, const Operand& self, const Operand& other);  // Python's /.
Tensor Pow(Context& context, const Operand& self, const Operand& exponent);
Tensor Lerp(Context& context, const Tensor& self, const Tensor& end, const Operand& weight);

Tensor Neg(Context& context, const Tensor& self);
Tensor Abs(Context& context, const Tensor& self);
Tensor Sgn(Context& context, const Tensor& self);  // self / |self|, or 0.
Tensor Square(Context& context, const Tensor& self);
Tensor Reciprocal(Context& context, const Tensor& self);

}  // namespace mrt::ops
