// Sums and products.  No dimensions means all.
#pragma once

#include <optional>

#include "cc/ops/context.h"

namespace mrt::ops {

// The input is first converted to `dtype`. Without one, integers and bools add up as int64.
Tensor Sum(Context& context, const Tensor& self, const std::optional<Dims>& dims = {},
           bool keepdim = false, std::optional<DType> dtype = {});
Tensor Prod(Context& context, const Tensor& self, const std::optional<Dims>& dims = {},
            bool keepdim = false, std::optional<DType> dtype = {});
Tensor Mean(Context& context, const Tensor& self, const std::optional<Dims>& dims = {},
            bool keepdim = false, std::optional<DType> dtype = {});

Tensor LogSumExp(Context& context, const Tensor& self, const Dims& dims, bool keepdim = false);

// The dtype of a sum or a product of the tensor's elements.
DType TotalDType(const Tensor& self, std::optional<DType> dtype);

}  // namespace mrt::ops
