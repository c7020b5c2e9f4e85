#pragma once

#include "cc/ops/quantized/affine/affine.h"

namespace mrt::ops {

// The parameters that spread a float32 tensor's values, and zero, over the range.
Affine ChooseAffine(Context& context, const Tensor& real, StoredRange range);

// To quint8, with all 256 steps. Files may ask for 128 to spare fbgemm's saturating sums; QNNPACK
// ignores that, and our sums are exact too.
Tensor QuantizeDynamically(Context& context, const Tensor& real);

}  // namespace mrt::ops
