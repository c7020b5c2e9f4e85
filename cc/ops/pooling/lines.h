// Pooling with vectors along the lines of a float32 image, for when its channels cannot fill them.
#pragma once

#include "cc/ops/pooling/regions.h"

namespace mrt::ops {

// Whether the image is row-major with long lines, or channels-last with few channels.
bool SuitsPoolingByLines(const Tensor& image);

// A box is reduced across lines first, and then along the line that this gives. The kernel is told
// the region only the second time, when it makes the result. If it does not need that, and
// `neutral` would change nothing in it, the windows at a line's ends go with the others.
using LineKernel =
    FunctionRef<void(const kernels::Box<float>& box, const Region* region, float* output)>;
Tensor PoolByLines(Context& context, const Tensor& image, const Regions& regions, LineKernel kernel,
                   std::optional<float> neutral = {});

}  // namespace mrt::ops
