#pragma once

#include "cc/base/function_ref.h"
#include "cc/core/value.h"

namespace mrt {

// A new container of the same kind and type, whose items are the old ones passed through `change`.
Value Rebuild(const Value& container, FunctionRef<Value(const Value&)> change);

}  // namespace mrt
