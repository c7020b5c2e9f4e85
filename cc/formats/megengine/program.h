#pragma once

#include <memory>

#include "cc/ir/program.h"

namespace mrt::megengine {

// The root's attributes are the named weights. `forward` takes the graph's inputs in order.
std::unique_ptr<ir::Program> ReadProgram(const Bytes& file, OperatorSet& operators);

}  // namespace mrt::megengine
