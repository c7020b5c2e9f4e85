// 3x3 convolutions with a quarter of the multiplications.
//
// Transformed weights are four times as large as the weights. So they are not kept, but made afresh
// in blocks that stay in the cache, from the same panels that the direct product reads. That costs
// no memory and no time at load, reads a quarter as much from main memory, and leaves the choice of
// algorithm to each call, which knows the size of the image.
#pragma once

#include "cc/ops/convolution/packed_convolution.h"

namespace mrt::ops {

bool WinogradPays(const Filter& filter, const kernels::Window& window);

// The input is channels-last.
void RunWinograd(Context& context, const Layer& layer, const Tensor& input,
                 const kernels::Window& window, const Destination& to);

}  // namespace mrt::ops
