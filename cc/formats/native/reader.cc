#include "cc/formats/native/reader.h"

#include "cc/base/limits.h"
#include "cc/formats/native/container.h"
#include "cc/formats/native/table_reader.h"
#include "cc/formats/stored/blame.h"
#include "cc/ir/verifier.h"

namespace mrt::native {
namespace {

constexpr std::string_view kPart = "the program";

Bytes VerifiedProgram(const Bytes& stored) {
  const bool aligned = reinterpret_cast<uintptr_t>(stored.data()) % alignof(uint64_t) == 0;
  Bytes program = aligned ? stored : Bytes::CopyOf(stored.view());
  // A block and a node for each level of nesting; and no table is smaller than its offset.
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(program.data()), program.size(),
                                 2 * kMaxNesting + 2, program.size() / 4);
  MRT_CHECK_FILE(wire::VerifyProgramBuffer(verifier), kPart, " is not a valid flatbuffer");
  return program;
}

class CompiledProgram final : public ir::Program {
 public:
  CompiledProgram(const Sections& sections, OperatorSet& operators)
      : bytes_(VerifiedProgram(sections.program)),
        stored_(*wire::GetProgram(bytes_.data())),
        tables_(stored_, bytes_.size(), sections.weights, operators, recipe),
        methods_(tables_.TextsAt(stored_.methods())) {
    is_compiled = true;
    recipe.root = tables_.ValueAt(stored_.root());
    for (const wire::Function* function : tables_.Items(stored_.functions()))
      functions_.emplace(tables_.TextAt(function->name()), function);

    facts.format = "mrt";
    facts.format_version = sections.version;
    facts.operator_version = OperatorSet::kNewestVersion;
    facts.graph = tables_.ValueAt(stored_.graph());
    for (const wire::ExtraFile* file : tables_.Items(stored_.extra_files()))
      facts.extra_files[tables_.TextAt(file->name())] = tables_.BytesAt(*file->range());
    for (const wire::Metadatum* item : tables_.Items(stored_.metadata()))
      facts.metadata[tables_.TextAt(item->key())] = tables_.TextAt(item->value());
  }

  std::vector<std::string> FunctionNames() override {
    std::vector<std::string> names;
    names.reserve(functions_.size());
    for (const auto& [name, function] : functions_) names.push_back(name);
    return names;
  }

  std::vector<std::string> MethodNames(const std::string&) override { return methods_; }

  std::vector<ir::OperatorUse> ListedOperators() override {
    std::vector<ir::OperatorUse> uses;
    for (const Operator* op : tables_.operators()) uses.push_back({op->name()});
    return uses;
  }

  std::vector<std::string> Describe(ir::Location location) override {
    constexpr size_t kMostLines = 16;
    const wire::Location* stored = Find(location);
    return PeekTexts(stored ? stored->lines() : nullptr, kMostLines);
  }

 private:
  std::optional<ir::Modules> RecordedModules(ir::Location location) override {
    constexpr size_t kMostLayers = 256;
    const wire::Location* stored = Find(location);
    if (!stored || !stored->layers() || stored->layers()->empty()) return std::nullopt;
    return ir::Modules{PeekTexts(stored->layers(), kMostLayers), PeekText(stored->result_module())};
  }

  const wire::Location* Find(ir::Location location) const {
    const auto* all = stored_.locations();
    return all && location.unit - 1 < all->size() ? all->Get(location.unit - 1) : nullptr;
  }

  // Locations may be asked for any number of times, so these two bound each answer and spend none
  // of the allowance.
  std::string PeekText(uint32_t number) const {
    constexpr size_t kLongest = 4096;
    const auto* texts = stored_.texts();
    if (!texts || number - 1 >= texts->size()) return "";
    return std::string(texts->Get(number - 1)->string_view().substr(0, kLongest));
  }

