// Ordinary operators on quantized tensors. The expected values are PyTorch's.
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

using Numbers = std::vector<double>;

Tensor Bytes(const Dims& sizes, const Numbers& real, Affine affine = {0.5, 10}) {
  return Quantize(TestContext(), TensorOf(sizes, real), DType::kQUInt8, affine);
}

Numbers Reals(const Value& value) {
  const Tensor& tensor = value.AsTensor();
  return ElementsOf(IsQuantized(tensor.dtype()) ? Dequantize(TestContext(), tensor) : tensor);
}

// Its columns have the scales 1, 0.5 and 0.25.
Tensor ByColumn() {
  return CallOperator("aten::quantize_per_channel",
                      {TensorOf({2, 3}, {1, 2, 3, 4, 5, 6}), TensorOf({3}, {1, 0.5, 0.25}),
                       TensorOf({3}, {0, 1, 2}, DType::kInt64), 1, static_cast<int>(DType::kQInt8)})
      .AsTensor();
}

TEST(QuantizedComparison, ComparesRealValues) {
  const Tensor x = Bytes({3}, {-1, 0, 2});
  EXPECT_EQ(Reals(CallOperator("aten::gt.Scalar", {x, -0.25})), (Numbers{0, 1, 1}));
  EXPECT_EQ(Reals(CallOperator("aten::eq.Tensor", {x, Bytes({3}, {-1, 1, 2}, {0.25, 99})})),
            (Numbers{1, 0, 1}));
  EXPECT_EQ(Reals(CallOperator("aten::le.Tensor", {TensorOf({1}, {0}), x})), (Numbers{0, 1, 1}));
  EXPECT_EQ(Reals(CallOperator("aten::ne.Scalar", {ByColumn(), 5})), (Numbers{1, 1, 1, 1, 0, 1}));
}

TEST(QuantizedComparison, EqualTensorsHaveEqualParameters) {
  const Tensor x = Bytes({2}, {1, 2});
  EXPECT_TRUE(CallOperator("aten::equal", {x, Bytes({2}, {1, 2})}).AsBool());
  EXPECT_FALSE(CallOperator("aten::equal", {x, Bytes({2}, {1, 3})}).AsBool());
  EXPECT_FALSE(CallOperator("aten::equal", {x, Bytes({2}, {2, 4}, {1, 10})}).AsBool());
  EXPECT_FALSE(CallOperator("aten::equal", {x, TensorOf({2}, {1, 2})}).AsBool());
}

TEST(QuantizedReduction, KeepsTheParameters) {
  const Tensor x = Bytes({2, 3}, {-4, 0, 4, 3, 1, 2});
  const Value largest = CallOperator("aten::max.dim", {x, 1});
  EXPECT_EQ(Reals(largest.AsTuple()[0]), (Numbers{4, 3}));
  EXPECT_EQ(Reals(largest.AsTuple()[1]), (Numbers{2, 0}));
  EXPECT_EQ(Reals(CallOperator("aten::min", {x})), (Numbers{-4}));
  const Value deviation = CallOperator("aten::std.dim", {x, Value::NewIntList({1})});
  EXPECT_EQ(Reals(deviation), (Numbers{4, 1}));
  EXPECT_EQ(AffineOf(deviation.AsTensor()), AffineOf(x));
}

TEST(QuantizedLayers, PreluAndGridSample) {
  EXPECT_EQ(Reals(CallOperator("aten::prelu", {Bytes({2}, {-4, 3}), Bytes({1}, {0.5})})),
            (Numbers{-2, 3}));
  // These slopes' parameters hold nothing above 0.25, which then stands for the positive slope
  // of 1.
  const Tensor slope = Bytes({1}, {0.125}, {1.0 / 512, 127});
  EXPECT_EQ(Reals(CallOperator("quantized::prelu", {Bytes({2}, {-4, 4}), slope, 0.5, 10})),
            (Numbers{-0.5, 1}));
  // The second point lies outside, where the real value is zero.
  EXPECT_EQ(
      Reals(CallOperator("aten::grid_sampler", {Bytes({1, 1, 1, 2}, {1, 4}),
                                                TensorOf({1, 1, 2, 2}, {0, 0, 9, 9}), 0, 0, true})),
      (Numbers{2.5, 0}));
}

TEST(QuantizedWrites, MaskedFillRoundsItsValue) {
  const Tensor mask = TensorOf({2}, {0, 1}, DType::kBool);
  EXPECT_EQ(Reals(CallOperator("aten::masked_fill_.Scalar", {Bytes({2}, {1, 2}), mask, -1.4})),
            (Numbers{1, -1.5}));
}

TEST(ChannelScales, FollowTheirChannelsThroughViews) {
  const Tensor x = ByColumn();
  EXPECT_EQ(Reals(Select(x, 0, -1)), (Numbers{4, 5, 6}));
  EXPECT_EQ(AffineOf(Select(x, 1, -1)), (Affine{0.25, 2}));
  EXPECT_EQ(AffineOf(Slice(x, 1, 1, 2)), (Affine{0.5, 1}));
  EXPECT_EQ(Reals(Slice(x, 1, 0, {}, 2)), (Numbers{1, 3, 4, 6}));
  EXPECT_EQ(Unsqueeze(x, 1).quantizer().axis, 2);
  EXPECT_EQ(Squeeze(Unsqueeze(x, 0), 0).quantizer().axis, 1);
  EXPECT_EQ(Reals(Reshape(TestContext(), x, {2, 3, 1})), Reals(x));
  EXPECT_ERROR(Reshape(TestContext(), x, {3, 2}), kInvalidArgument, "needs 2 scales");
  EXPECT_EQ(Reals(Transpose(x, 0, 1)), (Numbers{1, 4, 2, 5, 3, 6}));
  EXPECT_ERROR(Diagonal(x, 0, 0, 1), kInvalidArgument, "per channel");
}

TEST(ChannelScales, ApplyToWrites) {
  EXPECT_EQ(Reals(CallOperator("aten::fill_.Scalar", {ByColumn(), 1.3})),
            (Numbers{1, 1.5, 1.25, 1, 1.5, 1.25}));
}

}  // namespace
}  // namespace mrt::ops
