#include "cc/kernels/halves.h"

#include <numeric>

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Halves);

constexpr int kInfinityBits = 0x7c00;

double ValueOf(int bits) {
  const int exponent = bits >> 10, fraction = bits & 0x3ff;
  return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
}

TEST_P(Halves, EveryOneWidensExactly) {
  const Guarded<uint16_t> bits(kInfinityBits + 3);
  std::iota(bits.begin(), bits.end(), 0x8000);
  std::vector<double> expected(kInfinityBits);
  for (int i = 0; i < kInfinityBits; ++i) expected[i] = -ValueOf(i);
  expected.insert(expected.end(), {-INFINITY, NAN, NAN});
  const Guarded<float> wide(bits.size());
  WidenHalves(bits.data(), wide.data(), bits.size());
  EXPECT_TRUE(Near(wide, expected, 0));
}

TEST_P(Halves, FloatsRoundToTheNearestAndTiesToEven) {
  const Guarded<float> wide(3 * kInfinityBits + 1);
  for (int i = 0; i < kInfinityBits; ++i) {
    const auto tie = static_cast<float>((ValueOf(i) + ValueOf(i + 1)) / 2);
    wide[3 * i] = std::nextafter(tie, 0.F);
    wide[3 * i + 1] = tie;
    wide[3 * i + 2] = std::nextafter(tie, INFINITY);
  }
  wide.back() = NAN;
  const Guarded<uint16_t> bits(wide.size());
  NarrowToHalves(wide.data(), bits.data(), wide.size());
  for (int i = 0; i < kInfinityBits; ++i) {
    ASSERT_EQ(bits[3 * i], i);
    ASSERT_EQ(bits[3 * i + 1], i + i % 2);
    ASSERT_EQ(bits[3 * i + 2], i + 1);
  }
  EXPECT_GT(bits.back() & 0x7fff, kInfinityBits);
}

}  // namespace
}  // namespace mrt::kernels
