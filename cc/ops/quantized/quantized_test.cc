#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

using Elements = std::vector<double>;

Value Ints(const Dims& dims) { return Value::NewIntList(dims); }
Tensor Real(const Value& quantized) { return Dequantize(TestContext(), quantized.AsTensor()); }

Tensor Quantized(const Value& real, Affine affine, DType dtype = DType::kQUInt8) {
  return Quantize(TestContext(), real.AsTensor(), dtype, affine);
}

Tensor RandomBytes(const Dims& sizes, uint32_t seed) {
  return Quantized(RandomTensor(sizes, seed), {0.008, 120});
}

// With a scale and a zero point of its own for each output.
Tensor RandomWeight(const Dims& sizes, int64_t axis) {
  Elements scales, zero_points;
  for (int64_t i = 0; i < sizes[axis]; ++i) {
    scales.push_back(0.008 + 0.001 * (i % 3));
    zero_points.push_back(i % 5 - 2);
  }
  return CallOperator("aten::quantize_per_channel",
                      {RandomTensor(sizes, 7), TensorOf({sizes[axis]}, scales),
                       TensorOf({sizes[axis]}, zero_points, DType::kInt64), axis,
                       static_cast<int>(DType::kQInt8)})
      .AsTensor();
}

// Each element is a nearest step to the real result, but for a tie and a rounded bias.
testing::AssertionResult IsRounded(const Value& quantized, const Value& real) {
  const Tensor& result = quantized.AsTensor();
  const auto [scale, zero_point] = AffineOf(result);
  const auto [lowest, highest] = RangeOf(result.dtype());
  if (result.sizes() != real.AsTensor().sizes())
    return testing::AssertionFailure() << Concat(result, " is not ", real);
  const Elements stored = ElementsOf(result), expected = ElementsOf(real.AsTensor());
  for (size_t i = 0; i < stored.size(); ++i) {
    const double steps = std::clamp<double>(expected[i] / scale + zero_point, lowest, highest);
    if (std::abs(stored[i] - steps) > 0.505)
      return testing::AssertionFailure() << stored[i] << " is not " << steps;
  }
  return testing::AssertionSuccess();
}

TEST(Quantize, RoundsHalvesToEvenAndSaturatesInEveryDType) {
  const Tensor real = TensorOf({4}, {0.25, 0.75, -1000, 1000});
  EXPECT_EQ(ElementsOf(Quantized(real, {0.5, 3})), (Elements{3, 5, 0, 255}));
  EXPECT_EQ(ElementsOf(Quantized(real, {0.5, 3}, DType::kQInt8)), (Elements{3, 5, -128, 127}));
  EXPECT_EQ(ElementsOf(Real(Quantized(real, {0.5, 3}, DType::kQInt32))),
            (Elements{0, 1, -1000, 1000}));
  EXPECT_ERROR(Quantized(real, {0.5, 256}), kInvalidArgument, "zero point 256");
  EXPECT_ERROR(Quantized(real, {0, 0}), kInvalidArgument, "scale");
}

TEST(QuantizedConvolution, IsTheRoundedRealConvolution) {
  const int64_t shapes[][3] = {{3, 20, 1}, {21, 70, 1}, {6, 9, 3}, {20, 20, 20}, {4, 8, 4}};
  for (const auto& [inputs, outputs, groups] : shapes) {
    const Tensor input = RandomBytes({2, inputs, 9, 16}, 1), bias = RandomTensor({outputs}, 2);
    const Tensor weight = RandomWeight({outputs, inputs / groups, 3, 3}, 0);
    const Value packed =
        CallOperator("quantized::conv2d_prepack",
                     {weight, bias, Ints({2, 1}), Ints({1, 1}), Ints({1, 1}), groups});
    const Value real = CallOperator("aten::conv2d", {Real(input), Real(weight), bias, Ints({2, 1}),
                                                     Ints({1}), Ints({1}), groups});
    EXPECT_TRUE(IsRounded(CallOperator("quantized::conv2d.new", {input, packed, 0.05, 100}), real));
    EXPECT_TRUE(Matches(CallOperator("quantized::conv2d_unpack", {packed}).ItemAt(0), weight));
    EXPECT_TRUE(IsRounded(
        CallOperator("quantized::conv2d_relu.new",
                     {ToByteDType(TestContext(), input, DType::kQInt8), packed, 0.05, -20}),
        CallOperator("aten::relu", {real})));
  }
}

