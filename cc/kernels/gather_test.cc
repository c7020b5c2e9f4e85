#include "cc/kernels/gather.h"

#include <algorithm>
#include <cmath>

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Gathering);

TEST_P(Gathering, BlendsReadNothingAtAbsentOffsets) {
  const Guarded<float> source = RandomFloats(4 * 9);
  for (const int plane : {0, 1, 2, 3}) source[9 * plane] = NAN;
  for (int64_t count = 0; count < 36; ++count) {
    const int64_t taps = count % 5;
    const Guarded<int32_t> offsets = RandomInts<int32_t>(taps * count, -2, 8);
    for (int32_t& offset : offsets) offset = offset < 0 ? kAbsent : offset;
    const Guarded<float> weights = RandomFloats(taps * count), sums(4 * count);
    std::vector<double> expected(4 * count);
    for (int64_t i = 0; i < 4 * taps * count; ++i) {
      const int64_t plane = i % 4, at = i / 4;
      if (offsets[at] >= 0)
        expected[plane * count + at % count] += weights[at] * source[9 * plane + offsets[at]];
    }
    BlendFloats({offsets.data(), weights.data(), taps, count},
                {4, source.data(), 9, sums.data(), count});
    ASSERT_TRUE(Near(sums, expected, 1e-6));
  }
}

TEST_P(Gathering, WarpsReadOnlyThePixelsAroundEachPoint) {
  constexpr int32_t kWidth = 5, kHeight = 4, kCount = 203;
  const Guarded<float> image = RandomFloats(int64_t{kWidth} * kHeight),
                       points = RandomFloats(2 * int64_t{kCount}, 1.6F), sums(kCount);
  image[kWidth + 1] = NAN;
  points[0] = 1e30F;
  for (const bool repeats_border : {false, true}) {
    std::vector<double> expected(kCount);
    for (int64_t i = 0; i < kCount * int64_t{kWidth} * kHeight; ++i) {
      const int64_t point = i % kCount, pixel = i / kCount;
      const auto share = [&](double coordinate, int64_t place, double size) {
        const double position = (coordinate + 1) * size / 2 - 0.5;
        const double gap = (repeats_border ? std::clamp(position, 0.0, size - 1) : position) -
                           static_cast<double>(place);
        return gap >= -1 && gap < 1 ? 1 - std::abs(gap) : -1;
      };
      const double x = share(points[2 * point], pixel % kWidth, kWidth),
                   y = share(points[2 * point + 1], pixel / kWidth, kHeight);
      if (x >= 0 && y >= 0) expected[point] += x * y * image[pixel];
    }
    WarpBilinearly({points.data(),
                    kCount,
                    {kWidth, kWidth, 0.5F},
                    {kHeight, kHeight, 0.5F},
                    kWidth,
                    repeats_border},
                   {1, image.data(), 0, sums.data(), 0});
    EXPECT_TRUE(Near(sums, expected, 2e-6));
  }
}

}  // namespace
}  // namespace mrt::kernels
