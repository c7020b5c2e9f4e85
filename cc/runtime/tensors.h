// Tensors that a caller makes or converts, outside any session.
#pragma once

#include "cc/core/tensor.h"

namespace mrt {

// A row-major copy. Quantized tensors are dequantized.
Tensor ConvertTensor(const Tensor& tensor, DType dtype);

}  // namespace mrt
