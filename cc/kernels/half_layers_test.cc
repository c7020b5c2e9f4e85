#include "cc/kernels/half_layers.h"

#include "cc/kernels/halves.h"
#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

// Small whole numbers stay exact in 16 bits, so the results must equal those of floats.
TEST_ON_EVERY_TIER(InHalves);

Guarded<HalfBits> Narrowed(const Guarded<float>& floats) {
  Guarded<HalfBits> halves(floats.size());
  NarrowToHalves(floats.data(), reinterpret_cast<uint16_t*>(halves.data()), floats.size());
  return halves;
}

testing::AssertionResult AreEqual(const Guarded<HalfBits>& halves, const Guarded<float>& floats) {
  const Guarded<float> wide(halves.size());
  WidenHalves(reinterpret_cast<const uint16_t*>(halves.data()), wide.data(), halves.size());
  return Near(wide, {floats.begin(), floats.end()}, 0);
}

Activation ActivationOf(int round, const Guarded<float>& slopes) {
  return round % 2 ? Activation{Activation::kClamp, -20, 30}
                   : Activation{.kind = Activation::kPrelu, .slopes = slopes.data()};
}

TEST_P(InHalves, Products) {
  if (!NativeHalfLayers()) GTEST_SKIP() << "this tier has no 16-bit arithmetic";
  for (int round = 0; round < 30; ++round) {
    const int64_t rows = RandomInt(1, round % 8 ? 20 : 110), columns = RandomInt(1, 40);
    const int64_t depth = RandomInt(1, round % 4 ? 20 : 200);
    const auto a = RandomInts<float>(rows * depth, -2, 2),
               residual = RandomInts<float>(rows * columns, -9, 9);
    const auto panels = RandomInts<float>(PanelCount(columns) * kPanelWidth * depth, -2, 2);
    const auto bias = RandomInts<float>(columns, -2, 2);
    const Guarded<float> expected(rows * columns);
    Gemm({{rows, depth, a.data(), depth},
          panels.data(),
          columns,
          expected.data(),
          columns,
          bias.data(),
          residual.data(),
          columns,
          ActivationOf(round, bias)});
    const Guarded<HalfBits> input = Narrowed(a), sums = Narrowed(residual);
    NativeHalfLayers()->multiply({{rows, depth, input.data(), depth},
                                  panels.data(),
                                  columns,
                                  sums.data(),
                                  columns,
                                  bias.data(),
                                  sums.data(),
                                  columns,
                                  ActivationOf(round, bias)});
    ASSERT_TRUE(AreEqual(sums, expected)) << round;
  }
}

TEST_P(InHalves, DepthwiseLines) {
  if (!NativeHalfLayers()) GTEST_SKIP() << "this tier has no 16-bit arithmetic";
  for (int round = 0; round < 120; ++round) {
    const Axis x = RandomAxis(30, 7);
    const int64_t channels = RandomInt(1, 30);
    const auto line = RandomInts<float>(x.input * channels, -9, 9),
               bias = RandomInts<float>(channels, -2, 2);
    const auto weights = RandomInts<float>(x.kernel * channels, -9, 9);
    const Guarded<float> expected(x.output * channels);
    const float* lines = line.data();
    Depthwise(
        {&lines, 1, channels, x, channels, weights.data(), channels, expected.data(), channels},
        bias.data(), ActivationOf(round, bias));
    const Guarded<HalfBits> input = Narrowed(line), output(expected.size());
    const HalfBits* inputs = input.data();
    NativeHalfLayers()->depthwise({&inputs, 1, channels, x, channels, Narrowed(weights).data(),
                                   channels, output.data(), channels},
                                  Narrowed(bias).data(), ActivationOf(round, bias));
    ASSERT_TRUE(AreEqual(output, expected)) << round;
  }
}

}  // namespace
}  // namespace mrt::kernels
