#include "cc/kernels/elementwise.h"

#include <algorithm>
#include <cmath>

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Elementwise);

// Small, middling and large values, and then the awkward ones.
Guarded<float> Samples() {
  constexpr float kSpecial[] = {0,  -0.0F, 1,     1e-30F, 3e38F,    -3e38F,    1e10F, -1e10F,
                                88, 88.6F, 89.5F, -87,    INFINITY, -INFINITY, NAN};
  const Guarded<float> samples = RandomFloats(3001);
  for (size_t i = 0; i < samples.size(); ++i)
    samples[i] *= i % 3 == 0 ? 1e-3F : i % 3 == 1 ? 4 : 80;
  std::ranges::copy(kSpecial, samples.end() - std::size(kSpecial));
  return samples;
}

double SigmoidOf(double x) { return 1 / (1 + std::exp(-x)); }
double HardsigmoidOf(double x) { return std::clamp(x + 3, 0.0, 6.0) / 6; }

TEST_P(Elementwise, UnaryFunctionsAreWithinAFewUnitsInTheLastPlace) {
  constexpr double kTiny = 2e-38;  // 32-bit ARM flushes subnormal numbers to zero.
  const struct {
    const char* name;
    const UnaryKernel& kernel;
    double (*reference)(double);
    double absolute = kTiny;
  } cases[] = {
      {"exp", Exp, std::exp},
      {"log", Log, std::log},
      {"sqrt", Sqrt, std::sqrt},
      {"rsqrt", Rsqrt, [](double x) { return 1 / std::sqrt(x); }},
      {"reciprocal", Reciprocal, [](double x) { return 1 / x; }},
      {"erf", Erf, std::erf},
      {"tanh", Tanh, std::tanh},
      {"sigmoid", Sigmoid, SigmoidOf},
      {"silu", Silu, [](double x) { return x * SigmoidOf(x); }},
      {"gelu", Gelu, [](double x) { return x * std::erfc(-x / std::sqrt(2)) / 2; }, 1e-7},
      {"gelu_tanh", GeluTanh,
       [](double x) { return x * SigmoidOf(std::sqrt(8 / M_PI) * (x + 0.044715 * x * x * x)); },
       1e-7},
      {"hardsigmoid", Hardsigmoid, HardsigmoidOf},
      {"hardswish", Hardswish, [](double x) { return x * HardsigmoidOf(x); }},
  };
  const Guarded<float> x = Samples();
  const Guarded<float> y(x.size());
  std::vector<double> expected(x.size());
  for (const auto& [name, kernel, reference, absolute] : cases) {
    kernel(x.data(), y.data(), x.size());
    std::ranges::transform(x, expected.begin(), reference);
    EXPECT_TRUE(Near(y, expected, absolute, 3.6e-7)) << name;
  }
}

TEST_P(Elementwise, ClampAndLeakyReluKeepNaN) {
  const float x[] = {-2, 0.5F, 7, NAN, -INFINITY};
  float y[5];
  Clamp(x, y, 5, 0, 6);
  EXPECT_TRUE(Near(y, {0, 0.5, 6, NAN, 0}, 0));
  Clamp(x, y, 5, 3, 1);
  EXPECT_TRUE(Near(y, {1, 1, 1, NAN, 1}, 0));
  LeakyRelu(x, y, 5, 0.25F);
  EXPECT_TRUE(Near(y, {-0.5, 0.5, 7, NAN, -INFINITY}, 0));
}

TEST_P(Elementwise, RowsAreAddedAndActivatedInPlace) {
  for (int64_t count = 1; count < 40; count += 3) {
    const int64_t stride = count + count % 2;
    const Guarded<float> terms = RandomFloats(3 * count), slopes = RandomFloats(count);
    const Guarded<float> data = RandomFloats(2 * stride + count);
    std::vector<double> expected(data.begin(), data.end());
    for (int64_t i = 0; i < 3 * count; ++i) {
      double& x = expected[i / count * stride + i % count];
      x += terms[i];
      if (x < 0) x *= slopes[i % count];
      if (x < 0) x = 0.5 * std::expm1(x);
    }
    AddRows(terms.data(), count, 3, count, data.data(), stride);
    Activate({.kind = Activation::kPrelu, .slopes = slopes.data()}, data.data(), 3, count, stride);
    Activate({Activation::kElu, 0.5F}, data.data(), 3, count, stride);
    EXPECT_TRUE(Near(data, expected, 3e-7));
  }
}

TEST_P(Elementwise, BinaryFunctionsAreExactAtEveryLengthAndStep) {
  const std::pair<const BinaryKernel&, float (*)(float, float)> cases[] = {
      {Add, [](float a, float b) { return a + b; }},
      {Subtract, [](float a, float b) { return a - b; }},
      {Multiply, [](float a, float b) { return a * b; }},
      {Divide, [](float a, float b) { return a / b; }},
      {Minimum, [](float a, float b) { return a < b || std::isnan(a) ? a : b; }},
      {Maximum, [](float a, float b) { return a > b || std::isnan(a) ? a : b; }},
  };
  for (int count = 0; count < 36; ++count) {
    const int a_step = count % 3 != 1;
    const int b_step = count % 4 != 2;
    const Guarded<float> a = RandomFloats(a_step ? count : 1);
    const Guarded<float> b = RandomFloats(b_step ? count : 1);
    if (a.size() > 2) a[1] = NAN;
    if (b.size() > 2) b[2] = NAN;
    const Guarded<float> y(count);
    std::vector<double> expected(count);
    for (const auto& [kernel, reference] : cases) {
      kernel(a.data(), a_step, b.data(), b_step, y.data(), count);
      for (int i = 0; i < count; ++i) expected[i] = reference(a[i * a_step], b[i * b_step]);
      ASSERT_TRUE(Near(y, expected, 0));
    }
  }
}

}  // namespace
}  // namespace mrt::kernels
