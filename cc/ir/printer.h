#pragma once

#include <string>

#include "cc/ir/function.h"

namespace mrt::ir {

// The function as text for people, one node a line. Nothing parses it. A node's line ends in its
// remark, unless that is empty.
using Remark = FunctionRef<std::string(const Node&)>;
std::string Print(const Function& function, Remark remark);
std::string Print(const Function& function);

}  // namespace mrt::ir
