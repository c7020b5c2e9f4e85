#pragma once

#include "cc/core/value.h"

namespace mrt::ir {

bool IsSubtype(const Type& type, const Type& of);

// TorchScript's isinstance. As the items of a list or a dict share a type, the first stands for
// all.
bool IsInstance(const Value& value, const Type& type);

}  // namespace mrt::ir
