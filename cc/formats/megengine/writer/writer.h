// Writes version 2 of MegEngine's graph file.
#pragma once

#include "cc/base/platform.h"
#include "cc/formats/megengine/description.h"

namespace mrt::megengine {

struct WriteOptions {
  // Inputs and outputs always keep their names.
  bool keep_operator_names = true;
  bool keep_variable_names = true;
  bool keep_weight_names = true;

  Metadata metadata;                                         // Added to the graph's.
  std::vector<std::pair<std::string, std::string>> aliases;  // Each is a name, and its output's.
};

// Makes the graph what its file will hold. Throws for names that clash.
void PrepareForWriting(Graph& graph, const WriteOptions& options, OperatorSet& operators);

// The graph must have been prepared.
void Write(const Graph& graph, ByteSink sink);

}  // namespace mrt::megengine
