// Conversion of elements between dtypes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cc/core/scalar.h"

namespace mrt::ops {

// Strides are in bytes.
using ConvertRun = void (*)(const std::byte* from, int64_t from_stride, std::byte* to,
                            int64_t to_stride, int64_t count);

// Integers wrap, floats round toward zero to become integers, and a complex number loses its
// imaginary part. Throws for quantized dtypes.
ConvertRun Converter(DType from, DType to);

void StoreScalar(const Scalar& value, DType dtype, std::byte* element);

// Rows of elements in memory. Strides are in bytes.
struct Grid {
  DType dtype;
  std::byte* data;
  int64_t row_stride;
  int64_t stride;
};

// The two must not overlap. Quantized elements can only go to the same dtype.
void CopyGrid(const Grid& from, const Grid& to, int64_t rows, int64_t columns);

}  // namespace mrt::ops
