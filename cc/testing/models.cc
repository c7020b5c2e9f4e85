#include "cc/testing/models.h"

#include "cc/formats/torchscript/program.h"
#include "cc/runtime/results.h"
#include "cc/runtime/value_files.h"

namespace mrt {

Bytes ReadFixture(const std::string& name) { return MapFile("testdata/models/" + name); }

Value LoadFixtureValue(const std::string& name) { return LoadValue(ReadFixture(name)); }

std::shared_ptr<Model> LoadFixture(const std::string& name, const LoadOptions& options) {
  return std::make_shared<Model>(ReadFixture(name), options);
}

std::shared_ptr<Model> LoadSource(const std::string& source, const Attributes& attributes,
                                  const LoadOptions& options) {
  const Ref<Dict> state = Make<Dict>();
  for (const auto& [name, value] : attributes) state->Set(name, value);
  const Value root = Make<Object>(Type::Named("__torch__.M"));
  const auto open = [&](OperatorSet& operators) {
    return torchscript::MakeProgram({.facts = {.operator_version = OperatorSet::kNewestVersion},
                                     .recipe = {root, {{root, Detach(TestContext(), state, true)}}},
                                     .files = {{"__torch__", Bytes::CopyOf(source)}}},
                                    operators);
  };
  return std::make_shared<Model>(open, options);
}

Bytes Converted(Model& model, const ConvertOptions& options) {
  std::string file;
  WriteMrt(model, options, [&](std::string_view bytes) { file += bytes; });
  return Bytes::CopyOf(file);
}

std::shared_ptr<Model> Reloaded(const std::shared_ptr<Model>& model) {
  return std::make_shared<Model>(Converted(*model), LoadOptions());
}

Value CallMethod(Session& session, std::string_view method, const std::vector<Value>& arguments) {
  return session.Call(method, arguments);
}

Value Forward(const std::shared_ptr<Model>& model, const std::vector<Value>& arguments) {
  return Session(model, 1).Call("forward", arguments);
}

}  // namespace mrt
