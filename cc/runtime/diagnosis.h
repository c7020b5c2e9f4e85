// What a user should hear about a model that loads.
#pragma once

#include "cc/ir/program.h"

namespace mrt {

// Each adds to the program's warnings, given `forward` as it will run.

// A .mrt file cannot be put into eval mode, so with `eval` this refuses one that trains.
void WarnOfTraining(ir::Program& program, const ir::Function& forward, bool eval);

// Of a failure that is certain, and of weights that may be misread.
void WarnOfFaults(ir::Program& program, const ir::Function& forward);

}  // namespace mrt
