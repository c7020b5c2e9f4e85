#include "cc/ops/shape/shape.h"

#include <numeric>

#include "cc/ops/copy/copy.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

using Elements = std::vector<double>;

Tensor Iota(const Dims& sizes, DType dtype = DType::kFloat32) {
  Elements elements(ElementCount(sizes));
  std::iota(elements.begin(), elements.end(), 0);
  return TensorOf(sizes, elements, dtype);
}

Value Ints(const Dims& dims) { return Value::NewIntList(dims); }

Tensor Quantized(const Elements& stored, double scale, int64_t zero_point) {
  const Tensor bytes = TensorOf({std::ssize(stored)}, stored, DType::kUInt8);
  return {bytes.storage(),
          DType::kQUInt8,
          bytes.sizes(),
          bytes.strides(),
          0,
          Quantizer::PerTensor(scale, zero_point)};
}

TEST(Reshape, ViewsWhereTheStridesAllowAndCopiesOtherwise) {
  const Tensor base = Iota({2, 3, 8});
  const Tensor sliced = Slice(base, 2, 0, 4);
  const Tensor view = Reshape(TestContext(), sliced, {6, 2, -1});
  EXPECT_EQ(view.strides(), (Dims{8, 2, 1}));
  EXPECT_EQ(view.storage().get(), base.storage().get());
  const Tensor copy = Reshape(TestContext(), sliced, {2, 12});
  EXPECT_NE(copy.storage().get(), base.storage().get());
  EXPECT_EQ(ElementsOf(copy), ElementsOf(sliced));
  EXPECT_ERROR(CallOperator("aten::view", {sliced, Ints({2, 12})}), kInvalidArgument, "reshape it");
  EXPECT_ERROR(Reshape(TestContext(), base, {5, -1}), kInvalidArgument, "cannot hold 48");
}

TEST(Views, SelectTheRightElements) {
  const Tensor matrix = Iota({3, 4});
  EXPECT_EQ(ElementsOf(Slice(matrix, 1, -3, INT64_MAX, 2)), (Elements{1, 3, 5, 7, 9, 11}));
  EXPECT_EQ(ElementsOf(Slice(matrix, 0, 1, {}, INT64_MAX)), (Elements{4, 5, 6, 7}));
  EXPECT_EQ(ElementsOf(Diagonal(matrix, -1, 0, 1)), (Elements{4, 9}));
  EXPECT_EQ(ElementsOf(Unfold(Iota({5}), 0, 3, 2)), (Elements{0, 1, 2, 2, 3, 4}));
  EXPECT_EQ(MoveDim(Iota({2, 3, 4}), 0, -1).sizes(), (Dims{3, 4, 2}));
  EXPECT_EQ(Expand(Iota({3, 1}), {2, -1, 4}).strides(), (Dims{0, 1, 0}));
  EXPECT_TRUE(Matches(ViewAsReal(ViewAsComplex(Iota({3, 2}))), Iota({3, 2})));
}

TEST(Views, KeepTheStepOfOneElement) {
  const Tensor row = Iota({1, 3});
  EXPECT_EQ(Slice(row, 0, {}, {}, 2).strides(), (Dims{6, 1}));
  EXPECT_EQ(Slice(row, 1, {}, {}, 5).strides(), (Dims{3, 5}));
  EXPECT_EQ(Slice(row, 0, 1, {}, 2).strides(), (Dims{6, 1}));
  EXPECT_EQ(Unfold(row, 1, 3, 4).strides(), (Dims{3, 4, 1}));
  for (const int64_t step : {INT64_MAX, INT64_MAX / 3, int64_t{1} << 46}) {
    EXPECT_EQ(Slice(Slice(row, 0, {}, {}, step), 0, 1, {}, step).sizes(), (Dims{0, 3}));
    EXPECT_EQ(ElementsOf(Unfold(row, 0, 1, step)), (Elements{0, 1, 2}));
  }
}

TEST(Views, NeverLeaveTheStorage) {
  const Tensor vector = Iota({4});
  EXPECT_ERROR(Select(vector, 0, 4), kInvalidArgument, "out of range");
  EXPECT_ERROR(Narrow(vector, 0, 2, INT64_MAX), kInvalidArgument, "do not lie within");
  EXPECT_ERROR(CallOperator("aten::as_strided", {vector, Ints({3}), Ints({2})}), kInvalidArgument,
               "its storage has");
}

TEST(Splitting, RefusesMorePiecesThanTheBudgetAllows) {
  Context context(1, 1 << 20);
  EXPECT_EQ(Chunk(context, Iota({5}), 3, 0).back().numel(), 1);
  EXPECT_THROW(Unbind(context, Expand(Iota({1}), {int64_t{1} << 40}), 0), Error);
}

TEST(Cat, PromotesAndKeepsChannelsLast) {
  const Tensor empty = TensorOf({0}, {});
  EXPECT_TRUE(Matches(Cat(TestContext(), {Iota({2, 1}, DType::kInt64), empty, Iota({2, 2})}, -1),
                      TensorOf({2, 3}, {0, 0, 1, 1, 2, 3})));
  const Tensor image = Clone(TestContext(), Iota({1, 2, 2, 2}), MemoryFormat::kChannelsLast);
  EXPECT_TRUE(Cat(TestContext(), {image, image}, 1).IsContiguous(MemoryFormat::kChannelsLast));
  EXPECT_ERROR(Cat(TestContext(), {image, Iota({2})}, 1), kInvalidArgument, "cannot concatenate");
}

