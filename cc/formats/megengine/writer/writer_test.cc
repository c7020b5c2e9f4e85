// Whether MegEngine itself takes these files is for tools/megengine_check.
#include "cc/formats/megengine/writer/writer.h"

#include "cc/formats/megengine/modes.h"
#include "cc/formats/megengine/writer/editor.h"
#include "cc/testing/megengine.h"

namespace mrt::megengine {
namespace {

std::string OutputPath() { return testing::TempDir() + "/written.mge"; }

Bytes Written(const Bytes& file, ConvertOptions options = {}) {
  options.format = ModelFormat::kMegEngine;
  Convert(file, {}, options, OutputPath());
  return MapFile(OutputPath());
}

std::shared_ptr<Model> Load(const Bytes& file) {
  return std::make_shared<Model>(file, LoadOptions());
}

std::string ResultNames(const Bytes& file) {
  std::vector<std::string> names;
  for (const Alias& result : Read(file).graph.Results()) names.push_back(result.name);
  return Join(names);
}

Bytes Traced(const std::string& name) { return MapFile("testdata/megengine/" + name + ".ptl"); }

ConvertOptions WithInputs(std::vector<Value> inputs) {
  return {.example_inputs = std::move(inputs)};
}

TEST(MegEngineWriter, KeepsResultsAndUsesNoLateOperator) {
  for (const MegEngineCase& each : MegEngineCases()) {
    const Bytes original = ReadMegEngineFixture(each.name), file = Written(original);
    EXPECT_TRUE(each.IsMatchedBy(Load(file)));
    EXPECT_EQ(ResultNames(file), ResultNames(original));
    for (const Step& step : Read(file).graph.steps) {
      EXPECT_FALSE(step.kind >= Kind::kGroupNorm && step.kind <= Kind::kGeneralNorm);
      if (const auto* p = step.parameters.AsElemwise()) EXPECT_LE(p->mode, wire::Mode::CondLtMov);
      if (const auto* p = step.parameters.AsElemwiseMultiType()) EXPECT_LT(p->mode, kFirstBoolMode);
    }
  }
}

TEST(MegEngineWriter, StripsEachKindOfName) {
  for (uint32_t stripped = 0; stripped < 16; stripped += 2) {
    const ConvertOptions options = {.stripped = stripped};
    const Bytes file = Written(ReadMegEngineFixture("resnet18.named"), options);
    const Graph graph = Read(file).graph;
    const Step& pooling = *std::ranges::find(graph.steps, Kind::kPooling, &Step::kind);
    EXPECT_EQ(!pooling.name.empty(), options.Keeps(Detail::kOperatorNames));
    EXPECT_EQ(!graph.variable_names[pooling.outputs[0]].empty(),
              options.Keeps(Detail::kVariableNames));
    EXPECT_EQ(file.view().find("6.weight") != std::string::npos,
              options.Keeps(Detail::kWeightNames));
    EXPECT_EQ(graph.Inputs()[0]->tensor.name, "data");
  }
}

TEST(MegEngineWriter, SetsMetadataAndAliases) {
  const Bytes pair = ReadMegEngineFixture("pair");
  const Bytes file =
      Written(pair, {.metadata = {{"note", "\"é\"\n"}}, .output_aliases = {{"total", "sum"}}});
  EXPECT_EQ(Load(file)->facts().metadata, (Metadata{{"author", "mrt"}, {"note", "\"é\"\n"}}));
  EXPECT_EQ(ResultNames(file), "total, twice");
  EXPECT_EQ(ResultNames(Written(file)), "total, twice");
  EXPECT_EQ(Read(Written(pair, {.metadata = {{"user_info", "raw"}}})).graph.user_info, "raw");
  EXPECT_ERROR(Written(pair, {.output_aliases = {{"x", "nothing"}}}), kNotFound, "sum, twice");
  EXPECT_ERROR(Written(pair, {.output_aliases = {{"twice", "sum"}}}), kInvalidArgument,
               "two outputs are named twice");
  EXPECT_EQ(Read(MapFile(OutputPath())).graph.user_info, "raw");
}

TEST(MegEngineWriter, RefusesDuplicateNames) {
  OperatorSet operators(LinkedOperators());
  Graph graph = Read(ReadMegEngineFixture("pair")).graph, same_inputs = graph;
  for (const VariableId output : graph.outputs) graph.variable_names[output] = "y";
  EXPECT_ERROR(PrepareForWriting(graph, {}, operators), kInvalidArgument,
               "two outputs are named y");
  for (Step& step : same_inputs.steps) step.tensor.name = "x";
  EXPECT_ERROR(PrepareForWriting(same_inputs, {}, operators), kInvalidArgument,
               "two inputs are named x");
}

// No fixture has one, since MegEngine's x86 kernels ignore it.
TEST(MegEngineWriter, KeepsTheResidualOfAConvBias) {
  Graph graph;
  Editor editor(graph);
  const VariableId x = editor.AddTensor(Kind::kInput, {"x", {1, 1, 1, 2}});
  const auto constant = [&](double value) {
    return editor.Constant(DType::kFloat32, {1, 1, 1, 1}, {value});
  };
  graph.outputs = {editor.Add(Kind::kConvBias, wire::ConvBiasT{{}, wire::Activation::Relu},
                              {x, constant(2), constant(1), x})};
  OperatorSet operators(LinkedOperators());
  PrepareForWriting(graph, {}, operators);
  Bytes file;
  Write(graph, [&](std::string_view bytes) { file = Bytes::CopyOf(bytes); });
  EXPECT_TRUE(Matches(Forward(Load(file), {TensorOf({1, 1, 1, 2}, {-1, 2})}),
                      TensorOf({1, 1, 1, 2}, {0, 7})));
}

TEST(MegEngineWriter, DropsTestCasesAndTheirAssertions) {
  const File file = Read(Written(ReadMegEngineFixture("cases_v1")));
  EXPECT_EQ(file.graph.Inputs().size(), 2);
  EXPECT_EQ(std::ranges::count(file.graph.steps, Kind::kAssertEqual, &Step::kind), 0);
}

// On other inputs than those of the trace, so that nothing computed can have become a constant.
TEST(MegEngineWriter, ExpressesPyTorchModels) {
  const auto inputs = [](uint32_t seed) -> std::vector<Value> {
    return {RandomTensor({2, 4, 6, 6}, seed), RandomTensor({2, 4, 6, 6}, seed + 1)};
  };
  for (const char* name :
       {"arithmetic", "shapes", "writes", "layers", "sequences", "composites", "caching"}) {
    const Value results = Forward(Load(Written(Traced(name), WithInputs(inputs(0)))), inputs(2));
    const Value all = Forward(Load(Traced(name)), inputs(2));
    const size_t stride = all.is(Value::kDict) ? 2 : 1;
    ASSERT_EQ(results.AsTuple().size() * stride, all.AsContainer().items().size());
    for (size_t i = 0; i < results.AsTuple().size(); ++i) {
      Value expected =
          CallOperator("aten::atleast_1d", {all.AsContainer().items()[(i + 1) * stride - 1]});
      if (expected.AsTensor().dtype() == DType::kInt64)
        expected = CallOperator("aten::to.dtype", {expected, static_cast<int>(DType::kInt32)});
      EXPECT_TRUE(Matches(results.ItemAt(i), expected, 1e-4)) << name << ", result " << i;
    }
  }
  EXPECT_EQ(ResultNames(Written(Traced("writes"), WithInputs(inputs(0)))),
            "boxes, row, canvas, ones");
}

TEST(MegEngineWriter, TellsParametersOfOneNameApart) {
  const ConvertOptions options = WithInputs({RandomTensor({2, 6}, 0), RandomTensor({2, 6}, 1)});
  const Graph graph = Read(Written(Traced("variadic"), options)).graph;
  EXPECT_EQ(graph.Inputs().at(0)->tensor.name, "input");
  EXPECT_EQ(graph.Inputs().at(1)->tensor.name, "input_1");
}

TEST(MegEngineWriter, NamesWhatItCannotExpress) {
  const ConvertOptions options =
      WithInputs({RandomTensor({2, 4, 6, 6}, 0), RandomTensor({2, 4, 6, 6}, 1)});
  for (const char* name : {"aten::Bool.Tensor", "aten::lgamma", "aten::rand",
                           "aten::max_pool2d (with a dilation", "prim::tolist"})
    EXPECT_ERROR(Written(Traced("inexpressible"), options), kUnsupported, name);
  for (const char* name : {"stateful", "counting", "priming"})
    EXPECT_ERROR(Written(Traced(name), options), kUnsupported, "keeps state") << name;
  EXPECT_ERROR(Written(Traced("layers")), kInvalidArgument, "example inputs");
  EXPECT_ERROR(Written(ReadMegEngineFixture("unknown_v2")), kMissingOperator, "SVD");
}

}  // namespace
}  // namespace mrt::megengine
