#include "cc/kernels/gather.h"

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Gathering);

TEST_P(Gathering, BlendsReadNothingAtAbsentOffsets) {
  const Guarded<float> source = RandomFloats(9);
  source[0] = NAN;
  for (int64_t count = 0; count < 36; ++count) {
    const int64_t taps = count % 5;
    const Guarded<int32_t> offsets = RandomInts<int32_t>(taps * count, -2, 8);
    for (int32_t& offset : offsets) offset = offset < 0 ? kAbsent : offset;
    const Guarded<float> weights = RandomFloats(taps * count), sums(count);
    std::vector<double> expected(count);
    for (int64_t at = 0; at < taps * count; ++at)
      expected[at % count] += offsets[at] < 0 ? 0 : weights[at] * source[offsets[at]];
    BlendFloats({offsets.data(), weights.data(), taps, count}, source.data(), sums.data());
    ASSERT_TRUE(Near(sums, expected, 1e-6));
  }
}

}  // namespace
}  // namespace mrt::kernels
