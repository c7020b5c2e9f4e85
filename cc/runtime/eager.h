#pragma once

#include <span>
#include <string_view>

#include "cc/core/value.h"

namespace mrt {

// Runs one operator, outside any model. A name without an overload means the first that fits the
// arguments. Several results are a tuple, and none is None.
Value CallEagerly(std::string_view name, std::span<const Value> arguments, uint64_t seed);

}  // namespace mrt
