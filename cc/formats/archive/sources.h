#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cc/formats/archive/archive.h"

namespace mrt {

// A model as TorchScript source, from whichever container held it.
struct Sources {
  ir::FileFacts facts;
  ir::Recipe recipe;
  std::vector<Value> constants;  // CONSTANTS.c0 and on.

  // The text lies under code/ in the archive, or else in `files`, by qualifier.
  std::optional<Archive> archive;
  std::map<std::string, Bytes> files;
};

}  // namespace mrt