  std::vector<std::string> PeekTexts(const flatbuffers::Vector<uint32_t>* numbers,
                                     size_t most) const {
    std::vector<std::string> texts;
    for (size_t i = 0; numbers && i < std::min<size_t>(numbers->size(), most); ++i)
      texts.push_back(PeekText(numbers->Get(i)));
    return texts;
  }

  std::optional<ir::Function> MakeFunction(const std::string& name) override {
    const auto found = functions_.find(name);
    if (found == functions_.end()) return std::nullopt;
    const wire::Function& stored = *found->second;
    if (!stored.body()) {
      const auto code = static_cast<ErrorCode>(stored.error_code());
      MRT_CHECK_FILE(code >= ErrorCode::kInvalidArgument && code < ErrorCode::kInternal, name,
                     " has no code");
      Fail(code, tables_.TextAt(stored.error()));
    }
    ir::Function function{.name = name, .result_type = RequireType(stored.result_type())};
    for (const wire::Parameter* parameter : tables_.Items(stored.parameters()))
      function.parameters.push_back(ReadParameter(*parameter));
    for (const uint32_t number : tables_.Items(stored.constants()))
      function.NewConstant(tables_.ValueAt(number));
    tables_.Spend(uint64_t{stored.variable_count()} * sizeof(Value));
    function.variables.resize(stored.variable_count());
    function.body = ReadBlock(*stored.body(), function);
    ir::Verify(function);
    return function;
  }

  const TypeRef& RequireType(uint32_t number) const {
    MRT_CHECK_FILE(number != 0, "a signature lacks a type");
    return tables_.TypeAt(number);
  }

  Parameter ReadParameter(const wire::Parameter& stored) {
    Parameter parameter{.name = tables_.TextAt(stored.name()),
                        .type = RequireType(stored.type()),
                        .keyword_only = stored.keyword_only()};
    if (const auto number = stored.default_value())
      parameter.default_value = tables_.ValueAt(*number);
    return parameter;
  }

  ir::Vars ReadVars(const flatbuffers::Vector<uint32_t>* stored) {
    ir::Vars vars;
    for (const uint32_t var : tables_.Items(stored)) vars.push_back(var);
    return vars;
  }

  // The flatbuffer verifier has bounded the recursion.
  ir::Block ReadBlock(const wire::Block& stored, ir::Function& function) {
    ir::Block block{.parameters = ReadVars(stored.parameters()),
                    .results = ReadVars(stored.results())};
    const auto nodes = tables_.Items(stored.nodes());
    block.nodes.reserve(nodes.end() - nodes.begin());
    for (const wire::Node* node : nodes) ReadNode(*node, function, block.nodes.emplace_back());
    return block;
  }

  void ReadNode(const wire::Node& stored, ir::Function& function, ir::Node& node) {
    node.kind = static_cast<ir::Node::Kind>(stored.kind());
    node.inputs = ReadVars(stored.inputs());
    node.outputs = ReadVars(stored.outputs());
    node.op = tables_.OperatorAt(stored.op());
    node.slot = stored.slot();
    node.type = tables_.TypeAt(stored.type());
    node.name = tables_.TextAt(stored.name());
    node.location = {.unit = stored.location()};
    // A custom operator that was unknown to the converter has had no defaults filled in.
    if (node.op && node.inputs.size() < node.op->signature.parameters.size())
      node.inputs = function.MakeCall(*node.op, node.inputs, {}).inputs;
    for (const wire::Block* block : tables_.Items(stored.blocks()))
      node.blocks.push_back(ReadBlock(*block, function));
  }

  const Bytes bytes_;
  const wire::Program& stored_;
  TableReader tables_;
  const std::vector<std::string> methods_;
  std::map<std::string, const wire::Function*> functions_;
};

}  // namespace

std::unique_ptr<ir::Program> Read(const Bytes& file, OperatorSet& operators) {
  const Sections sections = Sections::Of(file);
  std::unique_ptr<ir::Program> program;
  BlameFile(kPart, [&] { program = std::make_unique<CompiledProgram>(sections, operators); });
  return program;
}

}  // namespace mrt::native
