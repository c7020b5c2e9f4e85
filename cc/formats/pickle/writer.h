#pragma once

#include <string>
#include <vector>

#include "cc/core/value.h"

namespace mrt::pickle {

struct Pickled {
  std::string pickle;
  std::vector<Bytes> storages;  // Each one's key is its index.
};

// Writes what a default torch.load reads: a named tuple as a tuple, an object as a dict of its
// attributes, and an enum as its value.
Pickled Write(const Value& value);

}  // namespace mrt::pickle
