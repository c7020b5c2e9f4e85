// The last step of a squeeze-and-excite block: a factor on each channel of each image. A pointwise
// convolution applies it to a few pixels at a time, so the scaled image is never made.
#pragma once

#include "cc/kernels/gemm.h"
#include "cc/ops/layer/filter.h"

namespace mrt::ops {

class Gate {
 public:
  // Whether `factors` is a gate for the image, and a layer with this filter can apply it.
  static bool Suits(const Tensor& factors, const Tensor& image, const Filter& filter);

  Gate(Context& context, const Tensor& factors, const Tensor& image);

  // The rows are pixels from `first` on. The result lies in `scratch`, which has room for them.
  kernels::InputRows<float> Apply(const kernels::InputRows<float>& rows, int64_t first,
                                  float* scratch) const;

 private:
  Tensor factors_;
  int64_t image_pixels_;
};

}  // namespace mrt::ops
