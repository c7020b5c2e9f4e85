#include <filesystem>
#include <random>

#include "cc/formats/megengine/operator_types.h"
#include "cc/ir/printer.h"
#include "cc/runtime/inspect.h"
#include "cc/testing/megengine.h"
#include "files_generated.h"

namespace mrt::megengine {
namespace {

std::shared_ptr<Model> Load(const Bytes& file, const LoadOptions& options = {}) {
  return std::make_shared<Model>(file, options);
}
std::shared_ptr<Model> Load(std::string_view file) { return Load(Bytes::CopyOf(file)); }
std::string Contents(const std::string& name) {
  return std::string(ReadMegEngineFixture(name).view());
}

std::string_view Finished(const flatbuffers::FlatBufferBuilder& out) {
  return {reinterpret_cast<const char*>(out.GetBufferPointer()), out.GetSize()};
}

const Value& GraphFact(const Model& model, const char* key) {
  return *model.facts().graph.AsDict().Find(key);
}

// For "pair", which computes (z * weight + a, 2 z).
std::vector<Value> PairInputs(const Model& model) {
  std::vector<Value> inputs;
  for (const Value& input : GraphFact(model, "inputs").AsSequence()) {
    const bool is_z = input.AsDict().Find("name")->AsString() == "z";
    inputs.emplace_back(is_z ? TensorOf({1, 3}, {1, 2, 3}) : TensorOf({1, 2}, {10, 20}));
  }
  return inputs;
}

Value RunPair(const std::shared_ptr<Model>& model) { return Forward(model, PairInputs(*model)); }

TEST(MegEngine, MatchesMegEngineWithAndWithoutPassesAndAsMrt) {
  const std::vector<MegEngineCase> cases = MegEngineCases();
  EXPECT_EQ(cases.size(), 38);
  LoadOptions plain;
  plain.passes.Set("all", false);
  for (const MegEngineCase& each : cases) {
    const std::shared_ptr<Model> model = Load(ReadMegEngineFixture(each.name));
    EXPECT_TRUE(each.IsMatchedBy(model));
    EXPECT_TRUE(each.IsMatchedBy(Reloaded(model)));
    EXPECT_TRUE(each.IsMatchedBy(Load(ReadMegEngineFixture(each.name), plain)));
    EXPECT_TRUE(model->facts().warnings.empty());
  }
}

// These hold the operators that only MegEngine's graphs use, as earlier releases wrote them.
TEST(MegEngine, MatchesMegEngineAsMrtOfVersion1) {
  int found = 0;
  for (const MegEngineCase& each : MegEngineCases()) {
    const std::string path = Concat("testdata/mrt/v1_", each.name, ".mrt");
    if (!std::filesystem::exists(path)) continue;
    EXPECT_TRUE(each.IsMatchedBy(Load(MapFile(path))));
    ++found;
  }
  EXPECT_EQ(found, 5);
}

TEST(MegEngine, FusesNormsSumsAndActivationsIntoConvolutions) {
  for (const char* name : {"resnet18.v2", "resnet18.v2_optimized", "resnet18.fused", "mobilenet.v1",
                           "mobilenet.v2_optimized"}) {
    const std::string code = ir::Print(Load(Contents(name))->MethodCode("forward").function);
    for (const char* loose : {"mrt::convolution", "mrt::compose", "aten::add", "aten::mul",
                              "aten::relu", "aten::clamp"})
      EXPECT_EQ(code.find(loose), std::string::npos) << name << " keeps " << loose << "\n" << code;
  }
  const std::string code = ir::Print(Load(Contents("int8.v2"))->MethodCode("forward").function);
  EXPECT_NE(code.find("mrt::byte_layer"), std::string::npos) << code;
  EXPECT_NE(code.find("\"clamp\", 0.0, inf"), std::string::npos) << code;
  EXPECT_EQ(code.find("prepack"), std::string::npos) << code;
}

TEST(MegEngine, HashesTypeNames) {
  EXPECT_EQ(TypeOf(Kind::kConvolution).Id(1), 0x0df58829a4c725cd);
  EXPECT_EQ(TypeOf(Kind::kInput).Id(2), 0x21d09889fd709229);
  EXPECT_EQ(FindType(0x0589235f97273d9f, 0), &TypeOf(Kind::kConvolution));
  EXPECT_EQ(FindType(TypeOf(Kind::kElemwise).Id(2), 2), nullptr);
  EXPECT_EQ(NameOfId(0xabc), "0xabc");
}

TEST(MegEngine, DescribesNamesAndMetadata) {
  const std::shared_ptr<Model> model = Load(Contents("pair"));
  EXPECT_TRUE(Matches(GraphFact(*model, "outputs"), Value::NewList({"sum", "twice"})));
  EXPECT_EQ(GraphFact(*model, "weights").ItemAt(0).AsDict().Find("name")->AsString(), "weight");
  EXPECT_EQ(GraphFact(*model, "variables").AsSequence().size(), 7);
  EXPECT_EQ(model->facts().metadata, (std::map<std::string, std::string>{{"author", "mrt"}}));
  const Value result = RunPair(model);
  EXPECT_EQ(Join(result.AsContainer().type()->fields), "sum, twice");
  EXPECT_TRUE(Matches(result.ItemAt(1), TensorOf({1, 3}, {2, 4, 6})));
  EXPECT_TRUE(Matches(RunPair(Load(Contents("pair_version1"))), result));
}

TEST(MegEngine, ConvertsInputsWhereNothingIsLost) {
  const std::shared_ptr<Model> model = Load(Contents("pair"));
  std::vector<Value> inputs = PairInputs(*model);
  for (Value& input : inputs)
    input = CallOperator("aten::to.dtype", {input, static_cast<int>(DType::kInt64)});
  EXPECT_TRUE(Matches(Forward(model, inputs), RunPair(model)));
  inputs[0] = CallOperator("aten::to.dtype", {inputs[0], static_cast<int>(DType::kComplex64)});
  EXPECT_ERROR(Forward(model, inputs), kInvalidArgument, "must be float32");
  EXPECT_ERROR(Forward(Load(Contents("resnet18.v2")), {RandomTensor({1, 5, 8, 8}, 0)}),
               kInvalidArgument, "in the operator Convolution named 0.0.");
}

TEST(MegEngine, LetsACallbackReplaceAWeight) {
  LoadOptions options;
  std::vector<std::string> seen;
  options.weight_callback = [&](const std::string& name, const Tensor& weight) {
    seen.push_back(Concat(name, " ", weight));
    return TensorOf({3, 2}, {1, 0, 0, 1, 1, 1});
  };
  EXPECT_TRUE(Matches(RunPair(Load(ReadMegEngineFixture("pair"), options)).ItemAt(0),
                      TensorOf({1, 2}, {14, 25})));
  EXPECT_EQ(Join(seen), "weight float32[3, 2]");
  EXPECT_ERROR(Load(ReadMegEngineFixture("resnet18.v2"), options), kInvalidArgument,
               "cannot be replaced by");
  EXPECT_ERROR(Load(Converted(*Load(Contents("pair"))), options), kUnsupported, "compiled");
}

TEST(MegEngine, RunsAndChecksEmbeddedCases) {
  for (const char* name : {"cases_v1", "cases_v2"}) {
    std::string file = Contents(name);
    const std::shared_ptr<Model> model = Load(file);
    EXPECT_TRUE(Matches(RunPair(model), RunPair(Load(Contents("pair")))));
    EXPECT_TRUE(Matches(GraphFact(*model, "outputs"), Value::NewList({"sum", "twice"})));
    Session session(Reloaded(model));
    EXPECT_EQ(session.Call("check_test_cases", {}).AsInt(), 1);
    const Value inputs = session.Call("get_all_bundled_inputs", {}).ItemAt(0);
    const Tensor twice = session.Call("forward", inputs.AsTuple()).ItemAt(1).AsTensor();

    // A second case follows, with one expected number changed.
    std::string second = file.substr(file.rfind("mgv2") - 8);
    file[8] = 2;
    EXPECT_ERROR(Load(file), kMalformedFile, "cut short");
    EXPECT_EQ(Session(Load(file + second)).Call("check_test_cases", {}).AsInt(), 2);
    second.at(second.find(std::string_view(reinterpret_cast<const char*>(twice.bytes()), 12)) +
              2) ^= 16;
    EXPECT_ERROR(Session(Load(file + second)).Call("check_test_cases", {}), kModelRaised,
                 "is expected");
  }
}

std::string Packed(const std::string& model, const char* cipher) {
  flatbuffers::FlatBufferBuilder out;
  const auto blob = [&](std::string_view text) {
    return wire::CreateBlob(
        out, out.CreateVector(reinterpret_cast<const uint8_t*>(text.data()), text.size()));
  };
  const auto header = wire::CreatePackHeaderDirect(out, "pair", "NONE", "LITE_default", cipher);
  const auto info = blob("{}"), data = blob(model);
  out.Finish(
      wire::CreatePack(out, out.CreateVector({wire::CreatePackEntry(out, header, info, data)})));
  return Concat("packed_model", Finished(out));
}

TEST(MegEngine, OpensLitePacks) {
  const std::shared_ptr<Model> model = Load(Packed(Contents("pair"), "NONE"));
  EXPECT_TRUE(Matches(RunPair(model), RunPair(Load(Contents("pair")))));
  EXPECT_EQ(model->facts().metadata.at("pack_name"), "pair");
  EXPECT_ERROR(Load(Packed("????", "AES_default")), kUnsupported, "encrypted with AES_default");
  EXPECT_ERROR(Load(Packed(Packed("", "NONE"), "NONE")), kMalformedFile, "damaged");
}

// y = BatchNorm(x) with all four statistics 4, in the framing of MegEngine 1.7 and before.
std::string OldBatchNorm(uint32_t version, uint32_t output) {
  flatbuffers::FlatBufferBuilder out;
  const auto id = [](Kind kind) { return TypeOf(kind).Id(1); };
  const auto tensors = [&](const char* name, uint32_t size, uint32_t skipped) {
    const std::vector<uint32_t> shape = {1, 1, 1, 1};
    return out.CreateVector({wire::CreateTensorV1Direct(out, name, &shape, 0, 0, size, skipped)});
  };
  const auto input = wire::CreateInput(out).Union();
  const auto norm = wire::CreateBatchNorm(out, wire::NormShape::Channels, 1, 0).Union();
  const auto x = tensors("x", 0, 0), four = tensors(nullptr, 7, 3);
  const auto operands = out.CreateVector<uint32_t>({0, 1, 1, 1, 1});
  const std::vector operators = {
      wire::CreateOperatorV1(out, id(Kind::kInput), wire::Parameters::Input, input, 0, 0, 0, 0, x),
      wire::CreateOperatorV1(out, id(Kind::kWeight), wire::Parameters::NONE, 0, 0, 0, 0, 0, four),
      wire::CreateOperatorV1(out, id(Kind::kBatchNorm), wire::Parameters::BatchNorm, norm,
                             operands)};
  const std::vector<wire::OutputV1> outputs = {{output, 0}};
  out.FinishSizePrefixed(wire::CreateModelV1Direct(out, version, 1, 1, &operators, &outputs),
                         "mgb1");
  std::string file("MGBS\0\0\0\0", 8);
  AppendLittleEndian(file, uint64_t{7});
  AppendLittleEndian(file += "pad", 4.0F);
  return file.append(Finished(out));
}

TEST(MegEngine, CountsTheOutputsOfOldNorms) {
  for (const std::string& file : {OldBatchNorm(801100, 4), OldBatchNorm(100700, 5)}) {
    EXPECT_TRUE(Matches(Forward(Load(file), {TensorOf({1, 1, 1, 2}, {4, 7})}),
                        TensorOf({1, 1, 1, 2}, {4, 10})));
    EXPECT_TRUE(Load(file)->facts().warnings.empty());
  }
  EXPECT_ERROR(Load(OldBatchNorm(100700, 2)), kUnsupported, "statistics");
  EXPECT_ERROR(Load(OldBatchNorm(801100, 5)), kMalformedFile, "variable 5");
}

TEST(MegEngine, WarnsOfANewerWriter) {
  std::string file = Contents("pair"), version, newer;
  AppendLittleEndian<uint32_t>(version, GraphFact(*Load(file), "megengine_version").AsInt());
  AppendLittleEndian<uint32_t>(newer, 200100);
  const std::shared_ptr<Model> model = Load(file.replace(file.find(version), 4, newer));
  EXPECT_NE(Join(model->facts().warnings).find("MegEngine 2.1.0"), std::string::npos);
  EXPECT_TRUE(Matches(RunPair(model), RunPair(Load(Contents("pair")))));
}

TEST(MegEngine, RefusesByName) {
  for (const char* name : {"unknown_v1", "unknown_v2"}) {
    EXPECT_ERROR(Load(Contents(name)), kMissingOperator,
                 "Images2Neibs (version 1), SVD (version 1)");
    const Value facts = Inspect(ReadMegEngineFixture(name), {});
    EXPECT_EQ(facts.AsDict().Find("missing_operators")->AsSequence().size(), 2);
  }
  EXPECT_ERROR(Load(Contents("nchw44")), kUnsupported, "NCHW44");
  EXPECT_ERROR(Load("mgb0001 and so on"), kUnsupported, "legacy");
  EXPECT_ERROR(Load("\x80\x04\x95 and so on"), kUnsupported, "megengine.save");
}

TEST(MegEngine, RefusesEveryTruncation) {
  for (const std::string& file : {Contents("cases_v1"), Packed(Contents("pair"), "NONE")}) {
    for (size_t size = 0; size + 8 < file.size(); ++size)
      EXPECT_THROW(Load(file.substr(0, size)), Error) << size;
  }
}

TEST(MegEngine, SurvivesDamage) {
  std::mt19937 random(1);
  LoadOptions options;
  options.limits.model_memory = options.limits.session_memory = 16 << 20;
  int ran = 0, refused = 0;
  for (const MegEngineCase& each : MegEngineCases()) {
    for (int trial = 0; trial < 25; ++trial) {
      std::string file = Contents(each.name);
      for (int i = 0; i < 2; ++i) file[random() % file.size() & ~3U] ^= 1 << random() % 4;
      try {
        Forward(Load(Bytes::CopyOf(file), options), each.inputs);
        ++ran;
      } catch (const Error& error) {
        EXPECT_NE(error.code(), ErrorCode::kInternal) << error.what();
        ++refused;
      }
    }
  }
  EXPECT_GT(ran, 0);
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace mrt::megengine
