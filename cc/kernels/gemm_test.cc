#include "cc/kernels/gemm.h"

#include <algorithm>
#include <cmath>

#include "cc/kernels/double_gemm.h"
#include "cc/kernels/testing.h"
#include "cc/kernels/window.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Products);

TEST_P(Products, EveryTileShapeWithBiasResidualAndClamp) {
  for (const int columns : {1, 2, 3, 4, 8, 12, 15, 16, 17, 24, 32, 40, 48, 63, 64, 80, 97, 135}) {
    for (const int rows : {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 40, 41, 259, 260}) {
      const int64_t depth = RandomInt(0, rows > 13 ? 4 : 13), gap = RandomInt(0, 2);
      const int64_t a_stride = depth + gap, c_stride = columns + gap;
      const Guarded<float> a = RandomFloats(rows * a_stride - gap), bias = RandomFloats(columns);
      const Guarded<float> b = RandomFloats(depth * columns),
                           c = RandomFloats(rows * c_stride - gap);
      const Guarded<float> panels(PanelCount(columns) * kPanelWidth * depth);
      PackRows(b.data(), columns, depth, columns, panels.data());
      const bool plain = RandomInt(0, 2) == 0;

      std::vector<double> expected(c.begin(), c.end());
      for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
          double& sum = expected[row * c_stride + column];
          sum = plain ? 0 : sum + bias[column];
          for (int k = 0; k < depth; ++k) sum += a[row * a_stride + k] * b[k * columns + column];
          if (!plain) sum = std::clamp(sum, -1.0, 0.5);
        }
      }
      Gemm({.input = {rows, depth, a.data(), a_stride},
            .panels = panels.data(),
            .columns = columns,
            .output = c.data(),
            .output_stride = c_stride,
            .bias = plain ? nullptr : bias.data(),
            .residual = plain ? nullptr : c.data(),
            .residual_stride = c_stride,
            .activation = plain ? Activation() : Activation{Activation::kClamp, -1, 0.5}});
      ASSERT_TRUE(Near(c, expected, 2e-6)) << rows << " x " << columns << " x " << depth;
    }
  }
}

TEST_P(Products, ConvolutionThroughATableOfTaps) {
  for (int round = 0; round < 40; ++round) {
    const Window window = {.batch = 2, .y = RandomAxis(4), .x = RandomAxis(6)};
    const int64_t channels = RandomInt(1, 9), columns = RandomInt(1, 35);
    const int64_t rows = window.output_pixels(), taps = window.taps();
    const Guarded<float> input = RandomFloats(window.input_pixels() * channels), zeros(channels);
    const Guarded<float> weights = RandomFloats(columns * channels * taps);
    const Guarded<float> scales = RandomFloats(columns), output(rows * columns);

    std::vector<double> expected(output.size());
    ForEachTap(window, [&](int64_t to, int64_t tap, int64_t from) {
      for (int64_t i = 0; i < columns * channels; ++i) {
        expected[to * columns + i / channels] +=
            input[from * channels + i % channels] * weights[i * taps + tap] * scales[i / channels];
      }
    });
    for (double& value : expected) value = std::tanh(value);

    const Guarded<float> panels(PanelCount(columns) * kPanelWidth * channels * taps);
    PackColumns({weights.data(), channels * taps, columns, channels, taps, scales.data()},
                panels.data());
    const Guarded<const void*> table(rows * taps);
    PointAtTaps(window, {input.data(), channels * 4, zeros.data()}, 0, rows, table.data());
    Gemm({.input = {.count = rows,
                    .depth = channels,
                    .table = table.data(),
                    .taps = taps,
                    .zeros = zeros.data()},
          .panels = panels.data(),
          .columns = columns,
          .output = output.data(),
          .output_stride = columns,
          .activation = {Activation::kTanh}});
    ASSERT_TRUE(Near(output, expected, 5e-6));
  }
}

TEST_P(Products, ThinOnesEqualTheUsualOnWholeNumbers) {
  for (int round = 0; round < 60; ++round) {
    const int64_t rows = RandomInt(1, 14), columns = RandomInt(1, kMostThinColumns);
    const int64_t taps = RandomInt(1, 3), depth = RandomInt(kLeastThinDepth, 37);
    const auto a = RandomInts<float>(rows * taps * depth, -9, 9),
               runs = RandomInts<float>(columns * taps * depth, -9, 9);
    const auto bias = RandomInts<float>(columns, -99, 99),
               residual = RandomInts<float>(rows * columns, -99, 99);
    std::vector<const void*> table(rows * taps);
    for (int64_t i = 0; i < rows * taps; ++i) table[i] = &a[i * depth];
    const Guarded<float> panel(kPanelWidth * taps * depth), usual(rows * columns),
        thin(rows * columns);
    PackColumns({runs.data(), taps * depth, columns, taps * depth}, panel.data());
    Product product = {{.count = rows, .depth = depth, .table = table.data(), .taps = taps},
                       panel.data(),
                       columns,
                       usual.data(),
                       columns,
                       bias.data(),
                       residual.data(),
                       columns,
                       {Activation::kClamp, -200, 150}};
    Gemm(product);
    product.panels = runs.data();
    product.output = thin.data();
    ThinGemm(product);
    ASSERT_TRUE(Near(thin, {usual.begin(), usual.end()}, 0)) << round;
  }
}

