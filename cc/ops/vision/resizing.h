#pragma once

#include <vector>

#include "cc/ops/vision/filters.h"

namespace mrt::ops {

// Resizes the dimensions after batch and channels to `sizes`, and keeps channels-last. `factors` is
// empty, or has a ResizedAxis::factor for each size.
Tensor Resize(Context& context, const Tensor& input, Filter filter, const Dims& sizes,
              const std::vector<double>& factors, bool align_corners);

// As Resize with the linear filter, of bytes that are cast to float32 and multiplied by a factor.
// If the picture shrinks, its floats are never made.
Tensor ResizeBytesToFloats(Context& context, const Tensor& bytes, double factor, const Dims& sizes,
                           const std::vector<double>& factors, bool align_corners);

}  // namespace mrt::ops
