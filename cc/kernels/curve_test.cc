#include "cc/kernels/curve.h"

#include <algorithm>
#include <bit>

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Curves);

// Between them they have poles, zeros, waves, overflow and a domain that ends.
TEST_P(Curves, KeepTheDigitsOfTheirFunctions) {
  double (*const functions[])(double) = {lgamma, tgamma, j0, y1, erfc, exp, log, tan};
  const Guarded<float> x(5003), y(x.size());
  for (float& value : x)
    value = std::bit_cast<float>(static_cast<int32_t>(RandomInt(100 << 23, 137 << 23))) *
            (RandomInt(0, 1) ? 1 : -1);
  std::ranges::copy(std::array<float, 8>{0, 1, 2, -3, 1e-40F, INFINITY, -INFINITY, NAN}, x.begin());
  for (const auto function : functions) {
    std::vector<double> expected;
    for (const float value : x) expected.push_back(static_cast<float>(function(value)));
    std::ranges::copy(x, y.begin());
    FollowCurve(*std::make_unique<Curve>(function), y.data(), y.data(), std::ssize(y));
    EXPECT_TRUE(Near(y, expected, 0, 6e-7));
  }
}

TEST(Curve, SeldomNeedsItsFunction) {
  const auto curve = std::make_unique<Curve>(static_cast<double (*)(double)>(lgamma));
  EXPECT_LT(std::count_if(curve->terms, curve->terms + Curve::kPiecesOfASign,
                          [](const float* terms) { return std::isnan(terms[0]); }),
            12);
}

}  // namespace
}  // namespace mrt::kernels
