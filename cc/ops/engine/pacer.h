// Keeps long loops responsive to a cancel or a deadline, at next to no cost to short ones.
#pragma once

#include <algorithm>

#include "cc/ops/context.h"

namespace mrt::ops {

// Counts one thread's work, in steps of a microsecond at most, and asks the context now and then.
class Pacer {
 public:
  explicit Pacer(const Context& context) : context_(context) {}

  void Count(int64_t steps = 1) {
    steps_left_ -= steps;
    if (steps_left_ >= 0) [[likely]]
      return;
    steps_left_ = kPeriod;
    context_.CheckInterrupt();
  }

  // Calls step(i) for i from 0 up to `count`. The inner loop is a plain one, and may be vectorized.
  template <typename Step>
  [[gnu::always_inline]] void Repeat(int64_t count, Step step) {
    for (int64_t i = 0; i < count;) {
      const int64_t end = std::min(i + kPeriod, count);
      Count(end - i);
      for (; i < end; ++i) step(i);
    }
  }

  // For the standard algorithms: a function that counts each of its calls.
  template <typename Function>
  auto Counting(Function function) {
    return [this, function](const auto&... arguments) {
      Count();
      return function(arguments...);
    };
  }

 private:
  static constexpr int64_t kPeriod = 1 << 15;

  const Context& context_;
  int64_t steps_left_ = kPeriod;
};

}  // namespace mrt::ops
