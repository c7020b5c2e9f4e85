#pragma once

#include <string>

#include "cc/formats/pt2/json.h"

namespace mrt::pt2 {

// From a node's metadata. Each is empty if that does not say.
std::string ModulePathIn(Json metadata);
std::string AuthorsLineIn(Json metadata);  // For an error.

}  // namespace mrt::pt2
