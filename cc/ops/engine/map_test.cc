#include "cc/ops/engine/map.h"

#include <random>

#include "cc/ops/copy/copy.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

using enum DType;

Tensor Difference(const Operand& a, const Operand& b) {
  return Map<float, double, int64_t>(TestContext(), [](auto x, auto y) { return x - y; }, a, b);
}

TEST(Map, BroadcastsAndConvertsOperandsOfAnyLayout) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    Dims shape(random() % 5);
    for (int64_t& size : shape) size = random() % 6;
    if (round < 12)
      shape = round % 2 ? Dims{3, 15, 1500} : Dims{3, 1500, 15};  // Tiles and threads.
    Dims narrowed = shape;
    for (int64_t& size : narrowed) size = random() % 3 == 0 ? 1 : size;
    const Tensor a = Scattered(shape, round % 3 ? kFloat32 : kFloat64, random);
    const Tensor b = Scattered(narrowed, kFloat32, random);
    std::vector<double> expected = ElementsOf(a);
    const std::vector<double> subtrahends = ElementsOf(b.BroadcastTo(shape));
    for (size_t i = 0; i < expected.size(); ++i) expected[i] -= subtrahends[i];
    ASSERT_TRUE(Matches(Difference(a, b), TensorOf(shape, expected, a.dtype()), 0)) << round;
  }
}

TEST(Map, GathersOverlappingWindowsAfresh) {
  const Tensor windows = RandomTensor({8000}, 1).View({3, 1500}, {2048, 2}, 0);
  EXPECT_TRUE(Matches(Difference(windows, 0), windows, 0));
}

TEST(Map, PromotesByRankAndThenByCategory) {
  const auto vector = [](DType dtype) { return TensorOf({1}, {1}, dtype); };
  const auto single = [](DType dtype) { return TensorOf({}, {1}, dtype); };
  EXPECT_EQ(CommonDType({vector(kUInt8), vector(kInt8)}), kInt16);
  EXPECT_EQ(CommonDType({vector(kFloat16), single(kFloat64)}), kFloat16);
  EXPECT_EQ(CommonDType({vector(kInt32), single(kFloat64)}), kFloat64);
  EXPECT_EQ(CommonDType({vector(kInt32), 2.5}), kFloat32);
  EXPECT_EQ(CommonDType({single(kUInt8), 1000}), kUInt8);
  EXPECT_EQ(CommonDType({vector(kBool), 1}), kInt64);
  EXPECT_EQ(CommonDType({vector(kFloat64), Scalar(ComplexNumber{0, 1})}), kComplex128);
}

TEST(Map, NarrowIntegersWrap) {
  EXPECT_TRUE(
      Matches(Difference(TensorOf({2}, {3, 200}, kUInt8), 5), TensorOf({2}, {254, 195}, kUInt8)));
}

TEST(Map, ChannelsLastFlowsThroughFromEitherOperand) {
  const Tensor image =
      Clone(TestContext(), RandomTensor({1, 8, 5, 5}, 1), MemoryFormat::kChannelsLast);
  const Tensor scales = RandomTensor({1, 8, 1, 1}, 2);
  EXPECT_TRUE(Difference(image, scales).IsContiguous(MemoryFormat::kChannelsLast));
  EXPECT_TRUE(Difference(scales, image).IsContiguous(MemoryFormat::kChannelsLast));
  EXPECT_TRUE(Difference(1, image).IsContiguous(MemoryFormat::kChannelsLast));
}

TEST(Map, DropsTheStrideThatASliceLeftToOneElement) {
  const Tensor row = RandomTensor({3}, 1);
  EXPECT_EQ(Difference(row.View({1}, {2}, 0), 1).strides(), (Dims{1}));
  EXPECT_EQ(Difference(row.View({1, 3}, {6, 1}, 0), 1).strides(), (Dims{3, 1}));
  EXPECT_EQ(Difference(row.View({1, 3, 1, 1}, {6, 1, 1, 1}, 0), 1).strides(), (Dims{3, 1, 1, 1}));
}

TEST(Map, RefusesWhatItCannotCompute) {
  EXPECT_ERROR(Difference(RandomTensor({2}, 1), RandomTensor({3}, 1)), kInvalidArgument,
               "broadcast");
  EXPECT_ERROR(Difference(TensorOf({1}, {1}, kComplex64), 1), kUnsupported, "complex64");
}

}  // namespace
}  // namespace mrt::ops
