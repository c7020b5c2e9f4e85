#pragma once

#include "cc/passes/aliases.h"
#include "cc/passes/flow_graph.h"
#include "cc/passes/passes.h"

namespace mrt::passes {

// The variables whose order in memory something may be able to tell, once RelaxViews has run.
FlowGraph::Marks FindShownLayouts(const Environment& environment, const ir::Function& function,
                                  const Aliases& aliases);

// `view` refuses the layouts that `reshape` copies. With no write to tell, the two are the same. So
// a pass that changes a layout calls this.
void RelaxViews(const Environment& environment, ir::Function& function,
                FunctionRef<bool(ir::Var)> is_shown);

}  // namespace mrt::passes
