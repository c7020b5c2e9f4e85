#pragma once

#include "cc/ops/spectral/transforms.h"

namespace mrt::ops {

// FourierTransform along the last dimension, of arguments that were checked, to a row-major result.
// `real` is float32 or float64.
Tensor TransformRows(Context& context, const Tensor& self, DType real, int64_t length,
                     Direction direction, Symmetry symmetry, double scale);

}  // namespace mrt::ops
