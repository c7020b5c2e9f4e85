#include "cc/kernels/gather.h"

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Gathering);

TEST_P(Gathering, BlendsReadNothingAtAbsentOffsets) {
  const Guarded<float> source = RandomFloats(4 * 9);
  for (const int plane : {0, 1, 2, 3}) source[9 * plane] = NAN;
  for (int64_t count = 0; count < 36; ++count) {
    const int64_t taps = count % 5;
    const Guarded<int32_t> offsets = RandomInts<int32_t>(taps * count, -2, 8);
    for (int32_t& offset : offsets) offset = offset < 0 ? kAbsent : offset;
    const Guarded<float> weights = RandomFloats(taps * count), sums(4 * count);
    std::vector<double> expected(4 * count);
    for (int64_t i = 0; i < 4 * taps * count; ++i) {
      const int64_t plane = i % 4, at = i / 4;
      if (offsets[at] >= 0)
        expected[plane * count + at % count] += weights[at] * source[9 * plane + offsets[at]];
    }
    BlendFloats({offsets.data(), weights.data(), taps, count},
                {4, source.data(), 9, sums.data(), count});
    ASSERT_TRUE(Near(sums, expected, 1e-6));
  }
}

}  // namespace
}  // namespace mrt::kernels
