#include "cc/kernels/planar.h"

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Planes);

TEST_P(Planes, MixTheirLines) {
  for (int round = 0; round < 60; ++round) {
    const int64_t width = RandomInt(kLeastPlanarWidth, 150), taps = RandomInt(1, 9),
                  outputs = RandomInt(1, 4);
    const Guarded<float> signal = RandomFloats(width + taps - 1), bias = RandomFloats(outputs),
                         weights = RandomFloats(taps * outputs), output(outputs * width);
    std::vector<const float*> inputs(taps);
    for (int64_t tap = 0; tap < taps; ++tap) inputs[tap] = &signal[tap];
    MixLines({inputs.data(), taps, width, weights.data(), outputs, bias.data(), outputs,
              output.data(), width});
    std::vector<double> expected;
    for (int64_t i = 0; i < outputs * width; ++i) {
      expected.push_back(bias[i / width]);
      for (int64_t tap = 0; tap < taps; ++tap)
        expected[i] += weights[tap * outputs + i / width] * signal[i % width + tap];
    }
    ASSERT_TRUE(Near(output, expected, 1e-5)) << round;
  }
}

}  // namespace
}  // namespace mrt::kernels
