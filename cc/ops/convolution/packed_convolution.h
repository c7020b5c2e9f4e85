#pragma once

#include "cc/ops/convolution/gate.h"
#include "cc/ops/layer/layer.h"
#include "cc/ops/matmul/epilogue.h"

namespace mrt::ops {

// A float32 convolution in one to three dimensions, not transposed.
// The result is channels-last. The epilogue must be fusable, and the gate must suit.
Tensor RunConvolution(Context& context, const Layer& layer, const Tensor& image,
                      const Epilogue& epilogue = {}, const Gate* gate = nullptr);

// The layout of PyTorch's result.
bool GivesChannelsLast(const Filter& filter, const Tensor& image, bool weight_is_channels_last);

// Where an algorithm puts its channels-last result, and what is done to it last.
struct Destination {
  float* pixels;
  const float* residual;
  int64_t residual_stride;
  kernels::Activation activation;
};

}  // namespace mrt::ops