TEST(Cat, RequantizesToTheFirstScale) {
  const Tensor joined = Cat(TestContext(), {Quantized({9}, 1, 4), Quantized({3, 255}, 2, 0)}, 0);
  EXPECT_EQ(ElementsOf(joined), (Elements{9, 10, 255}));
}

TEST(Pad, EveryMode) {
  const auto padded = [](const Dims& pads, PadMode mode) {
    return ElementsOf(Pad(TestContext(), Iota({1, 4}), pads, mode, 9));
  };
  EXPECT_EQ(padded({2, -1}, PadMode::kConstant), (Elements{9, 9, 0, 1, 2}));
  EXPECT_EQ(padded({2, 1}, PadMode::kReflect), (Elements{2, 1, 0, 1, 2, 3, 2}));
  EXPECT_EQ(padded({-1, 2}, PadMode::kReplicate), (Elements{1, 2, 3, 3, 3}));
  EXPECT_EQ(padded({2, 1}, PadMode::kCircular), (Elements{2, 3, 0, 1, 2, 3, 0}));
  EXPECT_ERROR(padded({4, 0}, PadMode::kReflect), kInvalidArgument, "too large");
  EXPECT_EQ(ElementsOf(Pad(TestContext(), Quantized({7}, 1, 4), {1, 0}, PadMode::kConstant)),
            (Elements{4, 7}));
}

TEST(Rearranging, MatchesPyTorch) {
  const Tensor matrix = Iota({2, 3});
  EXPECT_EQ(ElementsOf(Flip(TestContext(), matrix, {0, 1})), (Elements{5, 4, 3, 2, 1, 0}));
  EXPECT_EQ(ElementsOf(Roll(TestContext(), matrix, {-1}, {1})), (Elements{1, 2, 0, 4, 5, 3}));
  EXPECT_EQ(ElementsOf(Triu(TestContext(), matrix, 1)), (Elements{0, 1, 2, 0, 0, 5}));
  EXPECT_TRUE(Matches(CallOperator("aten::repeat", {Iota({2}), Ints({2, 2})}),
                      TensorOf({2, 4}, {0, 1, 0, 1, 0, 1, 0, 1})));
  const Value wide = CallOperator("aten::pixel_shuffle", {Iota({4, 1, 2}), 2});
  EXPECT_TRUE(Matches(wide, TensorOf({1, 2, 4}, {0, 2, 1, 3, 4, 6, 5, 7})));
  EXPECT_TRUE(Matches(CallOperator("aten::pixel_unshuffle", {wide, 2}), Iota({4, 1, 2})));
}

TEST(Resize, KeepsTheElementsAndZeroesNewOnes) {
  const Tensor tensor = Iota({3});
  CallOperator("aten::resize_", {tensor, Ints({2, 2})});
  EXPECT_TRUE(Matches(tensor, TensorOf({2, 2}, {0, 1, 2, 0})));
}

TEST(Fill, RefusesAValueThatOverflows) {
  EXPECT_ERROR(FillValue(TestContext(), Iota({1}, DType::kInt8), 200), kInvalidArgument,
               "overflow");
}

TEST(PixelShuffle, KeepsFloatsChannelsLastButNotQuantizedImages) {
  const Tensor image = MoveDim(RandomTensor({1, 4, 6, 8}, 1), -1, 1);
  const Value quantized =
      CallOperator("aten::quantize_per_tensor", {image, 0.1, 9, static_cast<int>(DType::kQUInt8)});
  for (const char* name : {"aten::pixel_shuffle", "aten::pixel_unshuffle"}) {
    EXPECT_TRUE(
        CallOperator(name, {image, 2}).AsTensor().IsContiguous(MemoryFormat::kChannelsLast));
    EXPECT_TRUE(CallOperator(name, {quantized, 2}).AsTensor().IsContiguous());
  }
}

TEST(Remap, LongRowsAreReversedAndMirrored) {
  for (const DType dtype : {DType::kUInt8, DType::kFloat32, DType::kInt64}) {
    const Tensor rows = Iota({1, 2, 50}, dtype);
    Elements flipped, padded;
    for (int i = 0; i < 100; ++i) flipped.push_back(99 - i);
    for (const int first : {0, 50}) {
      for (int i = -20; i < 53; ++i) padded.push_back(first + (i < 50 ? std::abs(i) : 98 - i));
    }
    EXPECT_EQ(ElementsOf(Flip(TestContext(), rows, {1, 2})), flipped);
    EXPECT_EQ(ElementsOf(Pad(TestContext(), rows, {20, 3}, PadMode::kReflect)), padded);
  }
}

TEST(Flip, ReversesAnyDimensionsOfAnyLayout) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Dims sizes, dims;
    for (int64_t dim = 0; dim <= round % 4; ++dim) {
      sizes.push_back(1 + random() % 9);
      if (random() % 2) dims.push_back(dim);
    }
    Tensor input = Scattered(sizes, round % 3 ? DType::kFloat32 : DType::kFloat16, random);
    if (round % 5) input = Clone(TestContext(), input);
    Value expected = input;
    for (const int64_t dim : dims) {
      std::vector<double> backward;
      for (int64_t i = sizes[dim]; i-- > 0;) backward.push_back(i);
      expected = CallOperator("aten::index_select",
                              {expected, dim, TensorOf({sizes[dim]}, backward, DType::kInt64)});
    }
    const Tensor flipped = Flip(TestContext(), input, dims);
    ASSERT_TRUE(Matches(flipped, expected, 0)) << round;
    ASSERT_FALSE(MayOverlap(flipped, input));
  }
}

}  // namespace
}  // namespace mrt::ops
