// Values on their way into a session.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cc/ir/function.h"

namespace mrt {

// "forward(x: Tensor, scale: float = 1.0) -> Tensor"
std::string SignatureText(const ir::Function& method);

// The value as one of that type, converted as Python would: an int serves for a float, and a tuple
// for a list. Containers are copied, so a model never changes its caller's.
std::optional<Value> Coerce(const Value& value, const TypeRef& type);

// Appends the method's arguments, after its object, to `bound`: coerced to its signature, and
// with defaults filled in.
void BindArguments(const ir::Function& method, std::span<const Value> given,
                   std::vector<Value>& bound);

}  // namespace mrt
