#include "cc/kernels/depthwise.h"

#include <algorithm>

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(DepthwiseLines);

TEST_P(DepthwiseLines, MatchTheDefinition) {
  for (int round = 0; round < 300; ++round) {
    const Window window = {.y = RandomAxis(2),
                           .x = RandomAxis(round % 2 ? 40 : 8, round % 4 == 1 ? 13 : 7)};
    const int64_t channels = RandomInt(1, 40), stride = channels + RandomInt(0, 1);
    const Guarded<float> input = RandomFloats((window.input_pixels() - 1) * stride + channels);
    const Guarded<float> weights = RandomFloats(window.taps() * channels);
    const Guarded<float> bias = RandomFloats(channels), output(window.output_pixels() * channels);

    std::vector<double> expected(output.size());
    ForEachTap(window, [&](int64_t to, int64_t tap, int64_t from) {
      for (int64_t c = 0; c < channels; ++c) {
        expected[to * channels + c] += input[from * stride + c] * weights[tap * channels + c];
      }
    });
    for (size_t i = 0; i < expected.size(); ++i) {
      expected[i] = std::clamp(expected[i] + bias[i % channels], -1.0, 2.0);
    }

    std::vector<const float*> inputs(window.y.kernel);
    for (int64_t line = 0; line < window.output_lines(); ++line) {
      PointAtLines<float>(window, line, input.data(), stride, inputs.data());
      Depthwise({inputs.data(), window.y.kernel, stride, window.x, channels, weights.data(),
                 channels, &output[line * window.x.output * channels], channels},
                bias.data(), {Activation::kClamp, -1, 2});
    }
    ASSERT_TRUE(Near(output, expected, 2e-6)) << round;
  }
}

TEST_P(DepthwiseLines, OfNarrowGroupsMatchTheDefinition) {
  for (int round = 0, tried = 0; tried < 60; ++round) {
    ASSERT_LT(round, 1000);
    const int64_t members = 2 << round % 3, channels = members * RandomInt(1, 19);
    const Window window = {.x = RandomAxis(30, 3)};
    const GroupedDepthwise kernel = GroupedDepthwiseFor(window.x, channels, members);
    if (!kernel) continue;
    ++tried;
    const Guarded<float> input = RandomFloats(window.x.input * channels), bias(channels);
    const Guarded<float> weights = RandomFloats(members * window.taps() * channels),
                         output(window.x.output * channels);
    std::vector<double> expected(output.size());
    ForEachTap(window, [&](int64_t to, int64_t tap, int64_t from) {
      for (int64_t i = 0; i < channels * members; ++i) {
        const int64_t c = i / members, member = i % members;
        expected[to * channels + c] += input[from * channels + c / members * members + member] *
                                       weights[(member * window.taps() + tap) * channels + c];
      }
    });
    const std::vector<const float*> inputs(members, input.data());
    kernel({inputs.data(), members, channels, window.x, channels, weights.data(), channels,
            output.data(), channels},
           members, bias.data(), {});
    ASSERT_TRUE(Near(output, expected, 3e-6)) << round;
  }
}

TEST_P(DepthwiseLines, OfBytesAreExact) {
  for (int round = 0; round < 200; ++round) {
    const Window window = {.y = RandomAxis(2), .x = RandomAxis(round % 2 ? 40 : 8, 7)};
    const int64_t channels = RandomInt(1, 40);
    const auto input = RandomInts<uint8_t>(window.input_pixels() * channels, 0, 255);
    const auto weights = RandomInts<int16_t>(window.taps() * channels, -255, 255);
    const auto bias = RandomInts<int32_t>(channels, -9000, 9000);
    const Guarded<float> scales = RandomFloats(channels, 0.004F), shifts = RandomFloats(channels);
    const ByteScaling scaling = {static_cast<int32_t>(RandomInt(0, 255)),
                                 bias.data(),
                                 scales.data(),
                                 shifts.data(),
                                 {101, 3, 250}};
    const Guarded<uint8_t> output(window.output_pixels() * channels);

    std::vector<int32_t> sums(output.size());
    ForEachTap(window, [&](int64_t to, int64_t tap, int64_t from) {
      for (int64_t c = 0; c < channels; ++c) {
        sums[to * channels + c] +=
            (input[from * channels + c] - scaling.input_zero_point) * weights[tap * channels + c];
      }
    });
    std::vector<const uint8_t*> inputs(window.y.kernel);
    for (int64_t line = 0; line < window.output_lines(); ++line) {
      PointAtLines<uint8_t>(window, line, input.data(), channels, inputs.data());
      ByteDepthwise({inputs.data(), window.y.kernel, channels, window.x, channels, weights.data(),
                     channels, &output[line * window.x.output * channels], channels},
                    scaling);
    }
    for (size_t i = 0; i < sums.size(); ++i) {
      const size_t c = i % channels;
      ASSERT_TRUE(IsRounded(output[i], scaling.range, sums[i] + bias[c], scales[c], shifts[c]))
          << round;
    }
  }
}

}  // namespace
}  // namespace mrt::kernels
