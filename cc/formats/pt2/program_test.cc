#include "cc/runtime/attributes.h"
#include "cc/runtime/inspect.h"
#include "cc/testing/exported.h"

namespace mrt {
namespace {

std::vector<Value> Samples(Session& session) {
  return CallMethod(session, "get_all_bundled_inputs", {}).ItemAt(0).AsTuple();
}

Tensor WeightOf(const Model& model, std::string_view name) {
  const auto [owner, slot] = FindAttribute(model.root(), name).back();
  return owner->slot(slot).AsTensor();
}

TEST(Pt2, WeightsAreAttributesThatLieInTheFile) {
  for (const char* name : {"2.8.0/layers.pt2", "2.9.1/layers.pt2", "2.14.1/layers.pt2"}) {
    const Bytes file = ReadExported(name);
    const Model model(file, {});
    for (const char* weight : {"features.1.running_var", "größe", "shift", "unused"}) {
      const auto* data = reinterpret_cast<const char*>(WeightOf(model, weight).bytes());
      EXPECT_TRUE(data > file.data() && data < file.data() + file.size()) << name << weight;
    }
    EXPECT_TRUE(WeightOf(model, "head.weight").Is(WeightOf(model, "embed.weight")));
    EXPECT_FALSE(model.has_state());
  }
  EXPECT_EQ(WeightOf(*LoadExported("2.14.1/torchao.pt2"), "1.weight.qdata").dtype(), DType::kInt8);
}

TEST(Pt2, HasItsExtraFiles) {
  for (const char* name : {"2.7.1/layers.pt2", "2.14.1/layers.pt2"}) {
    EXPECT_EQ(LoadExported(name)->facts().extra_files.at("notes/labels.txt").view(), "cat\ndog\n");
    EXPECT_EQ(ReadExtraFiles(ReadExported(name), {}).size(), 1U);
  }
}

TEST(Pt2, IsKnownByItsContentsWhereverTheyLie) {
  for (const std::string root : {"", "outer/inner/"}) {
    const Bytes moved = Edited(ReadExported("2.9.1/layers.pt2"), [&](std::string& name, auto&) {
      name = Concat(
          root, name.ends_with("labels.txt") ? "extra/data.pkl" : name.substr(name.find('/') + 1));
    });
    EXPECT_TRUE(Model(moved, {}).facts().extra_files.contains("data.pkl"));
  }
}

TEST(Pt2, WritesArgumentsAndKeepsStateInEachSession) {
  for (const char* name : {"2.14.1/stream.pt2", "2.14.1/stream.core.pt2"}) {
    const std::shared_ptr<Model> model = LoadExported(name);
    Session session(model, 1), other(model, 1);
    const Tensor chunk = TensorOf({3}, {1, 2, 3});
    CallMethod(session, "forward", {chunk});
    EXPECT_TRUE(Matches(chunk, TensorOf({3}, {2, 4, 6})));
    EXPECT_TRUE(Matches(session.GetAttribute("calls"), TensorOf({1}, {1})));
    EXPECT_TRUE(Matches(other.GetAttribute("calls"), TensorOf({1}, {0})));
  }
}

TEST(Pt2, ProgramsShareEqualWeights) {
  for (const char* name : {"2.8.0/programs.pt2", "2.14.1/programs.pt2"}) {
    const std::shared_ptr<Model> model = LoadExported(name);
    EXPECT_EQ(model->method_names()[0], "forward");
    for (const char* same : {"prefill:mix.weight", "decode:mix.weight"}) {
      const Object& root = model->root().AsObject();
      const size_t slot = std::ranges::find(root.slot_names, same) - root.slot_names.begin();
      EXPECT_TRUE(root.slot(slot).AsTensor().Is(WeightOf(*model, "borrowed.weight"))) << same;
    }
    Session session(model, 1);
    EXPECT_EQ(CallMethod(session, "get_all_bundled_inputs_for_prefill", {})
                  .ItemAt(0)
                  .ItemAt(0)
                  .AsTensor()
                  .size(0),
              2);
  }
}

TEST(Pt2, WarnsOfStateThatCannotBeShared) {
  const Bytes file =
      Replacing(ReadExported("2.14.1/programs.pt2"), "decode_weights_config.json",
                R"([{"as_int": 4}, {"as_int": 3}])", R"([{"as_int": 2}, {"as_int": 3}])");
  EXPECT_TRUE(Join(Model(file, {}).facts().warnings)
                  .starts_with("the programs do not share the state keys"));
}

TEST(Pt2, ErrorsNameTheModuleAndTheAuthorsLine) {
  for (const char* name : {"2.7.1/layers.pt2", "2.9.1/layers.core.pt2", "2.14.1/layers.pt2"}) {
    const std::shared_ptr<Model> model = LoadExported(name);
    const std::vector<Value> arguments = {RandomTensor({1, 2, 3, 3}, 1),
                                          TensorOf({1}, {4}, DType::kInt64)};
    for (const auto& each : {model, Reloaded(model)}) {
      EXPECT_ERROR(Forward(each, arguments), kInvalidArgument, "in module self.embed\n") << name;
      EXPECT_ERROR(Forward(each, arguments), kInvalidArgument, "at testdata/exported/cases.py:");
      EXPECT_ERROR(Forward(each, arguments), kInvalidArgument, "self.embed(word) + self.shift");
    }
  }
}

TEST(Pt2, NamesWhatItLacks) {
  EXPECT_ERROR(LoadExported("2.14.1/effects.core.pt2"), kMissingOperator, "operator example::bump");
  const Bytes file = ReadExported("2.14.1/control.pt2");
  const auto load = [&](const char* from, const char* to) {
    return Model(Replacing(file, "model.json", from, to), {}).has_state();
  };
  EXPECT_ERROR(load("order.cond", "order.novel"), kMissingOperator, "higher_order::novel");
  EXPECT_ERROR(load("\"as_tensors\"", "\"as_novel\""), kMalformedFile,
               "models/model.json is malformed");
  EXPECT_ERROR(load("\"arg\": {\"as_int\"", "\"arg\": {\"as_novel\""), kUnsupported,
               "kind as_novel");
  EXPECT_ERROR(load("\"name\": \"other\"", "\"name\": \"novel\""), kUnsupported, "argument novel");
  EXPECT_ERROR(load("{\"parameter\":", "{\"custom_obj\":"), kUnsupported, "kind custom_obj");
  EXPECT_ERROR(load("{\"user_output\":", "{\"loss_output\":"), kUnsupported, "only infers");
  EXPECT_ERROR(load("\"major\": 8", "\"major\": 9"), kUnsupported, "version 9 of torch.export's");
  EXPECT_ERROR(Model(Replacing(file, "weights_config.json", "\"dtype\": 7", "\"dtype\": 29"), {}),
               kUnsupported, "float8");
}

TEST(Pt2, RefusesItsRelativesWithWhatToDo) {
  EXPECT_ERROR(Model(Replacing(ReadExported("2.7.1/layers.pt2"), "version", "8.7", "7.3"), {}),
               kUnsupported, "Export the model again with PyTorch 2.7 or later");
  const Bytes compiled = Edited(ReadExported("2.14.1/layers.pt2"), [](std::string& name, auto&) {
    if (name.ends_with("models/model.json")) name = "layers/data/aotinductor/model/kernel.so";
  });
  EXPECT_ERROR(Model(compiled, {}), kUnsupported, "AOTInductor, and no graph. Save the exported");
  EXPECT_ERROR(Model(Bytes::CopyOf("\x20...ET12eh00........"), {}), kUnsupported,
               "ExecuTorch program, which only that runtime can run. Save the exported");
}

TEST(Pt2, ChecksWeightsAgainstTheirRecords) {
  const Bytes file = ReadExported("2.14.1/control.pt2");
  EXPECT_ERROR(
      Model(Replacing(file, "weights_config.json", "{\"as_int\": 3}", "{\"as_int\": 4}"), {}),
      kMalformedFile, "weights_config.json is malformed");
  EXPECT_ERROR(Model(Replacing(file, "weights_config.json", "weight_0", "weight_9"), {}),
               kMalformedFile, "lacks the record data/weights/weight_9");
  EXPECT_ERROR(Model(Replacing(file, "weights_config.json", "gain", "loss"), {}), kMalformedFile,
               "lacks the weight gain");
}

TEST(Pt2, DamagedSamplesCostOnlyThemselves) {
  const Bytes file = ReadExported("2.14.1/stream.pt2");
  Session intact(std::make_shared<Model>(file, LoadOptions()), 1);
  Session session(
      std::make_shared<Model>(Replacing(file, "inputs/model.pt", "PK\5\6", "PK.."), LoadOptions()),
      1);
  EXPECT_ERROR(Samples(session), kMalformedFile, "cut short");
  EXPECT_TRUE(Matches(CallMethod(session, "forward", Samples(intact)),
                      CallMethod(intact, "forward", Samples(intact))));
}

// The places of a text's numbers and strings, and of its objects that hold no other.
std::vector<std::string_view> SmallValues(std::string_view json) {
  std::vector<std::string_view> values;
  for (size_t at = 0; (at = json.find(": ", at)) != std::string_view::npos;) {
    at += 2;
    const char* stops = json[at] == '{' ? "}" : json[at] == '[' ? "]" : ",}";
    const size_t end = json.find_first_of(stops, at) + (stops[0] == ',' ? 0 : 1);
    const std::string_view value = json.substr(at, end - at);
    if (value.find_first_of("{[", 1) == std::string_view::npos) values.push_back(value);
  }
  return values;
}

// The damage leaves the JSON well-formed as a rule, so that it gets past the parser.
TEST(Pt2, SurvivesValuesInTheWrongPlaces) {
  const std::vector<std::string> names = {"control", "scans",      "regions",
                                          "sizes",   "structured", "programs",
                                          "guarded", "torchao",    "stream.core"};
  constexpr std::string_view kOdd[] = {"-1",   "0",   "9223372036854775807", "[]", "{}",
                                       "null", "\"\""};
  std::mt19937 random(1);
  int refused = 0, ran = 0;
  for (int round = 0; round < 1500; ++round) {
    const Bytes file = ReadExported(Concat("2.14.1/", names[round % names.size()], ".pt2"));
    const Bytes damaged = Edited(file, [&](const std::string& name, std::string& json) {
      if (!name.ends_with(".json") || (name.ends_with("config.json") && random() % 4 != 0)) return;
      const std::vector<std::string_view> values = SmallValues(json);
      const std::string_view lost = values[random() % values.size()];
      const std::string found(random() % 3 == 0 ? kOdd[random() % std::size(kOdd)]
                                                : values[random() % values.size()]);
      json.replace(lost.data() - json.data(), lost.size(), found);
    });
    try {
      const LoadOptions options{.limits = {.model_memory = 1 << 26, .session_memory = 1 << 26}};
      Session session(std::make_shared<Model>(damaged, options), 1);
      session.timeout = std::chrono::milliseconds(20);
      CallMethod(session, "forward", Samples(session));
      ++ran;
    } catch (const Error& error) {
      ASSERT_NE(error.code(), ErrorCode::kInternal) << error.what();
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_GT(ran, 100);
}

TEST(Pt2, KeepsToTheLimits) {
  EXPECT_ERROR(LoadExported("2.14.1/layers.pt2", {.limits = {.graph_size = 20}}), kLimitExceeded,
               "more than 20 operations");
  EXPECT_ERROR(LoadExported("2.14.1/layers.pt2", {.limits = {.model_memory = 10'000}}),
               kLimitExceeded, "memory limit");
}

}  // namespace
}  // namespace mrt
