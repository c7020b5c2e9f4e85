// What every kind of convolution checks of its weight and its input.
#pragma once

#include "cc/kernels/gemm.h"
#include "cc/ops/convolution/sliding.h"

namespace mrt::ops {

// All of a convolution but the values of its weights.
struct Filter {
  // `weight` is the shape [outputs, inputs / groups, kernel...], or, with an output padding, that
  // of a transposed convolution: [inputs, outputs / groups, kernel...].
  Filter(const Dims& weight, const Dims& stride, const Dims& padding, const Dims& dilation,
         int64_t groups, const Dims* output_padding = nullptr);

  // Throws unless an image of these sizes suits the filter.
  kernels::Window Over(const Dims& image) const;

  Dims OutputSizes(const kernels::Window& window) const {
    return sliding.OutputSizes(window, outputs);
  }

  bool IsDepthwise() const { return groups > 1 && groups == inputs && !sliding.transposed; }

  // With few channels, a piece for each tap would be too short to pay for its pointer. All the taps
  // along x are then read as one, from a copy of the image in which the padding is really there.
  // Files hold int8 weights that were packed by this rule, so a change needs a new PackedLayout.
  int64_t TapsPerPiece() const;

  Sliding sliding;
  int64_t groups;
  int64_t inputs;
  int64_t outputs;
};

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
    return {.count = count, .depth = depth_, .table = table, .taps = taps()};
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
