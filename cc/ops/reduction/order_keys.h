// Integers that stand for elements in comparisons, so that one sort or search serves every dtype.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

// A row-major int64 tensor of the same shape, whose order is that of the elements.
Tensor OrderKeys(Context& context, const Tensor& tensor);

// Every NaN has the largest key.
constexpr bool IsNanKey(int64_t key, DType dtype) { return key == INT64_MAX && IsFloating(dtype); }

}  // namespace mrt::ops
