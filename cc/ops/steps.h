// The block of a node that calls mrt::compose, as that operator gets it.
#pragma once

#include <vector>

#include "cc/ops/operator.h"

namespace mrt {

inline constexpr std::string_view kCompose = "mrt::compose";

// Values are numbered: the operands, and then constants and results as they come. A result takes
// the place, and if it can the memory, of an earlier one that is no longer needed.
struct Steps final : Native {
  static constexpr size_t kMost = 16;

  struct Step {
    const Operator* op;  // Direct, with one result.
    std::vector<uint32_t> inputs;
    uint32_t output;
  };

  std::vector<Value> values;  // The constants, with room for the others.
  std::vector<Step> steps;    // The last gives the result.
};

}  // namespace mrt
