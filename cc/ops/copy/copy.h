// Moving elements between layouts and dtypes.
#pragma once

#include "cc/core/scalar.h"
#include "cc/ops/context.h"

namespace mrt::ops {

// Broadcasts and converts `from` into `to`. The two may overlap. Quantized tensors are copied as
// their stored integers, and only to the same dtype.
void Copy(Context& context, const Tensor& from, const Tensor& to);

void Fill(Context& context, const Tensor& tensor, const Scalar& value);

Tensor Clone(Context& context, const Tensor& tensor, MemoryFormat format = MemoryFormat::kPreserve);

// These two return the tensor itself if it is as asked already.
Tensor Contiguous(Context& context, const Tensor& tensor,
                  MemoryFormat format = MemoryFormat::kRowMajor);
Tensor ToDType(Context& context, const Tensor& tensor, DType dtype);

Tensor Full(Context& context, DType dtype, const Dims& sizes, const Scalar& value);

bool IsSameView(const Tensor& a, const Tensor& b);
bool MayOverlap(const Tensor& a, const Tensor& b);

// Throws if several of the tensor's elements are one in memory, as after `expand`.
void CheckNoSelfOverlap(const Tensor& tensor);

}  // namespace mrt::ops
