// What a file or a call may ask for. Each default is far above any real model's need.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "cc/base/error.h"
#include "cc/base/platform.h"

namespace mrt {

// Depth of values, types, expressions and blocks. Code recurses over those, so this bound is what
// keeps it inside a 512 KB stack, and it is not adjustable.
inline constexpr int kMaxNesting = 200;

inline constexpr int64_t kMaxRank = 64;

struct Limits {
  // Capped at 35 years, so that a clock can hold the deadline.
  std::chrono::nanoseconds load_time() const {
    return std::chrono::milliseconds(std::min(load_milliseconds, int64_t{1} << 40));
  }

  int64_t call_depth = 1000;
  int64_t graph_size = 2'000'000;             // Nodes in one function, after inlining.
  int64_t inflated_bytes = int64_t{4} << 30;  // Over all records of one archive.
  int64_t load_steps = 10'000'000;            // Loop turns and calls in all __setstate__ methods.
  int64_t load_milliseconds = 30'000;         // In those methods.
  int64_t model_memory = PhysicalMemoryBytes() / 2;
  int64_t session_memory = PhysicalMemoryBytes() / 2;
};

inline void CheckNesting(int depth, const char* what) {
  MRT_REQUIRE(depth <= kMaxNesting, kLimitExceeded, what, " is nested more than ", kMaxNesting,
              " deep");
}

// Counts one level of recursion for as long as it lives.
class NestingGuard {
 public:
  NestingGuard(int& depth, const char* what) : depth_(depth) {
    CheckNesting(depth + 1, what);
    ++depth_;
  }
  NestingGuard(const NestingGuard&) = delete;
  ~NestingGuard() { --depth_; }

 private:
  int& depth_;
};

}  // namespace mrt
