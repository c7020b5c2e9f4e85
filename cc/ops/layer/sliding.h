// The arguments that place a window on an image, checked once for convolutions and poolings.
// An image is a tensor [batch, channels, ...] with one to three dimensions of space.
#pragma once

#include "cc/kernels/window.h"
#include "cc/ops/context.h"

namespace mrt::ops {

// One item for each of `rank` dimensions, from a list of that many or of one. Items must be at
// least `least`, and fit in 31 bits, so that no sum of their products can overflow.
Dims PerDimension(const Dims& list, int64_t rank, int64_t least, const char* name);

struct Sliding {
  Sliding(int64_t rank, const Dims& kernel, const Dims& stride, const Dims& padding,
          const Dims& dilation);

  // Makes it a transposed convolution's.
  void Transpose(const Dims& output_padding);

  int64_t rank() const { return kernel.size(); }

  // Throws if the window does not fit an image of these sizes.
  kernels::Window Over(const Dims& image) const;

  Dims OutputSizes(const kernels::Window& window, int64_t channels) const;

  Dims kernel;
  Dims stride;
  Dims padding;
  Dims dilation;
  Dims trailing;  // More padding at the far end; of the output, if transposed.
  bool transposed = false;
  bool ceil_mode = false;  // Whether a last window may overhang the padding.
};

// Gives an input a batch dimension if it has none, and takes it off the result again.
class Batched {
 public:
  Batched(const Tensor& input, int64_t spatial_rank);

  const Tensor& image() const { return image_; }
  bool was_added() const { return added_; }
  Tensor Restore(const Tensor& result) const;

 private:
  Tensor image_;
  bool added_;
};

}  // namespace mrt::ops
