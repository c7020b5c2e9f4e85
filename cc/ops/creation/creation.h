// Making tensors, for other operators to build on.
#pragma once

#include <optional>

#include "cc/base/function_ref.h"
#include "cc/core/scalar.h"
#include "cc/ops/context.h"

namespace mrt::ops {

// A row-major tensor whose elements are made in order, each from its position.
Tensor Generate(Context& context, DType dtype, const Dims& sizes,
                FunctionRef<Scalar(int64_t position)> element);

// The int64 numbers from 0 up to `count`.
Tensor Arange(Context& context, int64_t count);

// The tensor that zeros_like and its kin fill. Its elements are unspecified.
Tensor EmptyLike(Context& context, const Tensor& like, std::optional<DType> dtype,
                 std::optional<MemoryFormat> format);

// Ones with the given probability, and otherwise zeros.
Tensor Bernoulli(Context& context, DType dtype, const Dims& sizes, double probability);

}  // namespace mrt::ops
