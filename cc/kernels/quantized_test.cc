#include "cc/kernels/quantized.h"

#include <cmath>

#include "cc/kernels/byte_winograd.h"
#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Bytes);

TEST_P(Bytes, RoundHalvesToEvenBeforeTheZeroPointIsAdded) {
  const float x[] = {1, 3, 5, -1, -3, 1e30F, -INFINITY, NAN};
  const uint8_t expected[] = {11, 13, 13, 11, 9, 255, 0, 0};
  uint8_t y[8];
  float back[8];
  QuantizeRun(x, y, 8, 0.5F, {11});
  DequantizeRun(y, back, 8, 2, 11);
  for (int i = 0; i < 8; ++i) {
    EXPECT_EQ(y[i], expected[i]);
    EXPECT_EQ(ByteRange{11}.Round(x[i] * 0.5F), expected[i]);
    EXPECT_EQ(back[i], (expected[i] - 11) * 2);
  }
}

TEST_P(Bytes, RunsAreExactAtEveryLength) {
  const auto table = RandomInts<uint8_t>(256, 0, 255);
  for (int count = 0; count < 140; count += 3) {
    const auto a = RandomInts<uint8_t>(count, 0, 255), b = RandomInts<uint8_t>(count, 0, 255);
    const Guarded<uint8_t> found(count), sums(count), products(count);
    const BytePair pair = {100, 7, 90, 33, 0.01F, {20, 20}};
    LookUp(a.data(), found.data(), count, table.data());
    AddBytes(a.data(), b.data(), sums.data(), count, pair);
    MultiplyBytes(a.data(), b.data(), products.data(), count, pair);
    for (int i = 0; i < count; ++i) {
      ASSERT_EQ(found[i], table[a[i]]);
      ASSERT_EQ(sums[i], pair.range.Round(((a[i] - 100) * 90 + (b[i] - 7) * 33) * pair.scale));
      ASSERT_EQ(products[i], pair.range.Round((a[i] - 100) * (b[i] - 7) * pair.scale));
    }
  }
}

TEST_P(Bytes, Transpose) {
  for (int round = 0; round < 200; ++round) {
    const int64_t rows = RandomInt(1, round % 3 ? 40 : 5),
                  columns = RandomInt(1, round % 4 ? 40 : 5);
    const int64_t from_stride = columns + (round % 5 == 0), to_stride = rows + (round % 7 == 0);
    const auto from = RandomInts<uint8_t>((rows - 1) * from_stride + columns, 1, 255);
    const Guarded<uint8_t> to((columns - 1) * to_stride + rows);
    TransposeBytes(from.data(), from_stride, rows, columns, to.data(), to_stride);
    for (int64_t i = 0; i < std::ssize(to); ++i)
      ASSERT_EQ(to[i],
                i % to_stride < rows ? from[i % to_stride * from_stride + i / to_stride] : 0);
  }
}

TEST_P(Bytes, ProductsAreExactForEveryTileShape) {
  for (int round = 0; round < 400; ++round) {
    const bool is_one_run = round % 7 == 0;  // As at a recurrent layer's step.
    const int64_t rows = is_one_run ? 1 : round % 50 == 8 ? 107 : round % 19 + 1;
    const int64_t taps = is_one_run ? 1 : RandomInt(1, 2),
                  depth = is_one_run ? 4 * RandomInt(1, 20) : RandomInt(1, 38);
    const int64_t columns = round % 2 ? RandomInt(1, 70) : 4 * RandomInt(1, 20);
    const int64_t padded = PanelCount(columns) * kPanelWidth;
    // The extremes would saturate a sum of pairs in 16 bits.
    const bool extreme = round % 5 == 0, asymmetric = round % 3 == 0;
    const auto a = RandomInts<uint8_t>(rows * taps * depth, extreme ? 255 : 0, 255);
    const auto b = RandomInts<int8_t>(columns * taps * depth, -128, extreme ? -128 : 127);
    const auto bias = RandomInts<int32_t>(padded, -9000, 9000),
               zero_points = RandomInts<int32_t>(padded, -128, 127);
    const Guarded<float> scales = RandomFloats(padded, 0.001F), shifts = RandomFloats(padded);
    std::vector<const void*> table(rows * taps);
    for (int64_t i = 0; i < rows * taps; ++i) table[i % taps * rows + i / taps] = &a[i * depth];

    const Guarded<int8_t> panels(padded * taps * ByteSteps(depth) * kBytesPerStep);
    const Guarded<int32_t> column_sums(padded), row_sums(rows);
    const Guarded<uint8_t> bytes(rows * columns);
    const Guarded<float> floats(rows * columns);
    ByteProduct product = {
        .input = {.count = rows, .depth = depth, .table = table.data(), .taps = taps},
        .input_zero_point = static_cast<int32_t>(RandomInt(0, 255)),
        .panels = panels.data(),
        .columns = columns,
        .column_sums = column_sums.data(),
        .weight_zero_points = asymmetric ? zero_points.data() : nullptr,
        .row_sums = row_sums.data(),
        .scales = scales.data(),
        .shifts = shifts.data(),
        .output_stride = columns,
        .bytes = bytes.data(),
        .bias = bias.data(),
        .range = {131, 2, 254},
        .floats = floats.data()};
    PackByteColumns(b.data(), columns, taps, depth, panels.data(), column_sums.data());
    SumRows(product.input, product.input_zero_point, row_sums.data());
    const Guarded<int16_t> room(ByteGemmRoom(rows, taps * ByteSteps(depth)));
    if (!room.empty()) product.room = room.data();
    ByteGemm(product);
    product.bytes = nullptr;
    ByteGemm(product);

    for (int64_t i = 0; i < rows * columns; ++i) {
      const int64_t row = i / columns, column = i % columns;
      int32_t sum = 0;
      for (int64_t k = 0; k < taps * depth; ++k) {
        sum += (a[row * taps * depth + k] - product.input_zero_point) *
               (b[column * taps * depth + k] - (asymmetric ? zero_points[column] : 0));
      }
      ASSERT_TRUE(
          IsRounded(bytes[i], product.range, sum + bias[column], scales[column], shifts[column]))
          << round;
      ASSERT_EQ(floats[i], sum * scales[column] + shifts[column]) << round;
    }
  }
}

