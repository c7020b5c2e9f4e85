#pragma once

#include "cc/core/value.h"

namespace mrt {

// Pairs the intermediate results of two runs of one network, which may be fused in different ways,
// and measures how far they are apart. mrt_compare_runs describes the values.
Value CompareRuns(const Value& reference, const Value& candidate, double tolerance);

}  // namespace mrt
