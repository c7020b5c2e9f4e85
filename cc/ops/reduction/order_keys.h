// Integers that stand for elements in comparisons, so that one sort or search serves every dtype.
#pragma once

#include "cc/ops/context.h"

#include <bit>
#include <cmath>

namespace mrt::ops {

// The bits of a magnitude grow with it. Both zeros get the same key.
inline int64_t OrderKey(double x) {
  const auto magnitude = std::bit_cast<int64_t>(std::abs(x));
  return std::isnan(x) ? INT64_MAX : x < 0 ? -magnitude : magnitude;
}

// A row-major int64 tensor of the same shape, whose order is that of the elements.
Tensor OrderKeys(Context& context, const Tensor& tensor);

// Every NaN has the largest key.
constexpr bool IsNanKey(int64_t key, DType dtype) { return key == INT64_MAX && IsFloating(dtype); }

}  // namespace mrt::ops
