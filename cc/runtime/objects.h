#pragma once

#include "cc/base/limits.h"
#include "cc/ir/program.h"
#include "cc/ops/context.h"

namespace mrt {

// Follows the program's recipe, which fills in its objects. A __setstate__ method runs as it was
// written, and under the limits.
void BuildObjects(ir::Program& program, OperatorSet& operators, Context& context,
                  const Limits& limits);

// Likewise for a compiled program, whose steps all have restorers and run none of its code.
void RestorePackedObjects(const ir::Recipe& recipe, Context& context);

// Program::Describe, or nothing if the debug records are damaged: that must not hide the real
// error.
std::vector<std::string> DescribeQuietly(ir::Program& program, ir::Location location);

// Throws if the program has no function of that name.
const ir::Function& RequireFunction(ir::Program& program, const std::string& name);

}  // namespace mrt
