#pragma once

#include "cc/core/value.h"
#include "cc/ops/context.h"

namespace mrt::ops {

// Python's == on numbers, strings, devices, enums and tensors of one element.
bool ValuesEqual(Context& context, const Value& a, const Value& b);

// The order that sorting uses, on numbers, strings, tensors of one element, and tuples and lists
// of these. NaN comes last.
bool SortsBefore(Context& context, const Value& a, const Value& b);

}  // namespace mrt::ops
