// Comparisons, which give bool tensors, and the operators that choose between elements.
#pragma once

#include "cc/ops/engine/operand.h"

namespace mrt::ops {

Tensor Eq(Context& context, const Operand& self, const Operand& other);
Tensor Ne(Context& context, const Operand& self, const Operand& other);
Tensor Lt(Context& context, const Operand& self, const Operand& other);
Tensor Le(Context& context, const Operand& self, const Operand& other);
Tensor Gt(Context& context, const Operand& self, const Operand& other);
Tensor Ge(Context& context, const Operand& self, const Operand& other);

Tensor IsClose(Context& context, const Tensor& self, const Tensor& other, double relative,
               double absolute, bool equal_nan);

Tensor Where(Context& context, const Tensor& condition, const Operand& self, const Operand& other);

// NaN wins.
Tensor Maximum(Context& context, const Operand& self, const Operand& other);
Tensor Minimum(Context& context, const Operand& self, const Operand& other);
Tensor Clamp(Context& context, const Tensor& self, const std::optional<Scalar>& min,
             const std::optional<Scalar>& max);

}  // namespace mrt::ops
