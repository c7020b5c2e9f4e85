#include "cc/runtime/comparison.h"

#include <cmath>

#include "cc/runtime/inspect.h"
#include "cc/testing/models.h"

namespace mrt {
namespace {

Value Step(const char* layer, const char* result_module, const std::vector<double>& elements,
           double operations = 1) {
  return MakeRecord({{"operator", "op"},
                     {"layers", Value::NewList({layer})},
                     {"result_module", result_module},
                     {"operations", operations},
                     {"results", Value::NewList({TensorOf({std::ssize(elements)}, elements)})}});
}

Value RunOf(const std::vector<Value>& steps, const Value& result = {}) {
  return MakeRecord({{"steps", Value::NewList(steps)}, {"result", result}});
}

const Value& At(const Value& record, const char* key) { return *record.AsDict().Find(key); }

double ErrorOfResults(const Value& reference, const Value& candidate) {
  return At(At(CompareRuns(RunOf({}, reference), RunOf({}, candidate), 0), "result"), "error")
      .AsFloat();
}

TEST(Comparison, AFusedLayerMeetsTheLastOfItsPartsFromEitherSide) {
  const Value apart = RunOf({Step("a.conv", "a.conv", {-3, 4}), Step("a.relu", "a.relu", {0, 4}),
                             Step("b", "b", {3, 4})});
  const Value fused = RunOf({Step("a.conv", "a", {0, 4}), Step("b", "b", {3, 5})});
  for (const Value& report : {CompareRuns(apart, fused, 0.1), CompareRuns(fused, apart, 0.1)}) {
    ASSERT_EQ(At(report, "steps").AsSequence().size(), 2);
    EXPECT_EQ(At(At(report, "steps").ItemAt(0), "error").AsFloat(), 0);
    EXPECT_EQ(At(report, "first_divergence").AsInt(), 1);
  }
  EXPECT_DOUBLE_EQ(At(At(CompareRuns(apart, fused, 0), "steps").ItemAt(1), "error").AsFloat(), 0.2);
  EXPECT_TRUE(At(CompareRuns(apart, fused, 0.3), "first_divergence").is_none());
}

TEST(Comparison, AnotherLayersEqualResultHidesNothing) {
  const Value first = Step("l.1", "l.1", {1});
  const Value report = CompareRuns(RunOf({first, Step("l.10", "l.10", {2})}),
                                   RunOf({first, Step("l.10", "l.10", {1})}), 0.1);
  EXPECT_EQ(At(report, "first_divergence").AsInt(), 1);
}

TEST(Comparison, AStepThatIsNoProductDivergesOnlyIfThatLasts) {
  const Value reference = RunOf({Step("a", "a", {1}, 0)}, 1.0);
  const auto divergence = [&](double result) {
    return At(CompareRuns(reference, RunOf({Step("a", "a", {2}, 0)}, result), 0.1),
              "first_divergence");
  };
  EXPECT_TRUE(divergence(1).is_none());
  EXPECT_EQ(divergence(2).AsInt(), 0);
}

TEST(Comparison, ResultsAgreeOnlyInFull) {
  const Tensor masked = TensorOf({3}, {-HUGE_VAL, NAN, 2});
  EXPECT_EQ(ErrorOfResults(masked, masked), 0);
  EXPECT_EQ(ErrorOfResults(masked, TensorOf({3}, {-HUGE_VAL, NAN, 3})), 0.5);
  EXPECT_EQ(ErrorOfResults(masked, TensorOf({3}, {-HUGE_VAL, 0, 2})), HUGE_VAL);
  EXPECT_EQ(ErrorOfResults(masked, TensorOf({1, 3}, {-HUGE_VAL, NAN, 2})), HUGE_VAL);
  EXPECT_EQ(ErrorOfResults(masked, Value::NewTuple({masked, 1})), HUGE_VAL);
  EXPECT_EQ(ErrorOfResults("cat", "dog"), HUGE_VAL);
  EXPECT_EQ(
      ErrorOfResults(TensorOf({1}, {50000}, DType::kInt64), TensorOf({1}, {50001}, DType::kInt64)),
      HUGE_VAL);
}

TEST(Comparison, RefusesWhatIsNoRun) {
  EXPECT_ERROR(CompareRuns(RunOf({MakeRecord({})}), RunOf({}), 0), kInvalidArgument, "lacks");
  EXPECT_ERROR(CompareRuns(RunOf({}), RunOf({}), NAN), kInvalidArgument, "tolerance");
}

}  // namespace
}  // namespace mrt