TEST(QuantizedConvolution, TransposedInOneDimension) {
  const Tensor input = RandomBytes({1, 5, 9}, 1), weight = RandomWeight({5, 7, 3}, 1);
  const Value packed = CallOperator("quantized::conv_transpose1d_prepack",
                                    {weight, {}, Ints({2}), Ints({1}), Ints({1}), Ints({1}), 1});
  EXPECT_TRUE(
      IsRounded(CallOperator("quantized::conv_transpose1d", {input, packed, 0.02, 128}),
                CallOperator("aten::conv_transpose1d",
                             {Real(input), Real(weight), {}, Ints({2}), Ints({1}), Ints({1})})));
  EXPECT_TRUE(
      Matches(CallOperator("quantized::conv_transpose1d_unpack", {packed}).AsTuple()[0], weight));
}

TEST(QuantizedConvolution, ReadsEveryVersionOfItsState) {
  const Tensor weight = RandomWeight({2, 1, 3, 3}, 0);
  const Dims settings = {2, 2, 1, 0, 1, 1, 1, 0, 0, 2, 0};
  const auto tensors = [](double a, double b) {
    return Value::NewList({TensorOf({1}, {a}, DType::kInt64), TensorOf({1}, {b}, DType::kInt64)});
  };
  const Tensor settings_tensor = TensorOf({11}, {settings.begin(), settings.end()}, DType::kInt16);
  for (const Value& state :
       {Value::NewTuple({weight,
                         {},
                         tensors(2, 1),
                         tensors(0, 1),
                         tensors(1, 1),
                         TensorOf({1}, {2}, DType::kInt64)}),
        Value::NewTuple(
            {"2", Value::NewList({settings_tensor, weight}), Value::NewList({Value()})}),
        Value::NewTuple({3, Ints(settings), Value::NewList({{}, weight, {}})})}) {
    const Value packed = Object::Wrap("packed", nullptr);
    CallOperator("quantized::Conv2dPackedParamsBase.__setstate__", {packed, state});
    EXPECT_EQ(CallOperator("quantized::conv2d_stride", {packed}).AsInts(), (Dims{2, 1}));
    EXPECT_EQ(CallOperator("quantized::conv2d_padding", {packed}).AsInts(), (Dims{0, 1}));
    EXPECT_EQ(CallOperator("quantized::conv2d_dilation", {packed}).AsInts(), (Dims{1, 1}));
    EXPECT_EQ(CallOperator("quantized::conv2d_groups", {packed}).AsInt(), 2);
  }
  EXPECT_ERROR(CallOperator("quantized::Conv2dPackedParamsBase.__setstate__",
                            {Object::Wrap("packed", nullptr), Value::NewTuple({3})}),
               kInvalidArgument, "has no item");
}

TEST(QuantizedLinear, StaticDynamicAndHalf) {
  const Tensor input = RandomBytes({2, 3, 37}, 1), weight = RandomWeight({19, 37}, 0),
               bias = RandomTensor({19}, 2);
  const Value packed = CallOperator("quantized::linear_prepack", {weight, bias});
  EXPECT_TRUE(IsRounded(CallOperator("quantized::linear", {input, packed, 0.05, 128}),
                        CallOperator("aten::linear", {Real(input), Real(weight), bias})));

  const Tensor real = RandomTensor({37}, 3);
  const Value rounded = CallOperator("aten::quantize_per_tensor_dynamic",
                                     {real, static_cast<int>(DType::kQUInt8), false});
  EXPECT_TRUE(Matches(Real(rounded), real, 1.0 / 250));
  EXPECT_TRUE(Matches(CallOperator("quantized::linear_dynamic", {real, packed}),
                      CallOperator("aten::linear", {Real(rounded), Real(weight), bias})));

  const Value half =
      CallOperator("quantized::linear_prepack_fp16", {TensorOf({2, 1}, {2049, 1e6})});
  EXPECT_TRUE(Matches(CallOperator("quantized::linear_dynamic_fp16", {TensorOf({1}, {1}), half}),
                      TensorOf({2}, {2048, 65504}), 0));
}

TEST(QuantizedArithmetic, BroadcastsAndRounds) {
  const Tensor a = Transpose(RandomBytes({3, 50, 40}, 1), 1, 2),
               b = Quantized(RandomTensor({3, 40, 1}, 2), {0.03, 40});
  EXPECT_TRUE(IsRounded(CallOperator("quantized::add", {a, b, 0.013, 99}),
                        CallOperator("aten::add.Tensor", {Real(a), Real(b)})));
  EXPECT_TRUE(IsRounded(CallOperator("quantized::mul", {b, a, 0.007, 99}),
                        CallOperator("aten::mul.Tensor", {Real(a), Real(b)})));
  EXPECT_TRUE(IsRounded(CallOperator("quantized::mul.Scalar", {a, -3}),
                        CallOperator("aten::mul.Scalar", {Real(a), -3})));
  EXPECT_TRUE(IsRounded(CallOperator("quantized::add.Scalar", {a, 4}),
                        CallOperator("aten::add.Scalar", {Real(a), 4})));
  EXPECT_TRUE(IsRounded(CallOperator("quantized::cat", {Value::NewList({a, b}), 2, 0.01, 128}),
                        CallOperator("aten::cat", {Value::NewList({Real(a), Real(b)}), 2})));
}

