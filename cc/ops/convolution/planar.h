// Layers with so few outputs that they cannot fill a vector, such as the filters of image and
// signal processing. They work on row-major images.
#pragma once

#include "cc/ops/layer/layer.h"
#include "cc/ops/matmul/epilogue.h"

namespace mrt::ops {

// With many inputs, it pays only if the image `is_row_major` already.
bool SuitsPlanes(const Layer& layer, const kernels::Window& window, bool is_row_major = false);

// The epilogue must be fusable.
Tensor ConvolvePlanes(Context& context, const Layer& layer, const Tensor& image,
                      const kernels::Window& window, const Epilogue& epilogue);

}  // namespace mrt::ops
