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
Value DescribeMetadata(const ir::FileFacts& facts);

// Reads no code, so it works on files whose code mrt refuses.
std::map<std::string, Bytes> ReadExtraFiles(const Bytes& file, const Limits& limits);

Value MakeRecord(std::initializer_list<std::pair<const char*, Value>> fields);

}  // namespace mrt
