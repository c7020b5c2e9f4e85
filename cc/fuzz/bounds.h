// Limits under which every input must be done with in a moment.
#pragma once

#include <chrono>

#include "cc/base/limits.h"

namespace mrt::fuzz {

inline constexpr int64_t kMemory = 4 << 20;
inline constexpr std::chrono::milliseconds kTimeout{100};

inline Limits TightLimits() {
  return {.call_depth = 50,
          .graph_size = 50'000,
          .inflated_bytes = kMemory,
          .load_steps = 1000,
          .model_memory = kMemory,
          .session_memory = kMemory};
}

}  // namespace mrt::fuzz
