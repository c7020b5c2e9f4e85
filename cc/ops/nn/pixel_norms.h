// Normalising channels-last images where they lie, together with what follows.
#pragma once

#include "cc/ops/matmul/epilogue.h"
#include "cc/ops/nn/nn.h"

namespace mrt::ops {

// Whether it is a float32 image with enough adjacent channels to fill vectors, which divide into
// the groups, and each parameter has a float32 for each of them.
bool SuitsPixelNorm(const Tensor& image, int64_t groups,
                    std::initializer_list<OptionalTensor> parameters);

// For an image that suits, and an epilogue that is fusable. The result is channels-last.
Tensor GroupNormOfPixels(Context& context, const Tensor& image, int64_t groups,
                         const OptionalTensor& weight, const OptionalTensor& bias, double epsilon,
                         const Epilogue& epilogue = {});

}  // namespace mrt::ops
