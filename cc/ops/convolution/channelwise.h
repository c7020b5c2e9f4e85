// Convolutions of floats whose groups are too narrow for a matrix product.
#pragma once

#include "cc/ops/convolution/destination.h"

namespace mrt::ops {

// Computes a depthwise layer, or one with a few channels in each group. False for any other.
bool TryChannelwise(Context& context, const Layer& layer, const Tensor& image,
                    const kernels::Window& window, const Destination& to);

}  // namespace mrt::ops
