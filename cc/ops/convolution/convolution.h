#pragma once

#include <optional>

#include "cc/ops/layer/filter.h"

namespace mrt::ops {

// Any convolution of any dtype, laid out as PyTorch's result is. The input may lack a batch.
Tensor Convolve(Context& context, const Filter& filter, const Tensor& input, const Tensor& weight,
                const std::optional<Tensor>& bias, bool winograd = false);

}  // namespace mrt::ops
