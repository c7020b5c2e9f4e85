#pragma once

#include <string>

#include "cc/ir/function.h"

namespace mrt::ir {

// The function as text for people, one node a line. Nothing parses it.
std::string Print(const Function& function);

}  // namespace mrt::ir
