#pragma once

#include "cc/formats/megengine/graph.h"
#include "cc/ops/operator.h"

namespace mrt::megengine {

// Rewrites what MegEngine gained after 1.10, the first release that reads version 2, with operators
// that it had then. Throws for a graph that mrt could not run.
void RewriteLateOperators(Graph& graph, OperatorSet& operators);

}  // namespace mrt::megengine
