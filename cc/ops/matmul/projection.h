#pragma once

#include "cc/ops/matmul/packed_linear.h"

namespace mrt::ops {

// A linear layer inside a larger operator. Where the weight is a constant, a pass has put a
// Layer in its place, which holds the bias too.
class Projection {
 public:
  Projection(const Value& weight, const Value& bias);

  const Dims& weight_sizes() const { return packed_ ? packed_->weights.sizes : weight_.sizes(); }

  Tensor Run(Context& context, const Tensor& input, const Epilogue& epilogue = {}) const;

 private:
  const Layer* packed_ = nullptr;
  Tensor weight_;
  std::optional<Tensor> bias_;
};

}  // namespace mrt::ops
