#include "cc/kernels/rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "cc/base/arithmetic.h"
#include "cc/kernels/layout.h"
#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Rows);

constexpr int kCounts[] = {1, 3, 4, 7, 8, 15, 16, 17, 63, 64, 65, 100, 9001};

TEST_P(Rows, Reduce) {
  for (const int count : kCounts) {
    const Guarded<float> x = RandomFloats(count);
    EXPECT_NEAR(RowSum(x.data(), count), std::accumulate(x.begin(), x.end(), 0.0), 3e-5);
    EXPECT_NEAR(RowDot(x.data(), x.data(), count),
                std::inner_product(x.begin(), x.end(), x.begin(), 0.0), 1e-7 * count);
    EXPECT_EQ(RowMax(x.data(), count), std::ranges::max(x));
    EXPECT_EQ(RowMin(x.data(), count), std::ranges::min(x));
    x[count / 2] = NAN;
    EXPECT_TRUE(std::isnan(RowMax(x.data(), count)) && std::isnan(RowMin(x.data(), count)));
  }
}

TEST_P(Rows, SoftmaxIgnoresAnOffsetAndMaskedElements) {
  for (const int count : kCounts) {
    const Guarded<float> x = RandomFloats(count, 5);
    for (float& value : x) value -= 500;
    if (count > 1) x[1] = -INFINITY;
    double sum = 0;
    for (const double value : x) sum += std::exp(value);
    std::vector<double> expected(x.begin(), x.end());

    const Guarded<float> y(count);
    LogSoftmax(x.data(), y.data(), 1, count);
    for (double& value : expected) value -= std::log(sum);
    EXPECT_TRUE(Near(y, expected, 2e-6));
    Softmax(x.data(), x.data(), 1, count);
    for (double& value : expected) value = std::exp(value);
    EXPECT_TRUE(Near(x, expected, 0, 1e-6));
  }
}

TEST_P(Rows, ScoresBecomeTheSoftmaxOfWhatIsVisible) {
  constexpr int64_t kRows = 19;
  for (const int64_t count : {1, 7, 16, 49}) {
    const int64_t stride = RoundUp(count, kPanelWidth), visible = RandomInt(1, count);
    const Guarded<float> scores = RandomFloats(kRows * stride, 9), factors(kRows);
    std::fill_n(&scores[stride], count, -INFINITY);
    const Guarded<float> rows(kRows * count), expected(kRows * count);
    for (int64_t i = 0; i < kRows * count; ++i)
      rows[i] =
          i % count < visible + i / count ? scores[i / count * stride + i % count] : -INFINITY;
    Softmax(rows.data(), expected.data(), kRows, count);
    std::fill_n(&expected[count], count, 0);

    WeighScores({scores.data(), stride, kRows, count, visible, true}, factors.data());
    for (int64_t i = 0; i < kRows * count; ++i)
      rows[i] = scores[i / count * stride + i % count] * factors[i / count];
    EXPECT_TRUE(Near(rows, {expected.begin(), expected.end()}, 0, 1e-6)) << count;
  }
}

TEST_P(Rows, LayerNorm) {
  for (const int64_t count : kCounts) {
    const int64_t rows = count < 100 ? 19 : 2;
    const Guarded<float> x = RandomFloats(rows * count), weight = RandomFloats(count);
    const Guarded<float> bias = RandomFloats(count), y(rows * count), means(rows), scales(rows);
    LayerNorm({x.data(), weight.data(), bias.data(), y.data(), rows, count, 0.01F, means.data(),
               scales.data()});
    std::vector<double> expected;
    for (int64_t number = 0; number < rows; ++number) {
      const std::span row(&x[number * count], count);
      const double mean = std::accumulate(row.begin(), row.end(), 0.0) / count;
      double variance = 0;
      for (const float value : row) variance += (value - mean) * (value - mean) / count;
      for (int i = 0; i < count; ++i)
        expected.push_back((row[i] - mean) / std::sqrt(variance + 0.01) * weight[i] + bias[i]);
      EXPECT_NEAR(means[number], mean, 1e-6);
    }
    EXPECT_TRUE(Near(y, expected, 1e-6));
  }
}

TEST_P(Rows, ChannelsAreMeasuredAndRescaled) {
  for (int64_t channels = 1; channels < 40; channels += 3) {
    const int64_t pixels = RandomInt(1, 9), stride = channels + 1;
    const Guarded<float> x = RandomFloats(pixels * stride - 1),
                         factors = RandomFloats(3 * channels);
    const Guarded<float> squares(channels), y(pixels * channels);
    ChannelMoments(x.data(), stride, pixels, channels, factors.data(), squares.data());
    RescaleChannels(x.data(), stride, pixels, channels, factors.data(), y.data());
    std::vector<double> means(channels), spreads(channels), expected;
    for (int64_t i = 0; i < pixels * channels; ++i)
      means[i % channels] += x[i + i / channels] / pixels;
    for (int64_t i = 0; i < pixels * channels; ++i) {
      const double centred = x[i + i / channels] - means[i % channels];
      spreads[i % channels] += centred * centred;
      expected.push_back(centred * factors[channels + i % channels] +
                         factors[2 * channels + i % channels]);
    }
    EXPECT_TRUE(Near(squares, spreads, 1e-6));
    EXPECT_TRUE(Near(y, expected, 1e-6));
  }
}

TEST_P(Rows, DistancesToAnyNumberOfColumns) {
  constexpr int64_t kLength = 5;
  for (int64_t count = 1; count < 140; count += 3) {
    const Guarded<float> x = RandomFloats(kLength), columns = RandomFloats(kLength * count),
                         y(count);
    std::vector<double> expected(count);
    for (int64_t i = 0; i < kLength * count; ++i)
      expected[i % count] = std::hypot(expected[i % count], x[i / count] - columns[i]);
    DistancesToColumns(x.data(), columns.data(), kLength, count, count, y.data());
    ASSERT_TRUE(Near(y, expected, 0, 3e-7));
  }
}

TEST_P(Rows, SoftmaxOfColumnsIsThatOfRows) {
  constexpr int64_t kLength = 5;
  for (const int64_t count : {1, 7, 33, 300}) {
    const Guarded<float> x = RandomFloats(kLength * count, 20), y(kLength * count);
    x[0] = count == 7 ? NAN : -INFINITY;
    for (const bool logarithm : {false, true}) {
      std::vector<double> expected(x.size());
      for (int64_t column = 0; column < count; ++column) {
        float row[kLength];
        for (int64_t i = 0; i < kLength; ++i) row[i] = x[i * count + column];
        (logarithm ? LogSoftmax : Softmax)(row, row, 1, kLength);
        for (int64_t i = 0; i < kLength; ++i) expected[i * count + column] = row[i];
      }
      SoftmaxOfColumns(x.data(), y.data(), kLength, count, count, logarithm);
      ASSERT_TRUE(Near(y, expected, 3e-7, 1e-6));
    }
  }
}

}  // namespace
}  // namespace mrt::kernels
