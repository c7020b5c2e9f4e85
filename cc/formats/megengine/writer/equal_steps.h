#pragma once

#include "cc/formats/megengine/graph.h"

namespace mrt::megengine {

// MegEngine merges equal steps as it loads, and the last name wins, so an output could lose its
// own. This merges them first, and keeps outputs apart.
void MergeEqualSteps(Graph& graph);

}  // namespace mrt::megengine
