#include "cc/testing/megengine.h"

#include <filesystem>
#include <map>

#include "cc/formats/zip/reader.h"
#include "cc/runtime/value_files.h"

namespace mrt {
namespace {

constexpr const char* kFolder = "testdata/megengine/";

}  // namespace

Bytes ReadMegEngineFixture(const std::string& name) { return MapFile(kFolder + name + ".mge"); }

testing::AssertionResult MegEngineCase::IsMatchedBy(const std::shared_ptr<Model>& model) const {
  const Value result = Forward(model, inputs);
  const std::vector<Value> results =
      result.is(Value::kTuple) ? result.AsTuple() : std::vector{result};
  if (results.size() != expected.size())
    return testing::AssertionFailure() << name << ": wrong count";
  const double tolerance = name.ends_with("float16") ? 5e-3 : 2e-5;
  std::string failures;
  for (size_t i = 0; i < results.size(); ++i) {
    const testing::AssertionResult matches = Matches(results[i], expected[i], tolerance);
    if (!matches) failures += Concat("\n", name, ", result ", i, ": ", matches.message());
  }
  return testing::AssertionResult(failures.empty()) << failures;
}

std::vector<MegEngineCase> MegEngineCases() {
  std::vector<MegEngineCase> cases;
  for (const auto& entry : std::filesystem::directory_iterator(kFolder)) {
    const std::filesystem::path name = entry.path().stem();
    if (entry.path().extension() != ".mge" || !name.has_extension()) continue;
    const zip::Reader arrays(MapFile(kFolder + name.stem().string() + ".npz"), INT32_MAX);
    MegEngineCase& each = cases.emplace_back(MegEngineCase{name.string()});
    const std::string form = name.extension().string().substr(1) + "/";
    std::map<int, Value> expected;
    for (const auto& record : arrays.records()) {
      const Value array = LoadValue(arrays.Read(record, zip::Reader::kChecked));
      if (record.first.starts_with("input/")) each.inputs.push_back(array);
      if (record.first.starts_with(form))
        expected[std::stoi(record.first.substr(form.size()))] = array;
    }
    for (const auto& [index, array] : expected) each.expected.push_back(array);
  }
  return cases;
}

}  // namespace mrt
