// Tensors that a caller makes or converts, outside any session.
#pragma once

#include "cc/core/tensor.h"

namespace mrt {

// The bytes from the first element to the end of the last.
size_t SpanInBytes(const Tensor& tensor);

// A row-major copy. Quantized tensors are dequantized.
Tensor ConvertTensor(const Tensor& tensor, DType dtype);

}  // namespace mrt
