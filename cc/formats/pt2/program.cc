#include "cc/formats/pt2/program.h"

#include <algorithm>

#include "cc/base/interrupt.h"
#include "cc/formats/pt2/method.h"
#include "cc/formats/pt2/origin.h"
#include "cc/formats/pt2/sharing.h"
#include "cc/formats/stored/blame.h"
#include "cc/ir/verifier.h"

namespace mrt::pt2 {
namespace {

class Program final : public ir::Program {
 public:
  Program(Package package, OperatorSet& operators, const Limits& limits)
      : package_(std::move(package)), operators_(operators), limits_(limits) {
    std::vector<Package::Entry> entries = package_.Programs();
    facts = package_.ReadFacts();
    methods_ = std::vector<Method>(entries.size());
    // The main program comes first, so its weights keep their names.
    const auto main = std::ranges::find(entries, "model", &Package::Entry::name);
    if (main != entries.end()) {
      std::swap(*main, entries[0]);
      if (std::ranges::count(entries, "forward", &Package::Entry::name) == 0)
        entries[0].name = "forward";
    }
    WeightReader reader(package_);
    for (size_t i = 0; i < entries.size(); ++i) {
      methods_[i].entry = std::move(entries[i]);
      Open(methods_[i]);
      methods_[i].weights = reader.Read(methods_[i].entry);
      Name(i);
    }
    if (methods_.size() > 1) ShareWeights();
    Attributes attributes;
    for (Method& method : methods_)
      method.places = attributes.Add(method.entry.name, std::exchange(method.weights, {}));
    recipe.root = attributes.root();
  }

  std::vector<std::string> FunctionNames() override {
    std::vector<std::string> names = names_;
    for (std::string& name : names) name = Concat(kRootClass, ".", name);
    return names;
  }

  std::vector<std::string> MethodNames(const std::string& class_name) override {
    return class_name == kRootClass ? names_ : std::vector<std::string>();
  }

  std::vector<std::string> Describe(ir::Location location) override {
    if (location.position == 0) return {};
    std::vector<std::string> lines = DescribeModule(location);
    if (std::string line = AuthorsLineIn(MetadataAt(location).root()); !line.empty())
      lines.push_back(std::move(line));
    return lines;
  }

 private:
  struct Method {
    Package::Entry entry;
    Bytes text;
    std::unique_ptr<JsonDocument> document;  // Until the function is made.
    Convention convention;
    Weights weights;  // Until they are placed.
    Places places;
  };

  struct Meaning {
    size_t method;
    bool lists_samples;
  };

  JsonDocument MetadataAt(ir::Location location) const {
    return JsonDocument(methods_[location.unit - 1].text.view().substr(location.position));
  }

  std::optional<ir::Modules> RecordedModules(ir::Location location) override {
    const std::string path =
        location.position == 0 ? "" : ModulePathIn(MetadataAt(location).root());
    return ir::Modules{{path}, path};
  }

  void Open(Method& method) {
    method.text = package_.ReadJson(method.entry.program);
    BlameFile(method.entry.program, [&] {
      method.document = std::make_unique<JsonDocument>(method.text.view());
      const Json program = method.document->root();
      CheckSchema(program["schema_version"]["major"].Int());
      facts.operator_version =
          std::max(facts.operator_version, program["opset_version"]["aten"].Int());
      if (const std::optional<Json> release = program.Find("torch_version"))
        facts.metadata["torch_version"] = release->Text();
      method.convention = Convention::Read(program);
    });
  }

  // Samples are offered as PyTorch Mobile's bundled inputs are.
  void Name(size_t index) {
    const auto add = [&](const std::string& name, bool lists_samples) {
      if (meanings_.emplace(Concat(kRootClass, ".", name), Meaning{index, lists_samples}).second)
        names_.push_back(name);
    };
    const Package::Entry& entry = methods_[index].entry;
    add(entry.name, false);
    if (package_.SizeOf(entry.samples) == 0) return;
    add(Concat("get_all_bundled_inputs", entry.name == "forward" ? "" : "_for_" + entry.name),
        true);
  }

  // What is state shows only in the code, so each program is first lowered on its own.
  void ShareWeights() {
    Sharing sharing;
    std::vector<Weights*> all;
    for (size_t i = 0; i < methods_.size(); ++i) {
      Method& method = methods_[i];
      all.push_back(&method.weights);
      Attributes own;
      method.places = own.Add(method.entry.name, method.weights);
      try {
        std::vector<std::string> repeated_later;
        sharing.NoteUses(Lower(method.entry.name, {i, false}, repeated_later), own.root());
      } catch (const Error&) {
        Checkpoint();  // A method that can never run uses nothing, and fails when it is asked for.
      }
    }
    sharing.Apply(all, facts.warnings);
  }

  ir::Function Lower(const std::string& name, Meaning meaning, std::vector<std::string>& warnings) {
    const Method& method = methods_[meaning.method];
    ir::Function function{.name = name};
    Builder builder(operators_, limits_, function);
    const Var self = builder.AddParameter({"self", Type::Named(std::string(kRootClass))});
    builder.location.unit = meaning.method + 1;
    const std::string& record = meaning.lists_samples ? method.entry.samples : method.entry.program;
    BlameFile(record, [&] {
      const Result result =
          meaning.lists_samples
              ? ListSamples(builder, package_.Read(record, zip::Reader::kUnchecked),
                            method.convention)
              : LowerMethod({builder, method.places, self}, method.document->root(),
                            method.convention, warnings);
      function.body.results = {result.var};
      function.result_type = result.type;
    });
    ir::Verify(function);
    return function;
  }

  std::optional<ir::Function> MakeFunction(const std::string& name) override {
    const auto found = meanings_.find(name);
    if (found == meanings_.end()) return std::nullopt;
    ir::Function function = Lower(name, found->second, facts.warnings);
    if (!found->second.lists_samples) methods_[found->second.method].document.reset();
    return function;
  }

  Package package_;
  OperatorSet& operators_;
  const Limits limits_;
  std::vector<Method> methods_;
  std::vector<std::string> names_;
  std::map<std::string, Meaning> meanings_;  // By qualified name.
};

}  // namespace

std::unique_ptr<ir::Program> ReadProgram(Package package, OperatorSet& operators,
                                         const Limits& limits) {
  return std::make_unique<Program>(std::move(package), operators, limits);
}

}  // namespace mrt::pt2
