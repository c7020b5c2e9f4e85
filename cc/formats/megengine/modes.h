// What MegEngine's elementwise modes take.
#pragma once

#include <optional>

#include "parameters_generated.h"

namespace mrt::megengine {

// Zero for a gradient, or a mode that is unknown.
size_t OperandCount(wire::Mode mode);

// What an ElemwiseMultiType computes on the real values of its operands. A few do fixed-point
// arithmetic instead.
std::optional<wire::Mode> PlainMode(uint32_t multi_type_mode);

// Those from here on give bools. MegEngine 1.11 added them.
inline constexpr uint32_t kFirstBoolMode = 58;

}  // namespace mrt::megengine
