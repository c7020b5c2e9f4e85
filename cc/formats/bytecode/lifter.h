#pragma once

#include "cc/formats/bytecode/code.h"
#include "cc/formats/bytecode/old_operators.h"
#include "cc/ir/function.h"

namespace mrt::bytecode {

// Turns stack code back into the graph that it was emitted from. PyTorch emits only properly nested
// branches and loops, and stores each register once; code of any other shape is refused.
// A node's location is `unit` and the index of its instruction.
ir::Function Lift(const Code& code, const Dialect& dialect, OperatorSet& operators,
                  int operator_version, uint32_t unit);

}  // namespace mrt::bytecode
