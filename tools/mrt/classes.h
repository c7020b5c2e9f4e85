// A classifier's result, as its best classes.
#pragma once

#include <string>
#include <vector>

#include "tools/mrt/api.h"

namespace mrt::cli {

// UTF-8 text with one label on each line.
std::vector<std::string> ReadLabels(const std::string& path);

// The scores are the last dimension of `result`, or of its first tensor. `labels` may be empty.
void PrintBestClasses(const Value& result, size_t count, const std::vector<std::string>& labels);

}  // namespace mrt::cli
