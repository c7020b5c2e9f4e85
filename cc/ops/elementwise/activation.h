// Activation functions. Sigmoid and Tanh are in transcendental.h.
#pragma once

#include <string_view>

#include "cc/core/scalar.h"
#include "cc/ops/context.h"

namespace mrt::ops {

Tensor Relu(Context& context, const Tensor& self);
Tensor Hardtanh(Context& context, const Tensor& self, const Scalar& min, const Scalar& max);
Tensor Hardsigmoid(Context& context, const Tensor& self);
Tensor Hardswish(Context& context, const Tensor& self);
Tensor LeakyRelu(Context& context, const Tensor& self, const Scalar& slope);
Tensor Elu(Context& context, const Tensor& self, const Scalar& alpha, const Scalar& scale = 1,
           const Scalar& input_scale = 1);
Tensor Silu(Context& context, const Tensor& self);
Tensor Mish(Context& context, const Tensor& self);
Tensor Gelu(Context& context, const Tensor& self, std::string_view approximate = "none");
Tensor LogSigmoid(Context& context, const Tensor& self);

}  // namespace mrt::ops