TEST_P(Bytes, WinogradGivesTheSameBytesAsTheProduct) {
  if (!ByteWinograd()) GTEST_SKIP() << "this tier has no use for it";
  for (int round = 0; round < 24; ++round) {
    const auto axis = [] {
      const int64_t input = RandomInt(3, 7), padding = RandomInt(0, 2);
      return Axis{input, input + 2 * padding - 2, 3, 1, padding};
    };
    const Window window = {.batch = 2, .y = axis(), .x = axis()};
    const bool extreme = round == 0;
    const int64_t channels = extreme ? 1024 : 4 * RandomInt(8, 13), columns = RandomInt(1, 70);
    const int64_t padded = PanelCount(columns) * kPanelWidth, rows = window.output_pixels();
    const int32_t zero_point = extreme ? 0 : RandomInt(0, 255);
    const auto image =
        RandomInts<uint8_t>(window.input_pixels() * channels, extreme ? 255 : 0, 255);
    const auto weights = RandomInts<int8_t>(columns * 9 * channels, -128, extreme ? -128 : 127);
    const auto padding = RandomInts<uint8_t>(channels, zero_point, zero_point);
    const auto bias = RandomInts<int32_t>(padded, -9000, 9000);
    const Guarded<float> scales = RandomFloats(padded, extreme ? 4e-7F : 0.0005F),
                         shifts = RandomFloats(padded);
    const Guarded<int8_t> panels(padded * 9 * channels);
    const Guarded<int32_t> column_sums(padded);
    PackByteColumns(weights.data(), columns, 9, channels, panels.data(), column_sums.data());
    std::vector<const void*> table(rows * 9);
    PointAtTaps(window, {image.data(), channels, padding.data()}, 0, rows, table.data());

    const Guarded<uint8_t> expected(rows * columns), bytes(rows * columns);
    ByteProduct product = {
        .input = {.count = rows, .depth = channels, .table = table.data(), .taps = 9},
        .input_zero_point = zero_point,
        .panels = panels.data(),
        .columns = columns,
        .column_sums = column_sums.data(),
        .scales = scales.data(),
        .shifts = shifts.data(),
        .output_stride = columns,
        .bytes = expected.data(),
        .bias = bias.data(),
        .range = {131, 2, 254}};
    ByteGemm(product);
    const int64_t tiles = 2 * ByteTiles::Along(window.y) * ByteTiles::Along(window.x);
    const Guarded<int16_t> room(ByteTiles::Room(tiles, channels));
    product.input = {window.input_pixels(), channels, image.data(), channels};
    product.bytes = bytes.data();
    product.room = room.data();
    ByteWinograd()({window, 0, 1}, product);
    ByteWinograd()({window, 1, tiles - 1}, product);
    ASSERT_TRUE(std::ranges::equal(bytes, expected)) << round;
  }
}

}  // namespace
}  // namespace mrt::kernels
