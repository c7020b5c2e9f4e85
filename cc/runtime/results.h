// Values on their way out of a session.
#pragma once

#include "cc/core/value.h"
#include "cc/ops/context.h"

namespace mrt {

// The value, with nothing in it shared with the model, its state or a caller's memory: whatever
// is shared is copied. Tensors become row-major, unless `keep_strides` is set.
Value Detach(Context& context, const Value& value, bool keep_strides);

// The value with all tensors row-major. It may share memory with the original.
Value RowMajor(Context& context, const Value& value);

}  // namespace mrt
