// Values on their way into a session.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cc/ir/function.h"

namespace mrt {

// "forward(x: Tensor, scale: float = 1.0) -> Tensor"
std::string SignatureText(const ir::Function& method);

// Appends the method's arguments, after its object, to `bound`: checked against its signature,
// converted as Python would (an int for a float, a tuple for a list), and with defaults filled in.
void BindArguments(const ir::Function& method, std::span<const Value> given,
                   std::vector<Value>& bound);

}  // namespace mrt
