#include <random>
#include <thread>

#include "cc/runtime/attributes.h"
#include "cc/runtime/custom_signature.h"
#include "cc/runtime/value_files.h"
#include "cc/testing/models.h"

namespace mrt {
namespace {

TEST(Model, EveryFormOfANetworkGivesPyTorchsResult) {
  const Value inputs = LoadFixtureValue("convnet.inputs.pt");
  for (const std::string form : {"ptl", "opt.ptl", "traced.ptl", "rezipped.ptl", "v4.ptl", "v5.ptl",
                                 "v6.ptl", "v7.ptl", "ff", "pt"}) {
    for (int variant = 0; variant < 4; ++variant) {
      LoadOptions options{.prefer_source = variant % 2 == 1};
      options.passes.Set("all", variant < 2);
      EXPECT_TRUE(Matches(Forward(LoadFixture("convnet." + form, options), inputs.AsTuple()),
                          LoadFixtureValue("convnet.expected.pt")))
          << form << " " << variant;
    }
  }
}

TEST(Model, LoadsFromAnyAddress) {
  for (const char* name : {"convnet.ptl", "convnet.ff"}) {
    const Bytes file = ReadFixture(name);
    const Bytes odd = Bytes::CopyOf(Concat("x", file.view())).Slice(1, file.size());
    EXPECT_TRUE(Matches(Forward(std::make_shared<Model>(odd, LoadOptions()),
                                LoadFixtureValue("convnet.inputs.pt").AsTuple()),
                        LoadFixtureValue("convnet.expected.pt")));
  }
}

TEST(Model, UsesAFlatbufferInPlaceAtAnApksAlignment) {
  const Bytes file = ReadFixture("convnet.ff");
  const Bytes shifted = Bytes::CopyOf(Concat("four", file.view())).Slice(4, file.size());
  const Model model(shifted, {});
  int in_place = 0;
  ForEachWeight(model.root().AsObject(), [&](const std::string&, Object& owner, size_t slot) {
    const auto* data = reinterpret_cast<const char*>(owner.slot(slot).AsTensor().bytes());
    in_place += data >= shifted.data() && data < shifted.data() + shifted.size() ? 1 : 0;
  });
  EXPECT_GT(in_place, 0);
}

TEST(Model, RefusesOtherFilesByName) {
  EXPECT_ERROR(LoadFixture("checkpoint.pt"), kUnsupported, "state_dict checkpoint, but no program");
  EXPECT_ERROR(LoadFixture("version99.ptl"), kUnsupported,
               "version 99, and mrt reads versions 3 to 9");
  EXPECT_ERROR(LoadFixture("fortran.npy"), kUnsupported, "a NumPy array");
  EXPECT_ERROR(Model(Bytes(), {}), kMalformedFile, "empty");
  EXPECT_ERROR(LoadValue(ReadFixture("convnet.ptl")), kUnsupported, "this is a model");
  EXPECT_ERROR(LoadFixture("convnet.rezipped.ptl", {.limits = {.inflated_bytes = 1000}}),
               kLimitExceeded, "inflates");
}

TEST(Model, RefusesEveryPrefixOfAFile) {
  for (const char* name : {"custom.ptl", "toolbox.ff"}) {
    const Bytes file = ReadFixture(name);
    // A flatbuffer may end in padding.
    for (size_t size = 0; size + 8 < file.size(); size += 3) {
      EXPECT_ERROR(Model(Bytes::CopyOf(file.view().substr(0, size)), {}), kMalformedFile,
                   size == 0 ? "empty" : "cut short")
          << name << size;
    }
  }
}

// Only an Error may come of damage. The flatbuffer has no checksum to hide its tables behind.
TEST(Model, SurvivesRandomDamage) {
  std::mt19937 random(1);
  const Value x = RandomTensor({1, 3, 5, 5}, 1);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string file(
        ReadFixture(std::array{"convnet.ff", "toolbox.ff", "convnet.rezipped.ptl"}[round % 3])
            .view());
    for (int flips = 1 + random() % 3; flips > 0; --flips)
      file[random() % file.size()] ^= static_cast<char>(1 << random() % 8);
    try {
      const LoadOptions options{.limits = {.model_memory = 1 << 26, .session_memory = 1 << 26},
                                .prefer_source = round % 2 == 1};
      Session session(std::make_shared<Model>(Bytes::CopyOf(file), options), 1);
      session.timeout = std::chrono::seconds(1);
      CallMethod(session, "forward", {x});
    } catch (const Error& error) {
      ASSERT_NE(error.code(), ErrorCode::kInternal) << error.what();
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(Model, ListsAllOperatorsThatLiveCodeLacks) {
  EXPECT_ERROR(LoadFixture("custom.ptl"), kMissingOperator,
               "lacks the operators example::halves, example::scale");
  EXPECT_FALSE(
      FailsWith([] { LoadFixture("custom.ptl"); }, ErrorCode::kMissingOperator, "example::unused"));
  EXPECT_ERROR(LoadFixture("custom.ptl", {.operator_check = OperatorCheck::kEverything}),
               kMissingOperator, "example::unused");
  for (const bool source : {false, true}) {
    const auto model = LoadFixture(
        "custom.ptl", {.operator_check = OperatorCheck::kWhenReached, .prefer_source = source});
    EXPECT_ERROR(Forward(model, {TensorOf({2}, {1, 2})}), kMissingOperator, "example::halves");
  }
}

TEST(Model, AnEndlessSetStateIsStopped) {
  const std::string source =
      "class M(Module):\n  def __setstate__(self, state: Any) -> NoneType:\n    while True:\n      "
      "pass\n    return None\n";
  EXPECT_ERROR(LoadSource(source, {}, {.limits = {.load_steps = 1000}}), kLimitExceeded,
               "step limit");
}

TEST(Session, AnErrorSaysWhere) {
  const Value x = TensorOf({2}, {1, 2});
  for (const char* text : {"in aten::view(float32[2], [7])", "in module self.head",
                           "<string>:3: return y.view([7])"}) {
    EXPECT_ERROR(Forward(LoadFixture("debuggable.ptl"), {x}), kInvalidArgument, text);
  }
  EXPECT_ERROR(Forward(LoadFixture("debuggable.ptl", {.prefer_source = true}), {x}),
               kInvalidArgument, "from <string>:3: return y.view([7])");
}

// By file, whether from its source, and whether converted to .mrt.
class Toolbox : public testing::TestWithParam<std::tuple<const char*, bool, bool>> {
 protected:
  std::shared_ptr<Model> original_ =
      LoadFixture(std::get<0>(GetParam()), {.prefer_source = std::get<1>(GetParam())});
  std::shared_ptr<Model> model_ = std::get<2>(GetParam()) ? Reloaded(original_) : original_;
  Session session_{model_, 1};
  const Value x_ = TensorOf({2}, {1, 2});
};
INSTANTIATE_TEST_SUITE_P(, Toolbox,
                         testing::Combine(testing::Values("toolbox.ptl", "toolbox.ff"),
                                          testing::Bool(), testing::Bool()));

TEST_P(Toolbox, BindsArguments) {
  EXPECT_TRUE(Matches(CallMethod(session_, "forward", {x_}), TensorOf({2}, {6, 12})));
  EXPECT_TRUE(Matches(CallMethod(session_, "forward", {x_, 1, 10}), TensorOf({2}, {13, 16})));
  EXPECT_ERROR(CallMethod(session_, "forward", {}), kInvalidArgument,
               "x is missing: forward(x: Tensor, scale: float = 2.0");
  EXPECT_ERROR(CallMethod(session_, "forward", {x_, 1, 1, 1}), kInvalidArgument,
               "too many arguments");
  EXPECT_ERROR(CallMethod(session_, "forward", {x_, "two"}), kInvalidArgument,
               "must be of type float");
  EXPECT_ERROR(CallMethod(session_, "backward", {}), kNotFound, "it has forward, ");
}

TEST_P(Toolbox, StateIsEachSessionsOwnAndCanBeReset) {
  const auto state = [](double total, int calls) {
    return Value::NewTuple({TensorOf({1}, {total}), calls});
  };
  const Value first = CallMethod(session_, "accumulate", {x_});
  EXPECT_TRUE(Matches(CallMethod(session_, "accumulate", {x_}), state(4, 2)));
  EXPECT_TRUE(Matches(first, state(2, 1)));
  Session other(model_, 1);
  EXPECT_TRUE(Matches(CallMethod(other, "accumulate", {x_}), state(2, 1)));
  session_.Reset();
  EXPECT_TRUE(Matches(CallMethod(session_, "accumulate", {x_}), state(2, 1)));
}

TEST_P(Toolbox, AResultNeverExposesAWeight) {
  const Value weight = CallMethod(session_, "weight", {});
  const std::vector<double> before = ElementsOf(weight.AsTensor());
  weight.AsTensor().mutable_data<float>()[0] += 1;
  EXPECT_EQ(ElementsOf(CallMethod(session_, "weight", {}).AsTensor()), before);
}

TEST_P(Toolbox, SurvivesFailedCalls) {
  EXPECT_ERROR(CallMethod(session_, "lookup", {"c"}), kModelRaised, "no key c");
  EXPECT_ERROR(CallMethod(session_, "project", {x_}), kInvalidArgument, "float32[2]");
  EXPECT_TRUE(Matches(CallMethod(session_, "lookup", {"a"}),
                      Value::NewTuple({Value::NewList({2.5, 3.5}), true})));
}

TEST(Session, KeepsToItsMemoryBudget) {
  Session session(LoadFixture("convnet.ptl", {.limits = {.session_memory = 100'000}}), 1);
  EXPECT_ERROR(CallMethod(session, "forward", {RandomTensor({1, 3, 300, 300}, 1)}), kLimitExceeded,
               "memory budget");
  EXPECT_EQ(CallMethod(session, "forward", {RandomTensor({2, 3, 8, 8}, 1)}).AsTensor().sizes(),
            (Dims{2, 5}));
}

TEST(Session, ManyThreadsShareAModelWithChangingShapes) {
  const std::shared_ptr<Model> model = LoadFixture("convnet.ptl");
  std::vector<Value> inputs;
  std::vector<Value> results(16);
  std::vector<std::thread> threads;
  inputs.reserve(16);
  threads.reserve(16);
  for (int i = 0; i < 16; ++i) inputs.emplace_back(RandomTensor({1 + i % 3, 3, 5 + i, 40 - i}, i));
  for (int i = 0; i < 16; ++i) {
    threads.emplace_back([&, i] {
      Session session(model, 1 + i % 2);
      for (int call = 15; call >= 0; --call)
        results[i] = CallMethod(session, "forward", {inputs[(i + call) % 16]});
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (int i = 0; i < 16; ++i) EXPECT_TRUE(Matches(results[i], Forward(model, {inputs[i]})));
}

TEST(Values, SurviveSavingAndLoading) {
  const Value values = LoadFixtureValue("values.pt");
  const Value plain = Value::NewList({{},
                                      true,
                                      -(int64_t{1} << 40),
                                      0.5,
                                      ComplexNumber{1, -2},
                                      "naïve",
                                      Value::NewDevice(),
                                      Value::NewTuple({1, 2})});
  EXPECT_TRUE(Matches(*values.AsDict().Find("plain"), plain));
  EXPECT_TRUE(
      Matches(values.AsDict().Find("views")->AsTuple()[0], TensorOf({3, 2}, {0, 3, 1, 4, 2, 5})));
  const auto round_trip = [](const Value& value, ValueFormat format) {
    std::string file;
    SaveValue(value, format, [&](std::string_view bytes) { file += bytes; });
    return LoadValue(Bytes::CopyOf(file));
  };
  const Value again = round_trip(values, ValueFormat::kTorch);
  EXPECT_TRUE(Matches(again, values, 0));
  EXPECT_EQ(again.AsDict().Find("per_channel")->AsTensor().quantizer().scales,
            (std::vector{0.5, 0.25}));
  EXPECT_TRUE(Matches(round_trip(LoadFixtureValue("fortran.npy"), ValueFormat::kNumpy),
                      TensorOf({2, 3}, {0, 1, 2, 3, 4, 5}, DType::kFloat64)));
  EXPECT_ERROR(round_trip(values, ValueFormat::kNumpy), kInvalidArgument, "one tensor");
}

TEST(CustomSignature, ReadsPyTorchsNotation) {
  const Signature signature = ParseCustomSignature(
      "my::op.x(Tensor(a!) x, int[2] size=[1, 2], Tensor?[] more, *, str mode='a,b', float k=2) -> "
      "(Tensor values, int)");
  ASSERT_EQ(signature.parameters.size(), 5U);
  EXPECT_EQ(signature.parameters[0].access, Parameter::kWritten);
  EXPECT_EQ(signature.parameters[1].default_value->AsInts(), (Dims{1, 2}));
  EXPECT_EQ(Concat(signature.parameters[2].type), "List[Optional[Tensor]]");
  EXPECT_EQ(signature.parameters[3].default_value->AsString(), "a,b");
  EXPECT_EQ(signature.parameters[4].default_value->AsFloat(), 2);
  EXPECT_EQ(Join(signature.results), "Tensor, int");
  EXPECT_ERROR(ParseCustomSignature("scale(Tensor x)"), kInvalidArgument, "not of the form");
  EXPECT_ERROR(ParseCustomSignature("aten::relu(Tensor x) -> Tensor"), kInvalidArgument,
               "built in");
}

}  // namespace
}  // namespace mrt
