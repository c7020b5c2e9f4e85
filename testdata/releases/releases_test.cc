// Runs the files that old releases of PyTorch wrote, against those releases' own results.
#include <filesystem>
#include <set>

#include "cc/base/platform.h"
#include "cc/runtime/value_files.h"
#include "cc/testing/models.h"

namespace mrt {
namespace {

namespace fs = std::filesystem;

std::set<std::string> Models() {
  std::set<std::string> paths;
  for (const auto& entry : fs::recursive_directory_iterator("testdata/releases")) {
    if (entry.path().extension() == ".pt" || entry.path().extension() == ".ptl")
      paths.insert(entry.path());
  }
  return paths;
}

void Flatten(const Value& value, std::vector<Value>& tensors) {
  if (value.is(Value::kTensor)) return tensors.push_back(value);
  for (const Value& item : value.AsSequence()) Flatten(item, tensors);
}

void ExpectResults(const std::shared_ptr<Model>& model, const fs::path& path) {
  const Value inputs = LoadValue(MapFile(path.parent_path() / "inputs.npz"));
  std::vector<Value> arguments;
  arguments.reserve(inputs.AsDict().size());
  for (size_t i = 0; i < inputs.AsDict().size(); ++i) arguments.push_back(inputs.AsDict().value(i));
  std::vector<Value> results;
  Flatten(Forward(model, arguments), results);

  const Value saved = LoadValue(MapFile(path.string() + ".npz"));
  const Dict& expected = saved.AsDict();
  ASSERT_EQ(results.size(), expected.size() + 1);  // An input keeps a lone case a tuple.
  for (size_t i = 0; i < expected.size(); ++i)
    EXPECT_TRUE(Matches(results[i], expected.value(i), 1e-4)) << expected.key(i).AsString();
}

class Release : public testing::TestWithParam<std::string> {};

TEST_P(Release, GivesItsOwnResults) {
  SCOPED_TRACE(GetParam());
  const auto model = std::make_shared<Model>(MapFile(GetParam()), LoadOptions());
  ExpectResults(model, GetParam());
  SCOPED_TRACE("as .mrt");
  ExpectResults(Reloaded(model), GetParam());
}

TEST_P(Release, GivesThemFromItsSourceToo) {
  SCOPED_TRACE(GetParam());
  LoadOptions options;
  options.prefer_source = true;
  ExpectResults(std::make_shared<Model>(MapFile(GetParam()), options), GetParam());
}

INSTANTIATE_TEST_SUITE_P(Files, Release, testing::ValuesIn(Models()));

}  // namespace
}  // namespace mrt
