// Layers, for other operators to build on. Each is the PyTorch operator of the same name.
#pragma once

#include <optional>

#include "cc/ops/context.h"

namespace mrt::ops {

using OptionalTensor = std::optional<Tensor>;

Tensor Softmax(Context& context, const Tensor& self, int64_t dim);
Tensor LogSoftmax(Context& context, const Tensor& self, int64_t dim);

Tensor LayerNorm(Context& context, const Tensor& input, const Dims& normalized_shape,
                 const OptionalTensor& weight, const OptionalTensor& bias, double epsilon);
// Outside training.
Tensor BatchNorm(Context& context, const Tensor& input, const OptionalTensor& weight,
                 const OptionalTensor& bias, const Tensor& mean, const Tensor& variance,
                 double epsilon);
Tensor GroupNorm(Context& context, const Tensor& input, int64_t groups,
                 const OptionalTensor& weight, const OptionalTensor& bias, double epsilon);

// Gives back the input itself unless `training`.
Tensor Dropout(Context& context, const Tensor& input, double probability, bool training);

}  // namespace mrt::ops
