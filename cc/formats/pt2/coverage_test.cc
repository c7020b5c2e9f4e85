// Arguments that an export does not cover get an error that names them.
#include "cc/testing/exported.h"
#include "cc/testing/stack.h"

namespace mrt {
namespace {

Tensor Floats(const Dims& sizes) { return RandomTensor(sizes, 1); }

Tensor Zeros(int64_t count) { return TensorOf({count}, std::vector<double>(count), DType::kInt64); }

Value DictOf(const std::vector<std::pair<Value, Value>>& entries) {
  Ref<Dict> dict = Make<Dict>();
  for (const auto& [key, value] : entries) dict->Set(key, value);
  return dict;
}

// Each file, and its conversion.
std::vector<std::shared_ptr<Model>> Models(const std::vector<std::string>& names) {
  std::vector<std::shared_ptr<Model>> models;
  for (const std::string& name : names) {
    models.push_back(LoadExported(name + ".pt2"));
    models.push_back(Reloaded(models.back()));
  }
  return models;
}

TEST(Coverage, ChecksDTypesRanksSizesAndRelations) {
  for (const auto& model : Models({"2.7.1/layers", "2.8.0/layers", "2.14.1/layers.core"})) {
    EXPECT_ERROR(Forward(model, {Floats({2, 2, 3, 4}), Zeros(2)}), kInvalidArgument,
                 "picture must be float32[any, 2, 3, 3], as it was exported, but is "
                 "float32[2, 2, 3, 4]");
    EXPECT_ERROR(Forward(model, {Floats({2, 2, 3}), Zeros(2)}), kInvalidArgument, "picture must");
    EXPECT_ERROR(Forward(model, {Floats({2, 2, 3, 3}), Floats({2})}), kInvalidArgument,
                 "word must be int64[any]");
    EXPECT_ERROR(Forward(model, {Floats({2, 2, 3, 3}), Zeros(1)}), kInvalidArgument,
                 "word.size(0) must be 2 to go with picture.size(0), but is 1");
    EXPECT_ERROR(Forward(model, {Floats({9, 2, 3, 3}), Zeros(9)}), kInvalidArgument,
                 "picture.size(0) must be at most 8, but is 9");
    EXPECT_EQ(Forward(model, {Floats({8, 2, 3, 3}), Zeros(8)}).AsTensor().size(0), 8);
  }
}

TEST(Coverage, ChecksDerivedSizesAndNumbersFromData) {
  for (const auto& model : Models({"2.7.1/sizes", "2.9.1/sizes.core", "2.14.1/sizes"})) {
    const auto call = [&](int64_t rows, int64_t length, double limit) {
      return Forward(model,
                     {Floats({rows}), Floats({length}), TensorOf({}, {limit}, DType::kInt64)});
    };
    EXPECT_EQ(call(4, 11, 4).ItemAt(2).AsInt(), -1);
    EXPECT_ERROR(call(3, 7, 2), kInvalidArgument, "x.size(0) must be at least 4, but is 3");
    EXPECT_ERROR(call(4, 8, 2), kInvalidArgument,
                 "pairs.size(0) must be a multiple of 2 plus 1, but is 8");
    EXPECT_ERROR(call(4, 5, 2), kInvalidArgument, "pairs.size(0) must be at least 7, but is 5");
    EXPECT_ERROR(call(4, 13, 2), kInvalidArgument, "pairs.size(0) must be at most 11, but is 13");
    EXPECT_ERROR(call(4, 7, 5), kModelRaised, "Runtime assertion failed");
  }
}

Value CallGuarded(const std::shared_ptr<Model>& model, int64_t x, int64_t y, int64_t z) {
  return Forward(model, {Floats({x}), Floats({y}), DictOf({{"z", Floats({z})}})});
}

TEST(Coverage, ChecksGuardsHoweverTheyNameTheArguments) {
  for (const auto& model : Models({"2.9.1/guarded", "2.9.1/guarded_strictly", "2.14.1/guarded",
                                   "2.14.1/guarded_strictly", "2.14.1/guarded_variadic"})) {
    EXPECT_ERROR(CallGuarded(model, 7, 2, 2), kInvalidArgument,
                 "(x.size(0) % 3) != 1 must hold, but x is float32[7]");
    EXPECT_ERROR(CallGuarded(model, 3, 2, 4), kInvalidArgument, "more[\"z\"] is float32[4]");
    EXPECT_EQ(CallGuarded(model, 3, 2, 3).AsTensor().numel(), 8);
  }
}

std::shared_ptr<Model> WithGuard(const std::string& guard) {
  return std::make_shared<Model>(
      Replacing(ReadExported("2.14.1/guarded.pt2"), "model.json", "\"guards_code\": [",
                Concat("\"guards_code\": [\"", guard, "\", ")),
      LoadOptions());
}

TEST(Coverage, EvaluatesGuardsAsPythonDoes) {
  // All of these are true in Python, where N is 5.
  for (std::string guard : {"N - 2 - 1 == 2",
                            "2 + N*2 == 12",
                            "-N // 2 == -3",
                            "-N % 3 == 1",
                            "-N ** 2 == -25",
                            "2 ** 3 ** 2 == 512",
                            "N / 2 == 2.5",
                            "torch.sym_float(N) ** 0.5 > 2.2",
                            "N * 1e-01 < 0.6",
                            "max(1, N, 3) == torch.sym_min(9, 5)",
                            "math.floor(N / 2) + math.ceil(N / 2) == 5",
                            "math.trunc(-N / 2) == -2",
                            "round(N / 2) == 2",
                            "abs(2 - N) == 3",
                            "N < math.inf",
                            "torch._sym_sqrt(N + 4) == 3",
                            "not N == 4",
                            "N == 4 or N > 1 and N < 6",
                            "(N > 1) & (N > 2)",
                            "N == 5 or 1 // (N - 5) == 0",
                            "(1 if N > 9 else 2) == 2",
                            "N << 1 | 1 == 11"}) {
    for (size_t at; (at = guard.find('N')) != std::string::npos;)
      guard.replace(at, 1, "L['x'].size()[0]");
    EXPECT_EQ(CallGuarded(WithGuard(guard), 5, 2, 2).AsTensor().numel(), 9) << guard;
    EXPECT_ERROR(CallGuarded(WithGuard("not (" + guard + ")"), 5, 2, 2), kInvalidArgument,
                 "must hold")
        << guard;
  }
}

TEST(Coverage, WarnsOfAGuardThatItCannotRead) {
  for (const char* guard : {"1 > 0 and strange(1)", "L['nobody'].size()[0] > 1", "1 +", "(1"}) {
    const auto model = WithGuard(guard);
    EXPECT_TRUE(Join(model->facts().warnings).starts_with("calls are not checked")) << guard;
    EXPECT_ERROR(CallGuarded(model, 7, 2, 2), kInvalidArgument, "must hold");
  }
  OnSmallStack([] {
    for (const char* opening : {"(", "-", "not ", "max(", "1 if 1 else "}) {
      std::string guard;
      for (int i = 0; i < 10'000; ++i) guard += opening;
      EXPECT_ERROR(WithGuard(guard), kLimitExceeded, "nested") << opening;
    }
  });
}

TEST(Coverage, ChecksContainersAndConstants) {
  for (const auto& model : Models({"2.7.1/structured", "2.14.1/structured"})) {
    const Value best = Value::NewTuple({Floats({}), TensorOf({}, {1}, DType::kInt64)});
    const Value details = DictOf({{3, Floats({4})}, {7, Floats({4})}});  // In another order.
    const Value last = DictOf({{"details", details}, {"best", best}});
    const Value parts = Value::NewList({Floats({1}), Floats({3})});

    // What was fixed at export may be left out.
    const Value report = Forward(model, {last, parts});
    EXPECT_EQ(Join(report.AsDict().Find("best")->AsContainer().type()->fields), "score, label");
    EXPECT_ERROR(Forward(model, {last, parts, 2}), kInvalidArgument,
                 "scale was fixed at 2.5 by the export, but is 2.0");
    EXPECT_ERROR(Forward(model, {last, parts, 2.5, "other"}), kInvalidArgument, "mode was fixed");
    EXPECT_ERROR(Forward(model, {last, Value::NewList({Floats({4})})}), kInvalidArgument,
                 "parts must have 2 items");
    EXPECT_ERROR(Forward(model, {DictOf({{"best", best}}), parts}), kInvalidArgument,
                 "last lacks the key \"details\"");
    for (const auto& [key, message] : {std::pair("note", "last[\"note\"] was fixed at None"),
                                       std::pair("more", "last must have only the keys")}) {
      const Value extended = DictOf({{"details", details}, {"best", best}, {key, 1}});
      EXPECT_ERROR(Forward(model, {extended, parts}), kInvalidArgument, message);
    }
    const Value wrong = DictOf({{"details", details}, {"best", Value::NewTuple({Floats({}), 1})}});
    EXPECT_ERROR(Forward(model, {wrong, parts}), kInvalidArgument,
                 "last[\"best\"].label must be int64[]");
  }
}

}  // namespace
}  // namespace mrt
