// Arithmetic on sizes and other numbers, by Python's rules.
#pragma once

#include <string_view>

#include "cc/formats/pt2/builder.h"

namespace mrt::pt2 {

// `function` is Python's or SymPy's name, with or without its module: "_operator.floordiv",
// "torch.sym_max", "Mul". Throws, as unsupported, for one that mrt does not know.
Var Compute(Builder& builder, std::string_view function, const Vars& operands);

}  // namespace mrt::pt2
