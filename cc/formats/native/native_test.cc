#include <cmath>
#include <random>

#include "cc/formats/native/container.h"
#include "cc/formats/native/numbering.h"
#include "cc/testing/models.h"

namespace mrt::native {
namespace {

std::shared_ptr<Model> Load(std::string_view file, const LoadOptions& options = {}) {
  return std::make_shared<Model>(Bytes::CopyOf(file), options);
}

std::string ConvertedFixture(const char* name, const ConvertOptions& options = {}) {
  return std::string(Converted(*LoadFixture(name), options).view());
}

const wire::Program& ProgramOf(const std::string& file) {
  return *wire::GetProgram(&file[kAlignment]);
}

// The generated code has no setters, so tests change a field where it lies.
template <typename T, typename Table>
void Overwrite(const Table* table, flatbuffers::voffset_t field, T value) {
  auto* raw = const_cast<flatbuffers::Table*>(reinterpret_cast<const flatbuffers::Table*>(table));
  ASSERT_TRUE(raw->SetField(field, value));
}

TEST(Native, EveryFormOfANetworkGivesPyTorchsResultFromAnyAddress) {
  const Value inputs = LoadFixtureValue("convnet.inputs.pt");
  for (const std::string form : {"ptl", "opt.ptl", "traced.ptl", "v4.ptl", "ff", "pt"}) {
    const Bytes file = Converted(*LoadFixture("convnet." + form));
    for (const size_t shift : {0, 1, 4}) {
      const Bytes moved = Bytes::CopyOf(std::string(shift, 'x') + std::string(file.view()));
      EXPECT_TRUE(
          Matches(Forward(std::make_shared<Model>(moved.Slice(shift, file.size()), LoadOptions()),
                          inputs.AsTuple()),
                  LoadFixtureValue("convnet.expected.pt")))
          << form << " " << shift;
    }
  }
}

// What earlier releases wrote. A failure here is mended in the reader, never in the fixtures.
TEST(Native, ReadsVersion1) {
  const auto load = [](const char* name) {
    return std::make_shared<Model>(MapFile(Concat("testdata/mrt/v1_", name, ".mrt")),
                                   LoadOptions{.verify_checksums = true});
  };
  const Value picture = LoadFixtureValue("convnet.inputs.pt");
  EXPECT_TRUE(Matches(Forward(load("convnet"), picture.AsTuple()),
                      LoadFixtureValue("convnet.expected.pt")));
  EXPECT_TRUE(Matches(Forward(load("quantized"), picture.AsTuple()),
                      LoadFixtureValue("quantized.expected.pt"), 0.01));
  EXPECT_TRUE(Matches(Forward(load("operands"), picture.AsTuple()),
                      LoadFixtureValue("operands.expected.pt")));
  EXPECT_TRUE(Matches(Forward(load("language"), LoadFixtureValue("language.inputs.pt").AsTuple()),
                      LoadFixtureValue("language.expected.pt")));

  const auto toolbox = load("toolbox");
  EXPECT_EQ(toolbox->facts().metadata.at("origin"), "toolbox.ptl");
  EXPECT_EQ(toolbox->facts().extra_files.at("model_name").view(), "toolbox");
  Session session(toolbox, 1);
  const Value x = TensorOf({2}, {1, 2});
  EXPECT_TRUE(Matches(CallMethod(session, "forward", {x}), TensorOf({2}, {6, 12})));
  CallMethod(session, "accumulate", {x});
  EXPECT_TRUE(
      Matches(CallMethod(session, "accumulate", {x}), Value::NewTuple({TensorOf({1}, {4}), 2})));
}

TEST(Native, QuantizedWeightsGiveTheSameResult) {
  const auto model = LoadFixture("quantized.ptl");
  const Value picture = LoadFixtureValue("convnet.inputs.pt");
  EXPECT_TRUE(
      Matches(Forward(Reloaded(model), picture.AsTuple()), Forward(model, picture.AsTuple()), 0));
}

TEST(Native, KeepsClassesEnumsAndNamedTuples) {
  EXPECT_TRUE(Matches(Forward(Reloaded(LoadFixture("language.pt")),
                              LoadFixtureValue("language.inputs.pt").AsTuple()),
                      LoadFixtureValue("language.expected.pt")));
}

TEST(Native, KeepsEveryKindOfConstant) {
  const Value values =
      Value::NewTuple({LoadFixtureValue("values.pt"), -0.0, INT64_MIN, std::string("a\0b", 3)});
  const Value kept = Forward(
      Reloaded(LoadSource(
          "class M(Module):\n  all : Any\n  def forward(self) -> Any:\n    return self.all\n",
          {{"all", values}})),
      {});
  EXPECT_TRUE(Matches(kept, values, 0));
  EXPECT_TRUE(std::signbit(kept.ItemAt(1).AsFloat()));
}

TEST(Native, ConvertingAgainChangesNothing) {
  for (const char* name : {"convnet.ptl", "toolbox.ptl", "language.pt", "debuggable.ptl"}) {
    const std::string file = ConvertedFixture(name);
    EXPECT_TRUE(ConvertedFixture(name) == file) << name;
    EXPECT_TRUE(Converted(*Load(file)).view() == file) << name;
  }
}

TEST(Native, StoresEqualWeightsOnceAndKeepsThemApart) {
  const std::string source = R"(class M(Module):
  a : Tensor
  b : Tensor
  c : Tensor
  unused : Tensor
  def forward(self, x: Tensor) -> Tensor:
    _0 = torch.add_(self.a, x)
    return torch.add(torch.sub(self.a, self.b), torch.sub(torch.mul(self.c, x), self.b))
)";
  const auto ones = [] { return TensorOf({10'000}, std::vector<double>(10'000, 1)); };
  const Bytes file = Converted(*LoadSource(
      source,
      {{"a", ones()}, {"b", ones()}, {"c", ones()}, {"unused", RandomTensor({10'000}, 1)}}));
  EXPECT_LT(file.size(), 45'000U);
  const Value result = Forward(std::make_shared<Model>(file, LoadOptions()), {TensorOf({}, {3})});
  EXPECT_EQ(ElementsOf(result.AsTensor()), std::vector<double>(10'000, 5));
}

TEST(Native, CanLeaveThePackingOfAWeightThatIsNeededPlainToTheReader) {
  const auto model = LoadSource(
      "class M(Module):\n  w : Tensor\n  def forward(self, x: Tensor) -> Tensor:\n    return "
      "torch.mul(torch.linear(x, self.w), self.w)\n",
      {{"w", RandomTensor({96, 96}, 1)}});
  const Bytes small = Converted(*model, {.prefer_size = true});
  EXPECT_GT(Converted(*model).size(), 2 * 96 * 96 * sizeof(float));
  EXPECT_LT(small.size(), 1.1 * 96 * 96 * sizeof(float));
  const Value x = RandomTensor({96}, 2);
  EXPECT_TRUE(Matches(Forward(Load(small.view()), {x}), Forward(model, {x}), 0));
}

TEST(Native, KeepsLocationsUnlessTheyAreStripped) {
  const Value x = TensorOf({2}, {1, 2});
  const char* line = "<string>:3: return y.view([7])";
  EXPECT_ERROR(Forward(Load(ConvertedFixture("debuggable.ptl")), {x}), kInvalidArgument, line);
  const std::string stripped = ConvertedFixture("debuggable.ptl", {.stripped = UINT32_MAX});
  EXPECT_ERROR(Forward(Load(stripped), {x}), kInvalidArgument, "in aten::view");
  EXPECT_EQ(stripped.find(line), std::string::npos);
}

TEST(Native, KeepsExtraFilesAndMetadata) {
  const auto first = Load(ConvertedFixture("toolbox.ptl", {.metadata = {{"a", "1"}, {"b", "2"}}}));
  const auto second = Load(Converted(*first, {.metadata = {{"b", ""}}}).view());
  EXPECT_EQ(second->facts().metadata, (std::map<std::string, std::string>{{"a", "1"}, {"b", ""}}));
  EXPECT_EQ(second->facts().extra_files.at("model_name").view(), "toolbox");
}

TEST(Native, AMethodThatCannotBeReadKeepsItsError) {
  const auto model =
      Reloaded(LoadSource("class M(Module):\n  def forward(self) -> int:\n    return 1\n"
                          "  def broken(self) -> int:\n    return nothing\n"));
  Session session(model, 1);
  EXPECT_EQ(CallMethod(session, "forward", {}).AsInt(), 1);
  EXPECT_ERROR(CallMethod(session, "broken", {}), kMalformedFile, "nothing");
}

TEST(Native, NamesTheOperatorsThatTheBuildLacks) {
  const Bytes file =
      Converted(*LoadFixture("custom.ptl", {.operator_check = OperatorCheck::kWhenReached}));
  EXPECT_ERROR(Load(file.view()), kMissingOperator,
               "lacks the operators example::halves, example::scale");
}

TEST(Native, KeepsTheOldMeaningOfAnOperator) {
  OperatorSet operators(LinkedOperators());
  EXPECT_EQ(VersionOf(*operators.Find("aten::div.Tensor", 3), operators), 1);
  EXPECT_EQ(VersionOf(*operators.Find("aten::div.Tensor"), operators), 4);
  EXPECT_EQ(VersionOf(*operators.Find("aten::div_.Tensor")->without_write, operators), 4);
  EXPECT_EQ(VersionOf(*operators.Find("mrt::linear"), operators), 1);
}

TEST(Native, RefusesTheFutureByBothVersions) {
  std::string file = ConvertedFixture("convnet.ptl");
  file[kMagic.size()] = 7;
  EXPECT_ERROR(Load(file), kUnsupported,
               "format version 7, and this release of mrt reads versions up to 1");

  file = Converted(*LoadSource("class M(Module):\n  def forward(self, x: Tensor) -> Tensor:\n    "
                               "return torch.div(x, x)\n"))
             .view();
  Overwrite<uint32_t>(ProgramOf(file).operators()->Get(0), wire::Operator::VT_VERSION, 5);
  EXPECT_ERROR(
      Load(file), kUnsupported,
      "version 5 of the operator aten::div.Tensor, and this release of mrt has versions up to 4");
}

TEST(Native, RefusesPackedWeightsOfTheWrongSize) {
  int tried = 0;
  const std::string whole = ConvertedFixture("convnet.ptl");
  for (uint32_t number = 0; number < ProgramOf(whole).values()->size(); ++number) {
    std::string file = whole;
    const wire::Tensor* tensor = ProgramOf(file).values()->Get(number)->tensor();
    if (!tensor) continue;
    --*const_cast<int64_t*>(tensor->sizes()->data());
    EXPECT_ERROR(Load(file), kMalformedFile, "packed weights must be");
    ++tried;
  }
  EXPECT_GE(tried, 8);
}

TEST(Native, ChecksTheChecksumOnRequest) {
  for (std::string file :
       {ConvertedFixture("convnet.ptl"), std::string(ReadFixture("convnet.ptl").view())}) {
    Load(file, {.verify_checksums = true});
    file[file.starts_with("PK") ? file.find("archive/data/0") + 20 : file.size() - 100] ^= 1;
    Load(file);
    EXPECT_ERROR(Load(file, {.verify_checksums = true}), kMalformedFile, "checksum");
  }
}

TEST(Native, RefusesAFileWhoseTailIsStillZeros) {
  const std::string whole = ConvertedFixture("convnet.ptl");
  for (const size_t zeros : {4, 63, 64, 1000}) {
    const std::string file = whole.substr(0, whole.size() - zeros) + std::string(zeros, '\0');
    EXPECT_ERROR(Load(file), kMalformedFile, "the file is ") << zeros;
  }
}

TEST(Native, RefusesEveryPrefixAndChangedLineEnds) {
  std::string file = ConvertedFixture("toolbox.ptl");
  for (size_t size = 1; size < file.size(); ++size)
    EXPECT_ERROR(Load(file.substr(0, size)), kMalformedFile, "cut short") << size;
  EXPECT_ERROR(Load(file.erase(4, 1)), kMalformedFile, "text mode");
}

TEST(Native, SurvivesRandomDamage) {
  const std::string files[] = {ConvertedFixture("convnet.ptl"), ConvertedFixture("toolbox.ptl"),
                               ConvertedFixture("language.pt")};
  const Value x = RandomTensor({1, 3, 5, 5}, 1);
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 6000; ++round) {
    std::string file = files[round % 3];
    for (int flips = 1 + random() % 3; flips > 0; --flips)
      file[random() % file.size()] ^= static_cast<char>(1 << random() % 8);
    try {
      const auto model =
          Load(file, {.limits = {.model_memory = 1 << 26, .session_memory = 1 << 26}});
      Session session(model, 1);
      session.timeout = std::chrono::seconds(1);
      CallMethod(session, "forward", {x});
    } catch (const Error& error) {
      ASSERT_NE(error.code(), ErrorCode::kInternal) << error.what();
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace mrt::native
