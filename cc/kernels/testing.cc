#include "cc/kernels/testing.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <random>

#include "cc/base/arithmetic.h"

namespace mrt::kernels {
namespace {

uint32_t RandomBits() {
  static std::mt19937 generator(1);
  return generator();
}

}  // namespace

std::shared_ptr<void> AllocateGuarded(size_t size) {
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t usable = RoundUp(size, page);
  auto* start = static_cast<char*>(
      mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  MRT_CHECK(start != MAP_FAILED && mprotect(start + usable, page, PROT_NONE) == 0, "mmap failed");
  return {start + usable - size, [=](void*) { munmap(start, usable + page); }};
}

Guarded<float> RandomFloats(int64_t count, float range) {
  Guarded<float> floats(count);
  for (float& value : floats)
    value = (static_cast<float>(RandomBits() >> 8) * 0x1p-23F - 1) * range;
  return floats;
}

int64_t RandomInt(int64_t low, int64_t high) { return low + RandomBits() % (high - low + 1); }

Axis RandomAxis(int64_t longest_input, int64_t widest_kernel) {
  for (;;) {
    Axis axis = {.input = RandomInt(1, longest_input),
                 .kernel = RandomInt(1, widest_kernel),
                 .stride = RandomInt(0, 7) == 0 ? 3 : RandomInt(1, 2),
                 .padding = RandomInt(0, 3),
                 .dilation = RandomInt(0, 3) == 0 ? RandomInt(2, 4) : 1};
    const int64_t room = axis.input + 2 * axis.padding - (axis.kernel - 1) * axis.dilation - 1;
    axis.output = room / axis.stride + 1;
    if (room >= 0) return axis;
  }
}

void ForEachTap(const Window& window, FunctionRef<void(int64_t, int64_t, int64_t)> visit) {
  const Axis &y = window.y, &x = window.x;
  for (int64_t pixel = 0; pixel < window.output_pixels(); ++pixel) {
    for (int64_t tap = 0; tap < window.taps(); ++tap) {
      const int64_t image = pixel / (y.output * x.output);
      const int64_t row = y.Source(pixel / x.output % y.output, tap / x.kernel);
      const int64_t column = x.Source(pixel % x.output, tap % x.kernel);
      if (y.Contains(row) && x.Contains(column)) {
        visit(pixel, tap, (image * y.input + row) * x.input + column);
      }
    }
  }
}

testing::AssertionResult Near(std::span<const float> actual, const std::vector<double>& expected,
                              double absolute, double relative) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (size_t i = 0; i < actual.size(); ++i) {
    const auto rounded = static_cast<float>(expected[i]);
    if (actual[i] == rounded || (std::isnan(actual[i]) && std::isnan(rounded))) continue;
    const double allowed = absolute + relative * std::abs(expected[i]);
    if (std::isfinite(rounded) && std::abs(actual[i] - expected[i]) <= allowed) continue;
    return testing::AssertionFailure() << "element " << i << " of " << actual.size() << " is "
                                       << actual[i] << ", not " << rounded;
  }
  return testing::AssertionSuccess();
}

}  // namespace mrt::kernels
