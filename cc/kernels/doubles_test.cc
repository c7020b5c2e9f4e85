#include "cc/kernels/doubles.h"

#include <algorithm>

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Doubles);

TEST_P(Doubles, AgreeWithTheCLibrary) {
  const struct {
    const char* name;
    const DoubleKernel& kernel;
    double (*reference)(double);
    double absolute = 0;
  } cases[] = {{"exp", DoubleExp, std::exp},
               {"log", DoubleLog, std::log},
               {"sin", DoubleSin, std::sin, 1e-18},
               {"cos", DoubleCos, std::cos, 1e-18},
               {"tanh", DoubleTanh, std::tanh},
               {"sigmoid", DoubleSigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }}};
  constexpr double kAwkward[] = {0,    1,   -1,       1e-310,    1e-200, 709,
                                 -740, 1e9, INFINITY, -INFINITY, NAN};
  const Guarded<float> random = RandomFloats(1001);
  const Guarded<double> x(random.size()), y(x.size());
  for (size_t i = 0; i < x.size(); ++i) x[i] = random[i] * std::pow(7.1, i % 6);
  std::ranges::copy(kAwkward, x.begin());
  for (const auto& [name, kernel, reference, absolute] : cases) {
    kernel(x.data(), y.data(), std::ssize(x));
    for (size_t i = 0; i < x.size(); ++i) {
      const double expected = reference(x[i]);
      ASSERT_TRUE(y[i] == expected || (std::isnan(y[i]) && std::isnan(expected)) ||
                  std::abs(y[i] - expected) <= absolute + 1e-15 * std::abs(expected))
          << name << " of " << x[i] << " is off by " << y[i] - expected;
    }
  }
}

}  // namespace
}  // namespace mrt::kernels
