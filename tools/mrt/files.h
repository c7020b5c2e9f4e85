// The files that the command line names.
#pragma once

#include <string>
#include <vector>

#include "cc/base/bytes.h"
#include "tools/mrt/api.h"

namespace mrt::cli {

// "-" is standard input. That and other pipes are read once, and kept.
Bytes ReadBytes(const std::string& path);
Source OpenSource(const std::string& path);

bool IsFile(const std::string& path);

// With its dot, in lower case.
std::string ExtensionOf(const std::string& path);

// Whether writing to `output` would replace `input`, by any spelling or link.
bool WouldReplace(const std::string& output, const std::string& input);

// From now on, a signal that ends the process first removes what has been written towards `output`.
void CleanUpOnSignals(const std::string& output);

}  // namespace mrt::cli
