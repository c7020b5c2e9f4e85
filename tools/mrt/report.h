// Lines of the reports on files.
#pragma once

#include <string>
#include <vector>

#include "tools/mrt/api.h"

namespace mrt::cli {

// Names come from the file, so a line break in one must not start a line of the report.
void PrintItem(std::string text);

// Prints nothing if there are no lines.
void PrintSection(const char* title, const std::vector<std::string>& lines);

std::vector<std::string> Lines(const Value& records, std::string (*line)(const Value&));

// For an input or a weight of a graph.
std::string TensorLine(const Value& tensor);

}  // namespace mrt::cli
