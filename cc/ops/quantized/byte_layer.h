// Running a layer with 8-bit weights on integer kernels.
#pragma once

#include "cc/ops/layer/layer.h"
#include "cc/ops/matmul/epilogue.h"
#include "cc/ops/quantized/affine/affine.h"

namespace mrt::ops {

// The input is quint8 or qint8, and so is the result, which is channels-last for a convolution.
// PyTorch's quantized operators round the bias to the unit of the sums; PT2E's graphs do not.
Tensor RunByteLayer(Context& context, const Layer& layer, const Tensor& input, Affine result,
                    const Epilogue& epilogue = {}, bool rounds_bias = true);

// For a linear layer, whose float32 input is quantized by its own range.
Tensor RunDynamically(Context& context, const Layer& layer, const Tensor& input,
                      const Epilogue& epilogue = {});

// The epilogue of PyTorch's operators, whose names say whether they have it.
inline Epilogue ReluIf(bool relu) {
  return {.activation = {.a = relu ? 0 : -kernels::Activation::kUnbounded}};
}

}  // namespace mrt::ops
