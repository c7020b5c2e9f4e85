// Sorting is always stable, and NaN is larger than every number.
#pragma once

#include <tuple>

#include "cc/ops/context.h"

namespace mrt::ops {

// Both give the values, and their int64 indices along `dim`.
std::tuple<Tensor, Tensor> Sort(Context& context, const Tensor& self, int64_t dim = -1,
                                bool descending = false);
std::tuple<Tensor, Tensor> TopK(Context& context, const Tensor& self, int64_t k, int64_t dim = -1,
                                bool largest = true);

}  // namespace mrt::ops
