// Convolution the plain way, for any dtype: the pixels under a window are written out as a row of a
// matrix. A transposed convolution adds such rows back into an image.
#pragma once

#include "cc/ops/layer/filter.h"

namespace mrt::ops {

// The image and the weight are of one ProductDType. Results are channels-last.
Tensor ConvolveByPatches(Context& context, const Filter& filter, const Tensor& image,
                         const Tensor& weight, const std::optional<Tensor>& bias);
Tensor ConvolveTransposed(Context& context, const Filter& filter, const Tensor& image,
                          const Tensor& weight, const std::optional<Tensor>& bias);

}  // namespace mrt::ops
