// Arithmetic on sizes and strides, with no data in sight.
#pragma once

#include <cstdint>
#include <string>

#include "cc/base/error.h"
#include "cc/base/small_vector.h"

namespace mrt {

// Sizes, strides (in elements), or any other short list of integers.
using Dims = SmallVector<int64_t, 6>;

void AppendText(std::string& out, const Dims& dims);  // "[1, 3, 224, 224]"

// The numbers are PyTorch's.
enum class MemoryFormat : uint8_t { kRowMajor, kPreserve, kChannelsLast, kChannelsLast3d };

// Turns a dimension that may count from the end into an index. As in PyTorch, a 0-d tensor accepts
// 0 and -1, so the result can index sizes only if the rank is positive.
int64_t WrapDim(int64_t dim, int64_t rank);

// Throws for a negative size, too many dimensions, or sizes whose product overflows. That holds
// for the non-zero sizes of an empty tensor too, so any product of a tensor's sizes is safe.
int64_t ElementCount(const Dims& sizes);

// Strides with no gaps. kPreserve counts as row-major.
Dims DenseStrides(const Dims& sizes, MemoryFormat format = MemoryFormat::kRowMajor);

// Strides with no gaps that store the dimensions in `order`, outermost first.
Dims DenseStridesInOrder(const Dims& sizes, const Dims& order);

// The dimensions from outermost to innermost in memory. Where strides say nothing, as for
// broadcast dimensions, the order is row-major.
Dims MemoryOrder(const Dims& sizes, const Dims& strides);

Dims BroadcastShapes(const Dims& a, const Dims& b);

}  // namespace mrt
