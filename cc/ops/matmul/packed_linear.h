#pragma once

#include "cc/ops/layer/layer.h"
#include "cc/ops/matmul/epilogue.h"

namespace mrt::ops {

// A float32 linear layer, for weights that are used more than once.
// With `from_end`, each thread takes its columns last first. The result is the same.
Tensor RunLinearLayer(Context& context, const Layer& layer, const Tensor& input,
                      const Epilogue& epilogue = {}, bool from_end = false);

// The shape of a linear layer's result. Throws unless the input fits the weight's shape.
Dims LinearSizes(const Tensor& input, const Dims& weight);

// The tensor as a matrix whose rows are its last dimension, and are each contiguous.
Tensor AsRows(Context& context, const Tensor& tensor);

}  // namespace mrt::ops
