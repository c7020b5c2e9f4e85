#include "cc/formats/torchscript/program.h"

#include "cc/formats/archive/source_map.h"
#include "cc/formats/torchscript/emitter.h"
#include "cc/formats/torchscript/legacy.h"
#include "cc/ir/verifier.h"

namespace mrt::torchscript {
namespace {

class SourceProgram final : public ir::Program {
 public:
  SourceProgram(Sources sources, OperatorSet& operators)
      : sources_(std::move(sources)),
        overloads_(operators, static_cast<int>(sources_.facts.operator_version)) {
    if (sources_.archive && sources_.archive->Has(kLegacyRecord))
      ReadLegacyLayout(sources_, library_);
    facts = std::move(sources_.facts);
    recipe = std::move(sources_.recipe);
  }

  std::vector<std::string> FunctionNames() override { return library_.FunctionNames(); }

  std::vector<std::string> MethodNames(const std::string& class_name) override {
    return RequireClass(class_name).method_names;
  }

  std::optional<std::vector<std::string>> SlotNames(const std::string& class_name) override {
    return RequireClass(class_name).slot_names;
  }

  TypeRef SlotType(const std::string& class_name, uint32_t slot) override {
    const Class* owner = library_.FindClass(class_name);
    return owner && slot < owner->slot_types.size() ? owner->slot_types[slot] : nullptr;
  }

  std::vector<ir::OperatorUse> ListedOperators() override {
    std::vector<ir::OperatorUse> uses;
    uses.reserve(overloads_.alternatives.size());
    for (const Operator* op : overloads_.alternatives) uses.push_back({op->name()});
    return uses;
  }

  std::vector<std::string> Describe(ir::Location location) override {
    const SourceFile& file = library_.FileOfUnit(location.unit);
    std::vector<std::string> lines = DescribeModule(location);
    lines.push_back("at " + file.Describe(location.position));
    const auto original = sources_.archive
                              ? AuthorsLineByOffset(*sources_.archive, file.path, location.position)
                              : std::nullopt;
    if (original) lines.push_back("from " + *original);
    return lines;
  }

 private:
  const Class& RequireClass(const std::string& name) {
    const Class* found = library_.FindClass(name);
    MRT_CHECK_FILE(found, "the file has an object of class ", name, ", but no source for it");
    return *found;
  }

  std::optional<ir::Function> MakeFunction(const std::string& name) override {
    const auto [written_name, autocast] = SplitAutocast(name);
    const FunctionDefinition* definition = library_.FindFunction(written_name);
    if (!definition) return std::nullopt;
    ir::Function function = Emitter::Emit(name, *definition, library_, overloads_, autocast);
    ir::Verify(function);
    return function;
  }

  Sources sources_;
  Library library_{sources_};
  OverloadSets overloads_;
};

}  // namespace

std::unique_ptr<ir::Program> MakeProgram(Sources sources, OperatorSet& operators) {
  return std::make_unique<SourceProgram>(std::move(sources), operators);
}

std::unique_ptr<ir::Program> ReadArchive(Archive archive, OperatorSet& operators) {
  Sources sources{.facts = archive.ReadFacts()};
  const bool legacy = archive.Has(kLegacyRecord);
  sources.facts.format = legacy ? "TorchScript source (model.json)" : "TorchScript source (zip)";
  if (!legacy) {
    const Value constants =
        archive.ReadPickle("constants.pkl", "constants/", &sources.recipe.steps);
    BlameFile("constants.pkl", [&] { sources.constants = constants.AsTuple(); });
    sources.recipe.root = archive.ReadPickle("data.pkl", "data/", &sources.recipe.steps);
  }
  sources.archive = std::move(archive);
  return MakeProgram(std::move(sources), operators);
}

}  // namespace mrt::torchscript
