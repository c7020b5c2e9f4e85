#include "cc/kernels/pooling.h"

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

}  // namespace
}  // namespace mrt::kernels
