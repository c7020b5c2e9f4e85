// Saving a result, in the format that its file's extension names.
#pragma once

#include <string>

#include "tools/mrt/api.h"

namespace mrt::cli {

// Whether the name promises a format that mrt does not write. An unknown extension means .pt.
bool NamesForeignFormat(const std::string& path);

void SaveResult(const Value& result, const std::string& path);

}  // namespace mrt::cli
