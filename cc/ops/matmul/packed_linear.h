#pragma once

#include "cc/ops/matmul/epilogue.h"
#include "cc/ops/matmul/packed_weights.h"
#include "cc/ops/storable.h"

namespace mrt::ops {

// A float32 linear layer, for weights that are used more than once.
struct PackedLinear final : Storable {
  // `weight` is [outputs, inputs].
  PackedLinear(Context& context, const Tensor& weight, const std::optional<Tensor>& bias);

  PackedLinear(PackedWeights weights, const Tensor& bias);

  Saved Save() const override;

  Tensor Run(Context& context, const Tensor& input, const Epilogue& epilogue = {}) const;

  PackedWeights weights;
  Tensor bias;
};

// The shape of a linear layer's result. Throws unless the input fits the weight's shape.
Dims LinearSizes(const Tensor& input, const Dims& weight);

// The tensor as a matrix whose rows are its last dimension, and are each contiguous.
Tensor AsRows(Context& context, const Tensor& tensor);

}  // namespace mrt::ops
