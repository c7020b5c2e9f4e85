#pragma once

#include "cc/ops/convolution/destination.h"
#include "cc/ops/convolution/gate.h"

namespace mrt::ops {

// A float32 convolution in one to three dimensions, not transposed. The result is channels-last,
// or row-major if the layer SuitsPlanes. The gate must suit, and the epilogue and the place are an
// OutputImage's.
Tensor RunConvolution(Context& context, const Layer& layer, const Tensor& image,
                      const Epilogue& epilogue = {}, const Gate* gate = nullptr,
                      const Tensor& place = {});

// Whether it has so few outputs that kernels::ThinGemm computes it.
bool IsThin(const Layer& layer, const kernels::Window& window);

}  // namespace mrt::ops
