// Packed weights as a file holds them: as a call of the operator that makes them again.
#pragma once

#include <string_view>
#include <vector>

#include "cc/core/value.h"

namespace mrt {

class Storable : public Native {
 public:
  // The operator's name starts with this. It returns an object whose native part is like this one,
  // and uses its tensors in place. They come from a file, so it checks every size.
  static constexpr std::string_view kRestorerPrefix = "mrt::restore_";

  struct Saved {
    const char* restorer;
    std::vector<Value> arguments;
  };

  virtual Saved Save() const = 0;
};

}  // namespace mrt
