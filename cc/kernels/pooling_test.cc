#include "cc/kernels/pooling.h"

#include <algorithm>
#include <cmath>

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Boxes);

TEST_P(Boxes, MaximumAndAverageKeepNaN) {
  for (int64_t channels = 1; channels < 90; ++channels) {
    const int64_t depth = RandomInt(1, 2), height = RandomInt(1, 3), width = RandomInt(1, 4);
    const Guarded<float> input = RandomFloats(depth * height * width * channels), output(channels);
    input[RandomInt(0, input.size() - 1)] = NAN;
    std::vector<double> maxima(channels, -INFINITY), averages(channels);
    for (size_t i = 0; i < input.size(); ++i) {
      if (input[i] > maxima[i % channels] || std::isnan(input[i])) maxima[i % channels] = input[i];
      averages[i % channels] += input[i] / 7.0;
    }
    const Box<float> box = {input.data(),
                            channels,
                            {depth, height, width},
                            {height * width * channels, width * channels, channels}};
    BoxMaximum(box, output.data());
    ASSERT_TRUE(Near(output, maxima, 0));
    BoxAverage(box, 7, output.data());
    ASSERT_TRUE(Near(output, averages, 3e-7));
  }
}

TEST_P(Boxes, OfBytesAreExact) {
  for (int64_t channels = 1; channels < 300; channels += 7) {
    const auto input = RandomInts<uint8_t>(4 * channels, 0, 255);
    const Guarded<uint8_t> maxima(channels), averages(channels);
    const Box<uint8_t> box = {input.data(), channels, {1, 2, 2}, {0, 2 * channels, channels}};
    ByteBoxMaximum(box, maxima.data());
    ByteBoxAverage(box, 0.25F, 7, averages.data());
    for (int64_t c = 0; c < channels; ++c) {
      const int four[] = {input[c], input[channels + c], input[2 * channels + c],
                          input[3 * channels + c]};
      ASSERT_EQ(maxima[c], std::ranges::max(four));
      ASSERT_EQ(averages[c], std::nearbyint((four[0] + four[1] + four[2] + four[3]) / 4.0 - 7) + 7);
    }
  }
}

}  // namespace
}  // namespace mrt::kernels
