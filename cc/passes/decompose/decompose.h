#pragma once

#include "cc/passes/passes.h"

namespace mrt::passes {

// For a back end with fewer operators than mrt: each node that it does not take is said in simpler
// ones, as far as that goes. The function is straight, and the facts of its tensors are complete,
// before and after.
//
// Most decompositions are identities that the operators state. Those that need a loop are here.
void Decompose(const Environment& environment, ir::Function& function,
               FunctionRef<bool(const ir::Node&)> is_taken);

}  // namespace mrt::passes
