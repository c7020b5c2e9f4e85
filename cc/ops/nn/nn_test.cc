#include "cc/ops/nn/nn.h"

#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/nn/attention.h"
#include "cc/ops/shape/shape.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

Tensor Ints(const Dims& sizes, const std::vector<double>& elements) {
  return TensorOf(sizes, elements, DType::kInt64);
}
Tensor Wide(const Tensor& tensor) { return ToDType(TestContext(), tensor, DType::kFloat64); }

TEST(Softmax, WorksAlongAnyDimension) {
  const Tensor scores = TensorOf({2, 2}, {0, 1, std::log(3), 1});
  EXPECT_TRUE(Matches(Softmax(TestContext(), scores, 0), TensorOf({2, 2}, {0.25, 0.5, 0.75, 0.5})));
  EXPECT_TRUE(Matches(Wide(LogSoftmax(TestContext(), scores, 1)),
                      LogSoftmax(TestContext(), Wide(scores), 1)));
}

TEST(Normalization, TakesOutMeanAndDeviation) {
  const Tensor input = TensorOf({1, 2, 2}, {1, 3, 10, 30});
  const Tensor weight = TensorOf({2}, {1, 2});
  EXPECT_TRUE(Matches(LayerNorm(TestContext(), input, {2}, weight, {}, 0),
                      TensorOf({1, 2, 2}, {-1, 2, -1, 2})));
  EXPECT_TRUE(Matches(GroupNorm(TestContext(), input, 2, weight, weight, 0),
                      TensorOf({1, 2, 2}, {0, 2, 0, 4})));
  EXPECT_ERROR(LayerNorm(TestContext(), input, {3}, {}, {}, 0), kInvalidArgument,
               "does not end in");
}

TEST(BatchNorm, KeepsChannelsLastAndLearnsInTraining) {
  const Tensor input =
      Clone(TestContext(), TensorOf({1, 2, 1, 2}, {1, 3, 10, 30}), MemoryFormat::kChannelsLast);
  const Tensor mean = TensorOf({2}, {0, 0});
  const Tensor variance = TensorOf({2}, {4, 4});
  const Value result =
      CallOperator("aten::batch_norm", {input, {}, {}, mean, variance, true, 0.5, 0.0, false});
  EXPECT_TRUE(Matches(result, TensorOf({1, 2, 1, 2}, {-1, 1, -1, 1})));
  EXPECT_TRUE(result.AsTensor().IsContiguous(MemoryFormat::kChannelsLast));
  EXPECT_TRUE(Matches(mean, TensorOf({2}, {1, 10})));
  EXPECT_TRUE(Matches(variance, TensorOf({2}, {3, 102})));
}

// A cache's unfilled part holds NaN here, which would show if it were read.
TEST(Attention, ReadsOnlyTheFilledPartOfGroupedHeads) {
  constexpr int64_t kSlots = 50, kFilled = 21;
  const Tensor key = RandomTensor({2, 2, kSlots, 20}, 2),
               value = RandomTensor({2, 2, kSlots, 70}, 3);
  const auto filled = [](const Tensor& cache) { return Wide(Narrow(cache, 2, 0, kFilled)); };
  for (const Tensor& cache : {key, value})
    Fill(TestContext(), Narrow(cache, 2, kFilled, kSlots - kFilled), NAN);
  for (const int64_t length : {1, 4, 5, 60}) {
    for (const float hidden : {-INFINITY, std::numeric_limits<float>::lowest()}) {
      const Tensor query = RandomTensor({2, 6, length, 20}, 1);
      const Tensor mask = RandomTensor({2, 1, length, kSlots}, 4);
      Fill(TestContext(), Narrow(mask, 3, kFilled, kSlots - kFilled), hidden);
      Fill(TestContext(), Narrow(Select(mask, 0, 1), 2, 9, 20), hidden);
      EXPECT_TRUE(Matches(
          Wide(Attention(TestContext(), query, key, value, {.mask = mask, .grouped = true})),
          Attention(TestContext(), Wide(query), filled(key), filled(value),
                    {.mask = Narrow(mask, 3, 0, kFilled), .grouped = true})));
    }
  }
}

// Doubles take the path that is made of other operators.
TEST(Attention, TheFusedPathAgreesWithThePlainOne) {
  const Tensor query = Transpose(RandomTensor({2, 53, 3, 20}, 1), 1, 2);
  const Tensor key = RandomTensor({2, 1, 37, 20}, 2);
  const Tensor value = RandomTensor({2, 3, 37, 20}, 3);
  const Tensor blind_rows =
      CallOperator("aten::gt.Scalar", {RandomTensor({53, 1}, 4), 0}).AsTensor();
  for (const AttentionOptions& options :
       {AttentionOptions{}, AttentionOptions{.causal = true, .scale = 2},
        AttentionOptions{RandomTensor({2, 1, 1, 37}, 5)}, AttentionOptions{blind_rows}}) {
    EXPECT_TRUE(Matches(Wide(Attention(TestContext(), query, key, value, options)),
                        Attention(TestContext(), Wide(query), Wide(key), Wide(value), options)));
  }
}

