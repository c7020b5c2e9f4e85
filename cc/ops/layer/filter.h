// What every kind of convolution checks of its weight and its input.
#pragma once

#include "cc/ops/layer/sliding.h"

namespace mrt::ops {

// All of a convolution but the values of its weights.
struct Filter {
  // `weight` is the shape [outputs, inputs / groups, kernel...], or, with an output padding, that
  // of a transposed convolution: [inputs, outputs / groups, kernel...].
  Filter(const Dims& weight, const Dims& stride, const Dims& padding, const Dims& dilation,
         int64_t groups, const Dims* output_padding = nullptr);

  // That of a linear layer, which is a convolution with one tap.
  static Filter OfMatrix(const Dims& weight);

  // Throws unless an image of these sizes suits the filter.
  kernels::Window Over(const Dims& image) const;

  Dims OutputSizes(const kernels::Window& window) const {
    return sliding.OutputSizes(window, outputs);
  }

  bool IsDepthwise() const { return groups > 1 && groups == inputs && !sliding.transposed; }
  // As Winograd's algorithms need it.
  bool IsPlain3x3() const;

  // With few channels, a piece for each tap would be too short to pay for its pointer. All the taps
  // along x are then read as one, from a copy of the image in which the padding is really there.
  // Files hold int8 weights that were packed by this rule, so a change needs a new PackedLayout.
  int64_t TapsPerPiece() const;

  Sliding sliding;
  int64_t groups;
  int64_t inputs;
  int64_t outputs;
};

}  // namespace mrt::ops