TEST_P(Products, OfDoubles) {
  for (int round = 0; round < 30; ++round) {
    const int64_t rows = RandomInt(1, 14), columns = RandomInt(1, 35),
                  depth = RandomInt(1, round % 5 ? 9 : 270);
    const auto a = RandomInts<double>(rows * depth, -9, 9),
               b = RandomInts<double>(depth * columns, -9, 9);
    const auto c = RandomInts<double>(rows * columns, -9, 9);
    std::vector<double> expected(c.size());
    for (int64_t i = 0; i < rows * columns * depth; ++i)
      expected[i / depth] +=
          a[i / depth / columns * depth + i % depth] * b[i % depth * columns + i / depth % columns];
    DoubleGemm({rows, columns, depth, a.data(), depth, b.data(), c.data(), columns});
    ASSERT_TRUE(std::ranges::equal(c, expected)) << round;
  }
}

TEST_P(Products, RowsThatShareTheirPlaceInTheCacheAreTransposedToo) {
  constexpr int64_t kStride = 256;
  for (const auto& [rows, columns] : {std::pair(9, 32), {35, 45}, {70, 256}}) {
    const Guarded<float> matrix = RandomFloats((rows - 1) * kStride + columns),
                         flipped(int64_t{rows} * columns);
    std::vector<double> expected(flipped.size());
    for (size_t i = 0; i < expected.size(); ++i)
      expected[i] = matrix[i % rows * kStride + i / rows];
    Transpose(matrix.data(), kStride, rows, columns, flipped.data(), rows);
    ASSERT_TRUE(Near(flipped, expected, 0));
  }
}

TEST_P(Products, RunsAreReversed) {
  for (int round = 0; round < 300; ++round) {
    const int64_t rows = RandomInt(1, 12), count = RandomInt(1, round % 2 ? 5 : 40),
                  size = round % 19 + 1, run = count * size;
    const auto bytes = RandomInts<uint8_t>(rows * run, 0, 255);
    const Guarded<uint8_t> reversed(bytes.size());
    ReverseRuns(bytes.data(), reversed.data(), rows, count, size);
    for (int64_t i = 0; i < rows * run; ++i)
      ASSERT_EQ(reversed[i], bytes[i / run * run + (count - 1 - i % run / size) * size + i % size]);
  }
}

// Small whole numbers stay exact in 16 bits, so any misplaced term shows.
TEST_P(Products, InHalfPrecisionMatchOnWholeNumbers) {
  for (int round = 0; round < 40; ++round) {
    const int64_t rows = RandomInt(1, round % 8 ? 20 : 110), columns = RandomInt(1, 40);
    const int64_t taps = RandomInt(1, 3), depth = RandomInt(1, round % 4 ? 20 : 150);
    const auto a = RandomInts<float>(rows * taps * depth, -3, 3);
    const auto panels = RandomInts<float>(PanelCount(columns) * kPanelWidth * taps * depth, -3, 3);
    const auto bias = RandomInts<float>(columns, -9000, 9000);
    const auto residual = RandomInts<float>(rows * columns, -9000, 9000);
    std::vector<const void*> table(rows * taps);
    for (int64_t i = 0; i < rows * taps; ++i) table[i] = &a[i * depth];
    const Guarded<float> full(rows * columns), half(rows * columns);
    Product product = {
        .input = {.count = rows, .depth = depth, .table = table.data(), .taps = taps},
        .panels = panels.data(),
        .columns = columns,
        .output = full.data(),
        .output_stride = columns,
        .bias = round % 3 ? bias.data() : nullptr,
        .residual = round % 5 ? residual.data() : nullptr,
        .residual_stride = columns,
        .activation = round % 2 ? Activation{Activation::kClamp, -20, 8000}
                                : Activation{Activation::kLeakyRelu, 0.5F}};
    Gemm(product);
    product.output = half.data();
    HalfGemm(product);
    ASSERT_TRUE(Near(half, {full.begin(), full.end()}, 0)) << round;
  }
}

TEST_P(Products, MixColumns) {
  for (int round = 0; round < 40; ++round) {
    const int64_t count = RandomInt(1, 20), width = RandomInt(1, 150);
    const Guarded<float> factors = RandomFloats(count), matrix = RandomFloats(count * width);
    std::vector<double> sums(width);
    for (int64_t i = 0; i < count * width; ++i) sums[i % width] += factors[i / width] * matrix[i];
    const Guarded<float> output(width);
    MixColumns(factors.data(), {matrix.data(), width, count, width}, output.data());
    ASSERT_TRUE(Near(output, sums, 2e-6));
  }
}

TEST_P(Products, DotColumnsAndTranspose) {
  for (int round = 0; round < 100; ++round) {
    const int64_t count = RandomInt(1, round % 4 == 0 ? 4 : 37);
    const int64_t depth = RandomInt(1, round % 4 == 1 ? 4 : 37);
    const Guarded<float> row = RandomFloats(depth), matrix = RandomFloats(count * depth);
    std::vector<double> dots(count), transposed(count * depth);
    for (int64_t i = 0; i < count * depth; ++i) {
      dots[i / depth] += row[i % depth] * matrix[i];
      transposed[i % depth * count + i / depth] = matrix[i];
    }
    const Guarded<float> output(count), flipped(count * depth);
    DotColumns(row.data(), {matrix.data(), depth, count, depth}, output.data());
    ASSERT_TRUE(Near(output, dots, 2e-6));
    Transpose(matrix.data(), depth, count, depth, flipped.data(), count);
    ASSERT_TRUE(Near(flipped, transposed, 0));
  }
}

}  // namespace
}  // namespace mrt::kernels
