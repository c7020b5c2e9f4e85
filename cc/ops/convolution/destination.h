// Where a convolution of floats puts its result, and what is done to it last.
#pragma once

#include "cc/ops/define.h"
#include "cc/ops/layer/layer.h"
#include "cc/ops/matmul/epilogue.h"

namespace mrt::ops {

// A channels-last image from some pixel on.
struct Destination {
  Destination From(int64_t pixel) const {
    return {pixels + pixel * stride, stride,
            residual ? residual + pixel * residual_stride : nullptr, residual_stride, activation};
  }

  // Adds the residual to sums that are in place, and applies the activation.
  void Finish(int64_t count, int64_t channels) const;

  float* pixels;
  int64_t stride;
  const float* residual = nullptr;
  int64_t residual_stride = 0;
  kernels::Activation activation;
};

// Holds what a Destination points to.
struct OutputImage {
  // The epilogue must be fusable. The image lies in `place` if that is a channels-last float32 view
  // of these sizes.
  OutputImage(Context& context, const Dims& sizes, const Epilogue& epilogue, const Tensor& place);

  Tensor image;
  Tensor residual;
  Destination to;
};

// The layout of PyTorch's result.
bool GivesChannelsLast(const Filter& filter, const Tensor& image, bool weight_is_channels_last);

// What the operators on packed convolutions share. `layout` is a MemoryFormat, or a tensor in which
// the result may be made. `sizes` are those of the result, with a batch, and `run` makes it.
using Convolver = FunctionRef<Tensor(const Epilogue& fusable, const Tensor& place)>;
Tensor WithEpilogue(Context& context, const Layer& layer, const Batched& input, const Dims& sizes,
                    const Epilogue& epilogue, const Value& layout, Convolver run);

}  // namespace mrt::ops
