// A convolution's input, as kernels read it.
#pragma once

#include "cc/kernels/gemm.h"
#include "cc/ops/layer/filter.h"

namespace mrt::ops {

// A convolution's input as a matrix product reads it: through a table of pointers to its pieces.
class TapSource {
 public:
  // Holds a channels-last copy of the image, if it needs one. `padding` is the value outside it.
  TapSource(Context& context, const Tensor& image, const Filter& filter,
            const kernels::Window& window, int64_t padding = 0);

  int64_t taps() const { return window_.taps(); }
  int64_t depth() const { return depth_; }  // Of a piece.

  // `table` needs room for taps() * count pointers.
  template <typename T>
  kernels::InputRows<T> Rows(int64_t group, int64_t first, int64_t count,
                             const void** table) const {
    const T* pixels = image_.data<T>() + group * depth_;
    if (window_.IsPointwise()) return {count, depth_, pixels + first * stride_, stride_};
    const kernels::Pixels input = {pixels, stride_ * int64_t{sizeof(T)}, padding_.bytes()};
    kernels::PointAtTaps(window_, input, first, count, table);
    return {
        .count = count, .depth = depth_, .table = table, .taps = taps(), .zeros = padding_.bytes()};
  }

 private:
  Tensor image_;
  Tensor padding_;
  kernels::Window window_;
  int64_t stride_;
  int64_t depth_;
};

// A channels-last image in which each channel is repeated, for a depthwise filter that has several
// outputs for each input.
Tensor DepthwiseInput(Context& context, const Tensor& image, const Filter& filter);

}  // namespace mrt::ops
