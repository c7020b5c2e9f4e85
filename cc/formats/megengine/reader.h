// Takes a MegEngine file out of its wrappers.
#pragma once

#include "cc/base/bytes.h"
#include "cc/formats/megengine/graph.h"

namespace mrt::megengine {

// Also true for the legacy format, which Read refuses.
bool LooksLikeMegEngine(std::string_view file);

struct File {
  std::string framing;  // For people.
  uint32_t format_version = 0;
  uint32_t writer_version = 0;  // (major * 1000 + minor) * 100 + patch
  std::vector<std::string> warnings;
  Graph graph;

  // Each has a value for every input, in the order of their names.
  std::vector<std::vector<Tensor>> test_cases;

  // Of a Lite pack.
  std::string pack_name;
  std::string pack_info;
};

// Tensors point into the bytes where they can.
File Read(const Bytes& bytes);

}  // namespace mrt::megengine
