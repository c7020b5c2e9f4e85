// Where Winograd's algorithm would show. It spreads its rounding errors, and any infinity or NaN,
// over a tile of outputs. The direct product does not, and models that count, compare with zero
// or mask rely on that.
#pragma once

#include "cc/ops/convolution/winograd.h"

namespace mrt::ops {

// Whether some output channel of a filter was designed rather than trained: it has only a few
// magnitudes, as boxes, edge detectors and selections have at any scale, or leaves out a whole tap
// or most of the input channels.
bool HasDesignedChannel(Context& context, const PackedWeights& weights);

// Whether a channels-last image is all whole numbers or short binary fractions, or has something in
// a tile that would drown one of its outputs: an infinity, a NaN, or values beside a patch of zeros
// or of far smaller ones.
bool NeedsDirectProduct(Context& context, const Tensor& image, const kernels::Window& window,
                        Tiles tiles);

}  // namespace mrt::ops
