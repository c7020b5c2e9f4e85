// The one loop behind everything that picks elements: indexing, padding and
// nearest-neighbour resizing. It moves bytes, and never looks at a dtype.
#pragma once

#include "cc/base/function_ref.h"
#include "cc/ops/context.h"

namespace mrt::ops {

// Sets each element of `to` to the one that lies `offsets` elements after its place in `origins`.
// Both broadcast to the shape of `to`. The caller vouches that no offset leaves the storage.
void GatherAtOffsets(Context& context, const Tensor& origins, const Tensor& offsets,
                     const Tensor& to);

// Copies `from` into `to`, whose sizes may differ along `dims`: position `index` along `dims[k]`
// comes from position `source(k, index)`, which must be in range.
using SourceIndex = FunctionRef<int64_t(size_t k, int64_t index)>;
void Remap(Context& context, const Tensor& from, const Tensor& to, const Dims& dims,
           SourceIndex source);

}  // namespace mrt::ops
