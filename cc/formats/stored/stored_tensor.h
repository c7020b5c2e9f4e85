// Tensors over bytes that came from a file.
#pragma once

#include "cc/core/tensor.h"

namespace mrt {

// Uses the bytes in place, unless they are misaligned for the dtype or hold bools besides 0 and 1.
Ref<Storage> StorageFromFile(Bytes bytes, DType dtype);

// A byte for each half of a byte, the low one first. There is no 4-bit dtype: such a tensor, which
// only embedding tables are, loads as quint8.
Ref<Storage> SpreadNibbles(const Storage& pairs);

// `scales` and `zero_points` are 1-d tensors of any real dtype.
Ref<const Quantizer> PerChannelQuantizer(const Tensor& scales, const Tensor& zero_points,
                                         int64_t axis);

}  // namespace mrt