TEST(Recurrence, APackedSequenceGetsWhatItWouldAlone) {
  const Tensor padded = RandomTensor({6, 2, 3}, 1);
  std::vector<Value> weights;
  for (uint32_t seed : {2, 3}) {
    weights.emplace_back(RandomTensor({16, 3}, seed));
    weights.emplace_back(RandomTensor({16, 4}, seed + 2));
  }
  const auto zeros = [](int64_t batch) {
    const Tensor state = Full(TestContext(), DType::kFloat32, {2, batch, 4}, 0);
    return Value::NewList({state, state});
  };
  const Value parameters = Value::NewList(weights);
  const Value packed =
      CallOperator("aten::_pack_padded_sequence", {padded, Ints({2}, {6, 2}), false});
  const Value together = CallOperator(
      "aten::lstm.data",
      {packed.AsTuple()[0], packed.AsTuple()[1], zeros(2), parameters, false, 1, 0.0, false, true});
  const Value alone =
      CallOperator("aten::lstm.input", {Slice(Slice(padded, 0, 0, 2), 1, 1, 2), zeros(1),
                                        parameters, false, 1, 0.0, false, true, false});
  EXPECT_TRUE(Matches(Slice(together.AsTuple()[1].AsTensor(), 1, 1, 2), alone.AsTuple()[1]));
}

TEST(Recurrence, ThreadsShareOutTheSequencesOfABatch) {
  const auto packed = [](const Dims& sizes) {
    return CallOperator("mrt::pack_layer", {RandomTensor(sizes, 1), {}});
  };
  const Value weights = Value::NewTuple({packed({150, 3}), packed({150, 50})});
  const Tensor input = RandomTensor({5, 9, 3}, 2), state = RandomTensor({1, 9, 50}, 3);
  const auto outputs = [&](int64_t begin, int64_t end) {
    return CallOperator("aten::gru.input",
                        {Slice(input, 1, begin, end), Slice(state, 1, begin, end), weights, false,
                         1, 0.0, false, false, false})
        .AsTuple()[0]
        .AsTensor();
  };
  for (int64_t i = 0; i < 9; ++i)
    EXPECT_TRUE(Matches(Slice(outputs(0, 9), 1, i, i + 1), outputs(i, i + 1), 0));
}

TEST(Attention, EachBlockOfQueriesStopsAtTheKeysThatItSees) {
  const Tensor query = RandomTensor({2, 110, 6}, 1), key = RandomTensor({2, 120, 6}, 2),
               value = RandomTensor({2, 120, 19}, 3);
  const Tensor hidden =
      Triu(TestContext(), Full(TestContext(), DType::kFloat32, {110, 120}, -INFINITY), 1);
  const auto attend = [&](DType dtype, const Value& mask, bool causal) {
    const auto as = [&](const Tensor& tensor) { return ToDType(TestContext(), tensor, dtype); };
    const Value result = CallOperator("aten::scaled_dot_product_attention",
                                      {as(query), as(key), as(value), mask, 0.0, causal});
    return ToDType(TestContext(), result.AsTensor(), DType::kFloat32);
  };
  const Tensor expected = attend(DType::kFloat64, {}, true);
  EXPECT_TRUE(Matches(attend(DType::kFloat32, {}, true), expected));
  EXPECT_TRUE(Matches(attend(DType::kFloat32, hidden, false), expected));
}

TEST(GroupNorm, OfPixelsFarFromZeroIsThatOfDoubles) {
  const Value far = CallOperator("aten::add.Scalar", {RandomTensor({2, 12, 29, 31}, 1), 100});
  const Tensor image = Contiguous(TestContext(), far.AsTensor(), MemoryFormat::kChannelsLast),
               gains = RandomTensor({12}, 2);
  const auto wide = [](const Tensor& tensor) {
    return ToDType(TestContext(), tensor, DType::kFloat64);
  };
  for (const int64_t groups : {1, 4, 12}) {
    EXPECT_TRUE(
        Matches(wide(GroupNorm(TestContext(), image, groups, gains, gains, 1e-5)),
                GroupNorm(TestContext(), wide(image), groups, wide(gains), wide(gains), 1e-5)));
  }
}

TEST(Recurrence, AGruStepMixesTheCandidateWithTheState) {
  const Tensor one = TensorOf({1, 1}, {1});
  const Value next = CallOperator(
      "aten::gru_cell", {one, one, TensorOf({3, 1}, {0, 0, 1}), TensorOf({3, 1}, {0, 0, 2})});
  EXPECT_TRUE(Matches(next, TensorOf({1, 1}, {(1 + std::tanh(2)) / 2})));
  EXPECT_ERROR(CallOperator("aten::gru_cell", {one, one, one, one}), kInvalidArgument,
               "do not fit");
}

TEST(EmbeddingBag, AveragesAndLeavesEmptyBagsZero) {
  const Value bags = CallOperator(
      "aten::embedding_bag",
      {TensorOf({3, 1}, {1, 2, 4}), Ints({3}, {0, 2, 1}), Ints({3}, {0, 2, 2}), false, 1});
  EXPECT_TRUE(Matches(bags.AsTuple()[0], TensorOf({3, 1}, {2.5, 0, 2})));
}

