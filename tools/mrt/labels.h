// How steps, layers and their costs are put into words, in a terminal and on a page alike.
#pragma once

#include <string>

#include "tools/mrt/json.h"

namespace mrt::cli {

std::string ModuleLabel(const std::string& path);

// Of anything with "layers". Those of a chain share their start: "features.2.{0.0, 1.0, 2}".
std::string LayerLabel(const Json& entry);

// Of a step: "operator(arguments) -> shapes".
std::string CallText(const Json& step);

std::string Percent(double share);

// Its "gflops", or nothing if it has none.
std::string Rate(const Json& entry);

}  // namespace mrt::cli
