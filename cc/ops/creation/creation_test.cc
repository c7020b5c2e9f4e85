#include <algorithm>
#include <cmath>
#include <numeric>

#include "cc/ops/creation/distributions.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

using Elements = std::vector<double>;

Elements ElementsFrom(std::string_view name, std::vector<Value> arguments) {
  return ElementsOf(CallOperator(name, std::move(arguments)).AsTensor());
}

TEST(Factories, InferTheDTypeFromTheValue) {
  const Value shape = Value::NewIntList({2});
  EXPECT_TRUE(
      Matches(CallOperator("aten::full", {shape, 3}), TensorOf({2}, {3, 3}, DType::kInt64)));
  EXPECT_TRUE(Matches(CallOperator("aten::full", {shape, 0.5}), TensorOf({2}, {0.5, 0.5})));
  EXPECT_EQ(ElementsFrom("aten::eye.m", {2, 3}), (Elements{1, 0, 0, 0, 1, 0}));
}

TEST(Factories, EmptyHidesRecycledMemory) {
  const Value shape = Value::NewIntList({256});
  CallOperator("aten::ones", {shape});
  EXPECT_EQ(ElementsFrom("aten::empty.memory_format", {shape}), Elements(256, 0));
}

TEST(Ranges, MatchPyTorch) {
  EXPECT_EQ(ElementsFrom("aten::arange.start_step", {5, 0, -2}), (Elements{5, 3, 1}));
  EXPECT_EQ(ElementsFrom("aten::linspace", {0, 1, 5}), (Elements{0, 0.25, 0.5, 0.75, 1}));
  EXPECT_EQ(ElementsFrom("aten::logspace", {0, 2, 3}), (Elements{1, 10, 100}));
  EXPECT_EQ(ElementsFrom("aten::triu_indices", {3, 3, 1}), (Elements{0, 0, 1, 1, 2, 2}));
  EXPECT_TRUE(Matches(CallOperator("aten::hann_window", {4}), TensorOf({4}, {0, 0.5, 1, 0.5})));
  EXPECT_ERROR(CallOperator("aten::arange.start_step", {0, 1, 0}), kInvalidArgument, "no range");
}

TEST(Ranges, OldFilesGetAHundredSteps) {
  OperatorSet operators(LinkedOperators());
  const std::vector<Value> results =
      Call(*operators.Find("aten::linspace", 7), TestContext(), {0, 1});
  EXPECT_EQ(results[0].AsTensor().numel(), 100);
}

void ExpectMoments(FunctionRef<double(Context&)> draw, double mean, double variance) {
  constexpr int kDraws = 20'000;
  Context context;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kDraws; ++i) {
    const double deviation = draw(context) - mean;
    sum += deviation;
    squares += deviation * deviation;
  }
  EXPECT_NEAR(sum / kDraws, 0, 4 * std::sqrt(variance / kDraws));
  EXPECT_NEAR(squares / kDraws, variance, 0.1 * variance);
}

TEST(Distributions, HaveTheRightMeanAndVariance) {
  ExpectMoments([](Context& c) { return DrawNormal(c); }, 0, 1);
  const auto sum_of_three_normals = [](Context& c) {
    float draws[3];
    DrawNormals(c, 1, 2, draws, 3);
    return double{draws[0] + draws[1] + draws[2]};
  };
  ExpectMoments(sum_of_three_normals, 3, 12);
  ExpectMoments([](Context& c) { return static_cast<double>(DrawInteger(c, 4)); }, 2, 2);
  ExpectMoments([](Context& c) { return DrawGamma(c, 0.5); }, 0.5, 0.5);
  ExpectMoments([](Context& c) { return DrawBinomial(c, 1000, 0.2); }, 200, 160);
  ExpectMoments([](Context& c) { return DrawPoisson(c, 3); }, 3, 3);
  ExpectMoments([](Context& c) { return DrawPoisson(c, 40); }, 40, 40);
}

TEST(Random, ASeedRepeatsAPermutation) {
  CallOperator("aten::manual_seed", {7});
  const Elements first = ElementsFrom("aten::randperm", {20});
  CallOperator("aten::manual_seed", {7});
  EXPECT_EQ(ElementsFrom("aten::randperm", {20}), first);
  EXPECT_TRUE(std::ranges::is_permutation(first, ElementsFrom("aten::arange", {20})));
  EXPECT_FALSE(std::ranges::is_sorted(first));
}

TEST(Random, MultinomialSkipsZeroWeights) {
  const Tensor weights = TensorOf({4}, {0, 1, 0, 3});
  for (const double sample : ElementsFrom("aten::multinomial", {weights, 50, true})) {
    EXPECT_TRUE(sample == 1 || sample == 3);
  }
  EXPECT_TRUE(
      std::ranges::is_permutation(ElementsFrom("aten::multinomial", {weights, 2}), Elements{1, 3}));
}

}  // namespace
}  // namespace mrt::ops
