#include "cc/kernels/winograd.h"

#include <algorithm>

#include "cc/kernels/gemm.h"
#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Winograd);

Axis RandomThreeWideAxis() {
  const int64_t input = RandomInt(3, 9), padding = RandomInt(0, 2);
  return {.input = input, .output = input + 2 * padding - 2, .kernel = 3, .padding = padding};
}

TEST_P(Winograd, TheTransformsMakeAConvolution) {
  for (int round = 0; round < 8; ++round) {
    const Window window = {.batch = 2, .y = RandomThreeWideAxis(), .x = RandomThreeWideAxis()};
    const int64_t depth = RandomInt(kWinogradChannels, 19), count = WinogradTiles::Total(window);
    const Guarded<float> input = RandomFloats(window.input_pixels() * depth),
                         bias = RandomFloats(kPanelWidth);
    const Guarded<float> panel = RandomFloats(9 * depth * kPanelWidth);
    const Guarded<float> residual = RandomFloats(window.output_pixels() * kPanelWidth),
                         output(residual.size());

    std::vector<double> expected(residual.begin(), residual.end());
    ForEachTap(window, [&](int64_t to, int64_t tap, int64_t from) {
      for (int64_t i = 0; i < depth * kPanelWidth; ++i) {
        expected[to * kPanelWidth + i % kPanelWidth] +=
            input[from * depth + i / kPanelWidth] * panel[tap * depth * kPanelWidth + i];
      }
    });
    for (size_t i = 0; i < expected.size(); ++i)
      expected[i] = std::max(expected[i] + bias[i % kPanelWidth], 0.0);

    const Guarded<float> v(kWinogradPositions * count * depth), u(4 * panel.size());
    const Guarded<float> m(kWinogradPositions * count * kPanelWidth);
    const WinogradMatrices inputs = {v.data(), count * depth},
                           weights = {u.data(), depth * kPanelWidth};
    const WinogradMatrices sums = {m.data(), count * kPanelWidth};
    WinogradInput({window, 0, count}, input.data(), depth, depth, inputs);
    WinogradWeights(panel.data(), depth * kPanelWidth, depth, weights);
    for (int i = 0; i < kWinogradPositions; ++i) {
      Gemm({{count, depth, inputs[i], depth}, weights[i], kPanelWidth, sums[i], kPanelWidth});
    }
    WinogradOutput({window, 0, count}, sums,
                   {kPanelWidth,
                    bias.data(),
                    residual.data(),
                    kPanelWidth,
                    output.data(),
                    kPanelWidth,
                    {Activation::kClamp, 0}});
    ASSERT_TRUE(Near(output, expected, 5e-5));
  }
}

TEST_P(Winograd, AGroupProductEqualsItsSeparateSteps) {
  if (!WinogradGroupMultiplier()) GTEST_SKIP();
  for (const int64_t depth : {16, 83}) {
    const int64_t size = kWinogradGroup * kPanelWidth, row_size = 6 * kWinogradGroup * depth;
    const Guarded<float> v = RandomFloats(6 * row_size), transposed(v.size());
    const Guarded<float> panel = RandomFloats(9 * depth * kPanelWidth), u(4 * panel.size());
    const Guarded<float> expected(kWinogradPositions * size), m = RandomFloats(expected.size());
    const WinogradMatrices weights = {u.data(), depth * kPanelWidth};
    WinogradWeights(panel.data(), depth * kPanelWidth, depth, weights);
    for (int i = 0; i < kWinogradPositions; ++i) {
      Gemm({{kWinogradGroup, depth, &v[i * kWinogradGroup * depth], depth},
            weights[i],
            kPanelWidth,
            &expected[i * size],
            kPanelWidth});
    }
    for (int64_t row = 0; row < 6 * row_size; row += row_size)
      Transpose(&v[row], depth, 6 * kWinogradGroup, depth, &transposed[row], 6 * kWinogradGroup);
    WinogradGroupMultiplier()({transposed.data(), panel.data(), depth, {m.data(), size}});
    ASSERT_TRUE(Near(m, {expected.begin(), expected.end()}, 1e-4));
  }
}

TEST_P(Winograd, TheTransformsOfLinesMakeAConvolution) {
  for (int round = 0; round < 12; ++round) {
    const int64_t kernel = RandomInt(3, 7), dilation = RandomInt(1, 3), padding = RandomInt(0, 4),
                  length = RandomInt(19, 30), channels = RandomInt(kWinogradChannels, 19);
    const Window window = {.batch = 2,
                           .x = {length, length + 2 * padding - (kernel - 1) * dilation, kernel, 1,
                                 padding, dilation}};
    const int64_t count = LineTiles::Total(window), depth = LineTiles::Pieces(window) * channels,
                  tap_size = channels * kPanelWidth;
    const Guarded<float> signal = RandomFloats(window.input_pixels() * channels),
                         taps = RandomFloats(kernel * tap_size), no_bias(kPanelWidth),
                         output(window.output_pixels() * kPanelWidth);
    std::vector<double> expected(output.size());
    ForEachTap(window, [&](int64_t to, int64_t tap, int64_t from) {
      for (int64_t i = 0; i < tap_size; ++i) {
        expected[to * kPanelWidth + i % kPanelWidth] +=
            signal[from * channels + i / kPanelWidth] * taps[tap * tap_size + i];
      }
    });

    const Guarded<float> v(kLinePositions * count * depth), u(kLinePositions * depth * kPanelWidth),
        m(kLinePositions * count * kPanelWidth);
    LineInput({window, 0, count}, signal.data(), channels, channels, {v.data(), count * depth});
    for (int64_t tap = 0; tap < kernel; tap += 3) {
      LineWeights(&taps[tap * tap_size], tap_size, kernel - tap, channels,
                  {&u[tap / 3 * tap_size], depth * kPanelWidth});
    }
    for (int64_t i = 0; i < kLinePositions; ++i) {
      Gemm({{count, depth, &v[i * count * depth], depth},
            &u[i * depth * kPanelWidth],
            kPanelWidth,
            &m[i * count * kPanelWidth],
            kPanelWidth});
    }
    LineOutput({window, 0, count}, {m.data(), count * kPanelWidth},
               {kPanelWidth, no_bias.data(), nullptr, 0, output.data(), kPanelWidth});
    ASSERT_TRUE(Near(output, expected, 5e-5)) << round;
  }
}

}  // namespace
}  // namespace mrt::kernels
