// Runs the archives that releases of PyTorch wrote, against those releases' own results.
#include <filesystem>
#include <set>

#include "cc/runtime/custom_signature.h"
#include "cc/runtime/value_files.h"
#include "cc/testing/exported.h"

namespace mrt {
namespace {

std::set<std::string> Archives() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("testdata/exported")) {
    if (entry.path().extension() == ".pt2")
      names.insert(entry.path().lexically_relative("testdata/exported"));
  }
  return names;
}

// The custom operator of cases.py.
CustomOperator Bump() {
  static constexpr Invoker kInvoker = {
      [](const Implementation&, Context&, Arguments arguments, Value* results) {
        const Value sum = CallOperator("aten::add_.Scalar", {arguments[0], arguments[1]});
        *results = CallOperator("aten::mul.Scalar", {sum, 2});
      },
      2, 1};
  return {ParseCustomSignature("example::bump(Tensor(a!) x, float by) -> Tensor"),
          std::make_shared<Implementation>(Implementation{&kInvoker, nullptr})};
}

void ExpectCalls(const std::shared_ptr<Model>& model, const std::string& archive) {
  const std::string stem = archive.substr(0, archive.find('.', archive.find('/')));
  // One step of bfloat16 is 1/256 of a value.
  const double tolerance = stem.ends_with("regions") ? 1.0 / 128 : 1e-5;
  const Value calls = LoadValue(ReadExported(stem + ".calls"));
  Session session(model, 1);
  for (const Value& call : calls.AsSequence()) {
    EXPECT_TRUE(Matches(CallMethod(session, call.ItemAt(0).AsString(), call.ItemAt(1).AsTuple()),
                        call.ItemAt(2), tolerance));
  }
}

class Exported : public testing::TestWithParam<std::string> {};

TEST_P(Exported, GivesItsReleasesResults) {
  SCOPED_TRACE(GetParam());
  LoadOptions options{.verify_checksums = true, .custom_operators = {Bump()}};
  const std::shared_ptr<Model> model = LoadExported(GetParam(), options);
  EXPECT_EQ(Join(model->facts().warnings), "");
  ExpectCalls(model, GetParam());
  {
    SCOPED_TRACE("as .mrt");
    ExpectCalls(std::make_shared<Model>(Converted(*model), options), GetParam());
  }
  SCOPED_TRACE("without passes");
  options.passes.Set("all", false);
  ExpectCalls(LoadExported(GetParam(), options), GetParam());
}

TEST_P(Exported, RunsItsSampleInputs) {
  SCOPED_TRACE(GetParam());
  Session session(LoadExported(GetParam(), {.custom_operators = {Bump()}}), 1);
  const Value samples = CallMethod(session, "get_all_bundled_inputs", {});
  ASSERT_EQ(samples.AsSequence().size(), 1U);
  EXPECT_FALSE(CallMethod(session, "forward", samples.ItemAt(0).AsTuple()).is_none());
}

INSTANTIATE_TEST_SUITE_P(Files, Exported, testing::ValuesIn(Archives()));

}  // namespace
}  // namespace mrt
