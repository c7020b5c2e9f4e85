// Convolutions with a quarter of the multiplications, if they are 3x3, and otherwise with half.
//
// Transformed weights are several times as large as the weights. So they are not kept, but made
// afresh in blocks that stay in the cache, from the same panels that the direct product reads. That
// costs no memory and no time at load, reads less from main memory, and leaves the choice of
// algorithm to each call, which knows the size of the image.
#pragma once

#include "cc/ops/convolution/packed_convolution.h"

namespace mrt::ops {

// The tiles that a layer is quickest with, if any: 4x4 outputs, or four of a line.
enum class Tiles : uint8_t { kNone, kSquares, kLines };
Tiles WinogradTilesFor(const Filter& filter, const kernels::Window& window);

// The input is channels-last.
void RunWinograd(Context& context, const Layer& layer, const Tensor& input,
                 const kernels::Window& window, Tiles kind, const Destination& to);

}  // namespace mrt::ops
