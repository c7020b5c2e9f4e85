// Transposed convolutions of float32.
#pragma once

#include "cc/ops/convolution/destination.h"

namespace mrt::ops {

Ref<Layer> PackTransposed(Context& context, const Filter& filter, const Tensor& weight,
                          const std::optional<Tensor>& bias);

// As RunConvolution.
Tensor RunTransposed(Context& context, const Layer& layer, const Tensor& image,
                     const Epilogue& epilogue = {}, const Tensor& place = {});

}  // namespace mrt::ops