TEST(OrdinaryOperators, TakeQuantizedInputs) {
  const Tensor input = Quantized(RandomTensor({1, 5, 6, 7}, 1), {0.01, -9}, DType::kQInt8);
  const std::pair<const char*, std::vector<Value>> calls[] = {
      {"aten::relu", {}},
      {"aten::hardtanh", {-0.5, 0.25}},
      {"aten::sigmoid", {}},
      {"aten::tanh", {}},
      {"aten::hardsigmoid", {}},
      {"aten::mean.dim", {Ints({2, 3})}},
      {"aten::max_pool2d", {Ints({2})}},
      {"aten::avg_pool2d", {Ints({3}), Ints({2}), Ints({1})}},
      {"aten::adaptive_avg_pool2d", {Ints({1, 1})}}};
  for (auto [name, arguments] : calls) {
    arguments.insert(arguments.begin(), input);
    const Value result = CallOperator(name, arguments);
    arguments[0] = Real(input);
    EXPECT_TRUE(IsRounded(result, CallOperator(name, arguments))) << name;
  }
  EXPECT_EQ(AffineOf(CallOperator("aten::tanh", {RandomBytes({1}, 1)}).AsTensor()),
            (Affine{2.0 / 256, 128}));
}

TEST(QuantizedBatchNorm, IsTheRoundedRealOne) {
  const Tensor input = RandomBytes({2, 3, 4, 5}, 1), weight = RandomTensor({3}, 2),
               bias = RandomTensor({3}, 3);
  const Tensor mean = RandomTensor({3}, 4), variance = TensorOf({3}, {0.5, 1, 2});
  EXPECT_TRUE(IsRounded(CallOperator("quantized::batch_norm2d",
                                     {input, weight, bias, mean, variance, 1e-3, 0.02, 128}),
                        CallOperator("aten::batch_norm", {Real(input), weight, bias, mean, variance,
                                                          false, 0.1, 1e-3, false})));
}

TEST(QuantizedGru, FollowsTheFloatOne) {
  const Tensor input = RandomTensor({4, 2, 8}, 1), hidden = RandomTensor({1, 2, 3}, 2),
               bias = RandomTensor({9}, 3);
  const Tensor from_input = RandomWeight({9, 8}, 0), from_hidden = RandomWeight({9, 3}, 0);
  const Value cell =
      CallOperator("quantized::make_quantized_cell_params_dynamic",
                   {CallOperator("quantized::linear_prepack", {from_input, bias}),
                    CallOperator("quantized::linear_prepack", {from_hidden, bias}), bias, bias});
  const auto gru = [&](const char* name, std::vector<Value> weights) {
    return CallOperator(name, {input, hidden, Value::NewList(std::move(weights)), true, 1, 0.0,
                               false, false, false});
  };
  EXPECT_TRUE(Matches(gru("aten::quantized_gru.input", {cell}),
                      gru("aten::gru.input", {Real(from_input), Real(from_hidden), bias, bias}),
                      0.02));
}

TEST(QuantizedEmbedding, LooksUpAndSumsRows) {
  const Tensor table = TensorOf({3, 2}, {0, 15, 1, 31, -2, 5.5});
  const Tensor indices = TensorOf({3}, {2, 0, 1}, DType::kInt64),
               offsets = TensorOf({2}, {0, 1}, DType::kInt32);
  const Tensor sums = TensorOf({2, 2}, {-2, 5.5, 1, 46});
  const Value rows = CallOperator("quantized::embedding_bag_4bit_prepack", {table});
  EXPECT_TRUE(Matches(
      CallOperator("quantized::embedding_bag_4bit_rowwise_offsets", {rows, indices, offsets}),
      sums));

  const Value weight = CallOperator("aten::quantize_per_channel",
                                    {table, TensorOf({3}, {1, 1, 0.5}), TensorOf({3}, {0, -1, 4}),
                                     0, static_cast<int>(DType::kQUInt8)});
  const Value packed = CallOperator("quantized::embedding_bag_prepack", {weight});
  EXPECT_TRUE(
      Matches(CallOperator("quantized::embedding_bag_byte", {packed, indices, offsets}), sums));
  EXPECT_ERROR(
      CallOperator("quantized::embedding_byte", {packed, TensorOf({1}, {3}, DType::kInt64)}),
      kInvalidArgument, "index 3");
}

}  // namespace
}  // namespace mrt::ops
