// The last step of a layer: activation(result + residual).
#pragma once

#include <optional>
#include <string_view>

#include "cc/core/value.h"
#include "cc/kernels/elementwise.h"
#include "cc/ops/context.h"

namespace mrt::ops {

// The names are none, clamp (to [a, b]), leaky_relu (slope a), hardswish, hardsigmoid, silu,
// sigmoid, tanh, gelu, gelu_tanh, mish and elu (alpha a).
kernels::Activation ActivationNamed(std::string_view name, double a, double b);

// A convolution may also end with prelu. `a` then has a slope for each channel, and must outlive
// the result.
kernels::Activation ActivationNamed(std::string_view name, const Value& a, double b,
                                    int64_t channels);

struct Epilogue {
  // Whether a kernel can do it, for a float32 result of this shape.
  bool IsFusable(const Dims& sizes) const {
    return !residual || (residual->dtype() == DType::kFloat32 && residual->sizes() == sizes);
  }

  // As separate operators, with their broadcasting and promotion.
  Tensor ApplyTo(Context& context, const Tensor& result) const;

  std::optional<Tensor> residual;
  kernels::Activation activation;
};

}  // namespace mrt::ops
