// Conversion of elements between dtypes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cc/core/dtype.h"

namespace mrt::ops {

// Strides are in bytes.
using ConvertRun = void (*)(const std::byte* from, int64_t from_stride, std::byte* to,
                            int64_t to_stride, int64_t count);

// Integers wrap, floats round toward zero to become integers, and a complex number loses its
// imaginary part. Throws for quantized dtypes.
ConvertRun Converter(DType from, DType to);

}  // namespace mrt::ops
