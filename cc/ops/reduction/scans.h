// Running totals along a dimension. They are kept in double precision, or as int64.
#pragma once

#include <optional>

#include "cc/ops/context.h"

namespace mrt::ops {

Tensor CumSum(Context& context, const Tensor& self, int64_t dim, std::optional<DType> dtype = {});
Tensor CumProd(Context& context, const Tensor& self, int64_t dim, std::optional<DType> dtype = {});

}  // namespace mrt::ops
