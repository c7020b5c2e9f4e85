#include "cc/kernels/transcendental.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Transcendental);

constexpr double kSubnormal = 2e-38;  // 32-bit ARM flushes these to zero.
constexpr float kAwkward[] = {0,    -0.0F,  1,     -1,     2,        -2,        3,     -3,
                              0.5F, 1e-9F,  3e38F, 1e10F,  -1e9F,    88.6F,     89.2F, -87,
                              -200, 127.5F, 1e5F,  1e-25F, INFINITY, -INFINITY, NAN};

// Every awkward value `period` times in a row, over and over, and then ordinary ones.
Guarded<float> Arguments(size_t period = 1) {
  constexpr size_t kCount = std::size(kAwkward);
  const Guarded<float> x = RandomFloats(3001);
  for (size_t i = 0; i < x.size(); ++i) {
    const float range = i % 3 == 0 ? 1 : i % 3 == 1 ? 4 : 80;
    x[i] = i < kCount * kCount ? kAwkward[i / period % kCount] : x[i] * range;
  }
  return x;
}

double SoftplusOf(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

TEST_P(Transcendental, UnaryFunctionsAgreeWithTheCLibrary) {
  const struct {
    const char* name;
    UnaryKernel::Function* kernel;
    double (*reference)(double);
    double absolute = kSubnormal;
  } cases[] = {
      {"exp2", Exp2, std::exp2},
      {"expm1", Expm1, std::expm1},
      {"log2", Log2, std::log2},
      {"log10", Log10, std::log10},
      {"log1p", Log1p, std::log1p},
      {"erfc", Erfc, std::erfc},
      {"sin", Sin, std::sin, 1e-9},
      {"cos", Cos, std::cos, 1e-9},
      {"tan", Tan, std::tan},
      {"asin", Asin, std::asin},
      {"acos", Acos, std::acos},
      {"atan", Atan, std::atan},
      {"sinh", Sinh, std::sinh},
      {"cosh", Cosh, std::cosh},
      {"asinh", Asinh, std::asinh},
      {"acosh", Acosh, std::acosh},
      {"atanh", Atanh, std::atanh},
      {"sinc", Sinc,
       [](double x) {
         const double angle = static_cast<float>(x * std::numbers::pi_v<float>);
         return x == 0 ? 1 : std::sin(angle) / angle;
       },
       1e-9},
      {"mish", Mish, [](double x) { return x * std::tanh(SoftplusOf(x)); }},
      {"log_sigmoid", LogSigmoid, [](double x) { return -SoftplusOf(-x); }},
      {"softplus", [](const float* x, float* y, int64_t count) { Softplus(x, y, count, 2, 5); },
       [](double x) { return 2 * x > 5 ? x : SoftplusOf(2 * x) / 2; }},
      {"elu", [](const float* x, float* y, int64_t count) { Elu(x, y, count, 0.5F, 3, 2); },
       [](double x) { return x > 0 ? x / 2 : 3 * std::expm1(2 * x); }},
  };
  const Guarded<float> x = Arguments(), y(x.size());
  std::vector<double> expected(x.size());
  for (const auto& [name, kernel, reference, absolute] : cases) {
    kernel(x.data(), y.data(), x.size());
    std::ranges::transform(x, expected.begin(), reference);
    EXPECT_TRUE(Near(y, expected, absolute, 6e-7)) << name;
  }
}

TEST_P(Transcendental, BinaryFunctionsAgreeWithTheCLibrary) {
  const struct {
    const char* name;
    const BinaryKernel& kernel;
    double (*reference)(double, double);
    double relative;
    double absolute = kSubnormal;
  } cases[] = {
      {"pow", Pow, std::pow, 7e-8},
      {"atan2", Atan2, std::atan2, 6e-7},
      {"hypot", Hypot, std::hypot, 2e-7},
      {"fmod", TruncatedRemainder, std::fmod, 0},
      {"remainder", FlooredRemainder,
       [](double a, double b) {
         const double rest = std::fmod(a, b);
         return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
       },
       6e-8},
      {"logaddexp", LogAddExp,
       [](double a, double b) {
         return std::max(a, b) + SoftplusOf(a == b ? 0 : -std::abs(a - b));
       },
       4e-7, 2e-7},
      {"logaddexp2", LogAddExp2,
       [](double a, double b) {
         return std::max(a, b) + std::log2(1 + std::exp2(a == b ? 0 : -std::abs(a - b)));
       },
       4e-7, 3e-7},
      {"xlog1py", XLog1pY,
       [](double a, double b) { return a == 0 && !std::isnan(b) ? 0 : a * std::log1p(b); }, 4e-7},
      {"xlogy", XLogY,
       [](double a, double b) { return a == 0 && !std::isnan(b) ? 0 : a * std::log(b); }, 4e-7},
  };
  const Guarded<float> a = Arguments(), b = Arguments(std::size(kAwkward)), y(a.size());
  std::vector<double> expected(a.size());
  for (const auto& [name, kernel, reference, relative, absolute] : cases) {
    kernel(a.data(), 1, b.data(), 1, y.data(), a.size());
    std::ranges::transform(a, b, expected.begin(), reference);
    EXPECT_TRUE(Near(y, expected, absolute, relative)) << name;
  }
}

TEST_P(Transcendental, ErfinvIsWithinAFewUnitsOfTheRoot) {
  const Guarded<float> x = RandomFloats(1001), y(x.size());
  for (int bits = 1; bits <= 24; ++bits) x[bits] = 1 - std::ldexp(1.F, -bits);
  x[0] = -1;
  Erfinv(x.data(), y.data(), x.size());
  EXPECT_EQ(y[0], -INFINITY);
  for (size_t i = 1; i < x.size(); ++i) {
    EXPECT_LE(std::erf(std::abs(y[i]) * (1 - 5e-7)), std::abs(x[i])) << x[i];
    EXPECT_GE(std::erf(std::abs(y[i]) * (1 + 5e-7)), std::abs(x[i])) << x[i];
  }
}

TEST_P(Transcendental, WholePowersAndTheirLogarithmsAreExact) {
  for (const float base : {2.F, 10.F}) {
    float power = 1;
    for (int whole = 0; whole <= 10; ++whole, power *= base) {
      const auto exponent = static_cast<float>(whole);
      float result;
      Pow(&base, 0, &exponent, 0, &result, 1);
      EXPECT_EQ(result, power);
      (base == 2 ? Log2 : Log10)(&power, &result, 1);
      EXPECT_EQ(result, exponent);
      Exp2(&exponent, &result, 1);
      EXPECT_EQ(result, 1 << whole);
    }
  }
}

TEST_P(Transcendental, ComplexFunctionsWorkAtEveryLength) {
  for (int64_t count = 0; count < 36; ++count) {
    const Guarded<float> a = RandomFloats(2 * count), b = RandomFloats(2 * count);
    std::vector<double> sizes, angles, products;
    for (int64_t i = 0; i < 2 * count; i += 2) {
      const std::complex<double> z(a[i], a[i + 1]);
      const std::complex<double> product = z * std::complex<double>(b[i], b[i + 1]);
      sizes.push_back(std::abs(z));
      angles.push_back(std::arg(z));
      products.insert(products.end(), {product.real(), product.imag()});
    }
    const Guarded<float> size(count), angle(count), pairs(2 * count);
    ComplexAbs(a.data(), size.data(), count);
    ASSERT_TRUE(Near(size, sizes, 2e-7));
    ComplexAngle(a.data(), angle.data(), count);
    ASSERT_TRUE(Near(angle, angles, 5e-7));
    Polar(size.data(), angle.data(), pairs.data(), count);
    ASSERT_TRUE(Near(pairs, {a.begin(), a.end()}, 1e-6));
    ComplexMultiply(a.data(), b.data(), pairs.data(), count);
    ASSERT_TRUE(Near(pairs, products, 2e-7));
  }
}

}  // namespace
}  // namespace mrt::kernels