TEST(Losses, MatchValuesWorkedOutByFormula) {
  const Tensor even = TensorOf({2, 2}, {0, 0, 0, 0});
  EXPECT_TRUE(Matches(CallOperator("aten::cross_entropy_loss", {even, Ints({2}, {1, -100})}),
                      TensorOf({}, {std::log(2)})));
  EXPECT_ERROR(CallOperator("aten::nll_loss", {even, Ints({2}, {1, 2})}), kInvalidArgument,
               "out of range");
  // Three of the four paths through two frames spell the one label.
  const Tensor frames = LogSoftmax(TestContext(), even, 1);
  EXPECT_TRUE(Matches(
      CallOperator("aten::ctc_loss.IntList",
                   {frames, Ints({1}, {1}), Value::NewIntList({2}), Value::NewIntList({1})}),
      TensorOf({}, {-std::log(0.75)})));
  EXPECT_TRUE(Matches(CallOperator("aten::cdist", {even, TensorOf({1, 2}, {3, 4})}),
                      TensorOf({2, 1}, {5, 5})));
}

TEST(FusedAttention, AddsAFloatMaskToTheScores) {
  const Tensor x = RandomTensor({1, 3, 2}, 1), bias = RandomTensor({3, 3}, 2);
  const Tensor in = TensorOf({6, 2}, {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1});
  const Value fused =
      CallOperator("aten::_native_multi_head_attention",
                   {x, x, x, 2, 1, in, TensorOf({6}, {0, 0, 0, 0, 0, 0}),
                    TensorOf({2, 2}, {1, 0, 0, 1}), TensorOf({2}, {0, 0}), bias, false, false, 0});
  EXPECT_TRUE(Matches(fused.AsTuple()[0],
                      CallOperator("aten::scaled_dot_product_attention", {x, x, x, bias})));
}

TEST(FakeQuantize, AnObserverSizesItsStateAndFollowsTheRangeOnlyWhileOn) {
  const Tensor lows = TensorOf({0}, {}), highs = TensorOf({0}, {}), scales = TensorOf({1}, {1});
  const Tensor zero_points = TensorOf({1}, {0}, DType::kInt32);
  const auto run = [&](const Tensor& x, double observes) {
    return CallOperator("aten::fused_moving_avg_obs_fake_quant",
                        {x, TensorOf({1}, {observes}), TensorOf({1}, {1}), lows, highs, scales,
                         zero_points, 0.5, 0, 3, 0, true});
  };
  EXPECT_TRUE(Matches(run(TensorOf({2, 3}, {0, 1.2, 3, -2, 1.2, 4}), 1),
                      TensorOf({2, 3}, {0, 1, 3, -2, 2, 4}), 0));
  const Tensor wider = TensorOf({2, 2}, {0, 9, -2, 4});
  EXPECT_TRUE(Matches(run(wider, 0), TensorOf({2, 2}, {0, 3, -2, 4}), 0));
  EXPECT_TRUE(Matches(run(wider, 1), TensorOf({2, 2}, {0, 6, -2, 4}), 0));
  EXPECT_EQ(ElementsOf(scales), std::vector<double>({2, 2}));
  EXPECT_EQ(ElementsOf(zero_points), std::vector<double>({0, 1}));
}

TEST(Layout, OfAGreyImageIsPyTorchs) {
  const Tensor grey = RandomTensor({2, 1, 3, 4}, 1).View({2, 1, 3, 4}, {12, 1, 4, 1}, 0);
  const Tensor one = TensorOf({1}, {1});
  const auto format = [](const char* name, std::vector<Value> arguments) {
    return CallOperator(name, std::move(arguments)).AsTensor().SuggestedFormat();
  };
  EXPECT_EQ(format("aten::softmax.int", {grey, 1}), MemoryFormat::kRowMajor);
  EXPECT_EQ(format("aten::batch_norm", {grey, one, one, one, one, false, 0.1, 1e-5, false}),
            MemoryFormat::kRowMajor);
  EXPECT_EQ(format("aten::group_norm", {grey, 1}), MemoryFormat::kChannelsLast);
}

TEST(Layers, VectorPathsAgreeWithThoseForDoubles) {
  const auto agree = [](const char* name, std::vector<Value> arguments) {
    const Tensor result = CallOperator(name, arguments).AsTensor();
    for (Value& argument : arguments) {
      if (argument.is(Value::kTensor)) argument = Wide(argument.AsTensor());
    }
    return Matches(Wide(result), CallOperator(name, arguments));
  };
  const Tensor image = RandomTensor({2, 6, 401, 3}, 1);
  for (int64_t dim = 0; dim < 4; ++dim) {
    EXPECT_TRUE(agree("aten::softmax.int", {image, dim})) << dim;
    EXPECT_TRUE(agree("aten::log_softmax.int", {image, dim})) << dim;
  }
  EXPECT_TRUE(agree("aten::group_norm", {image, 2, RandomTensor({6}, 2), RandomTensor({6}, 3)}));
}

}  // namespace
}  // namespace mrt::ops
