// Descriptions of files and models, as dicts. mrt.h documents their keys.
#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include "cc/runtime/load_options.h"

namespace mrt {

// Builds no object and runs no code.
Value Inspect(const Bytes& file, const LoadOptions& options);

Value DescribeMethod(const ir::Function& method);

Value DescribeExtraFiles(const std::map<std::string, Bytes>& files);

Value MakeRecord(std::initializer_list<std::pair<const char*, Value>> fields);

}  // namespace mrt
