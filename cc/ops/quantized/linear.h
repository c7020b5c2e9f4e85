#pragma once

#include <optional>

#include "cc/core/value.h"
#include "cc/ops/context.h"

namespace mrt::ops {

// A float32 linear layer whose weight is held by a LinearPackedParamsBase object. With an 8-bit
// weight, the input is quantized by its own range.
Tensor DynamicLinear(Context& context, const Tensor& input, const Object& packed);

// A LinearPackedParamsBase object. Its slots are its state: the weight and the optional bias. A
// weight that is not quantized is rounded to float16.
Ref<Object> PrepackLinear(Context& context, const Tensor& weight,
                          const std::optional<Tensor>& bias);

}  // namespace mrt::ops
