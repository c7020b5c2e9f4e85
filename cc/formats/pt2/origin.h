#pragma once

#include <string>
#include <vector>

#include "cc/formats/pt2/json.h"

namespace mrt::pt2 {

// The module path and the source line in a node's metadata, as lines for an error.
std::vector<std::string> DescribeOrigin(Json metadata);

}  // namespace mrt::pt2
