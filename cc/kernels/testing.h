// What the kernels' tests share.
#pragma once

#include <gtest/gtest.h>
#include <cmath>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cc/base/function_ref.h"
#include "cc/kernels/quantized.h"
#include "cc/kernels/tier.h"
#include "cc/kernels/window.h"

namespace mrt::kernels {

// Runs a test on each tier that this CPU has: derive a suite, and name it in TEST_ON_EVERY_TIER.
class TierTest : public testing::TestWithParam<int> {
  void SetUp() override { SetActiveTier(static_cast<Tier>(GetParam())); }
};

#define TEST_ON_EVERY_TIER(suite)                                                             \
  using suite = TierTest; /* NOLINT(bugprone-macro-parentheses) */                            \
  INSTANTIATE_TEST_SUITE_P(Tiers, suite, testing::Range(0, static_cast<int>(BestTier()) + 1), \
                           [](const auto& info) { return kTierNames[info.param]; })

// Zeroed memory that ends where an inaccessible page begins, so that any overrun faults.
std::shared_ptr<void> AllocateGuarded(size_t size);

template <typename T>
class Guarded : public std::span<T> {
 public:
  explicit Guarded(int64_t count) : Guarded(AllocateGuarded(count * sizeof(T)), count) {}

 private:
  Guarded(std::shared_ptr<void> memory, size_t count)
      : std::span<T>(static_cast<T*>(memory.get()), count), memory_(std::move(memory)) {}

  std::shared_ptr<void> memory_;
};

// Uniform in [-range, range), and the same on every run.
Guarded<float> RandomFloats(int64_t count, float range = 1);
int64_t RandomInt(int64_t low, int64_t high);  // Both included.

template <typename T>
Guarded<T> RandomInts(int64_t count, int64_t low, int64_t high) {
  Guarded<T> ints(count);
  for (T& value : ints) value = RandomInt(low, high);
  return ints;
}

Axis RandomAxis(int64_t longest_input, int64_t widest_kernel = 3);

// Calls visit(output pixel, tap, input pixel) for each tap inside the image. There is no z axis.
void ForEachTap(const Window& window, FunctionRef<void(int64_t, int64_t, int64_t)> visit);

// Each element within `absolute + relative * |expected|`. NaN matches NaN alone.
testing::AssertionResult Near(std::span<const float> actual, const std::vector<double>& expected,
                              double absolute, double relative = 0);

// Tiers that can fuse the multiplication with the addition do.
inline bool IsRounded(uint8_t byte, const ByteRange& range, float sum, float scale, float shift) {
  return byte == range.Round(sum * scale + shift) ||
         byte == range.Round(std::fma(sum, scale, shift));
}

}  // namespace mrt::kernels
