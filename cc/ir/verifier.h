#pragma once

#include "cc/ir/function.h"

namespace mrt::ir {

// Throws unless every variable is defined once and used only in its scope, every node has the
// operands and blocks that its kind needs, and blocks nest within the limit. Passes and the
// interpreter rely on just that; the kinds of values are checked as the code runs.
void Verify(const Function& function);

}  // namespace mrt::ir
