#pragma once

#include <string_view>
#include <vector>

#include "cc/formats/pickle/globals.h"
#include "cc/ir/program.h"

namespace mrt::pickle {

// Reads one pickle. Its objects come back empty, and `steps` gets what is needed to build them;
// if it is null, objects are refused. The result has no cycle, and nests within the limit. A named
// tuple comes back as a plain one.
Value Read(std::string_view pickle, StorageSource storages, std::vector<ir::Recipe::Step>* steps,
           decltype(Reduce)* reduce = Reduce);

}  // namespace mrt::pickle
