#pragma once

#include "cc/formats/megengine/reader.h"
#include "cc/ir/program.h"

namespace mrt::megengine {

// The named inputs, outputs, aliases, weights and variables, as mrt.h documents them.
Value DescribeGraph(const Graph& graph);

// Python's dump pickles whatever it is given. A dict of strings is spelled out, None is nothing,
// and all else stays as it is, under kOpaqueMetadata.
using Metadata = std::map<std::string, std::string>;
inline constexpr const char* kOpaqueMetadata = "user_info";
Metadata MetadataFrom(const std::string& user_info);

ir::FileFacts DescribeFile(const File& file);

}  // namespace mrt::megengine
