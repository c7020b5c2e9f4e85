// What a user should hear about a model that loads.
#pragma once

#include "cc/ir/program.h"

namespace mrt {

// Adds to the program's warnings if `forward` is certain to fail, or behaves as in training. Throws
// if evaluation mode was asked for, and it is too late for that.
void Diagnose(ir::Program& program, const ir::Function& forward, bool eval);

}  // namespace mrt
