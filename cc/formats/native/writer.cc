#include "cc/formats/native/writer.h"

#include "cc/formats/native/table_writer.h"

namespace mrt::native {
namespace {

using flatbuffers::Offset;

class FunctionWriter {
 public:
  FunctionWriter(const CompiledModel& model, flatbuffers::FlatBufferBuilder& builder,
                 TableWriter& tables, const ir::Function& function)
      : model_(model),
        builder_(builder),
        tables_(tables),
        function_(function),
        numbers_(function.variables.size(), ir::kNoVar) {}

  Offset<wire::Function> Write(uint32_t name) {
    const std::vector<uint32_t> constants = NumberConstants();
    std::vector<Offset<wire::Parameter>> parameters;
    parameters.reserve(function_.parameters.size());
    for (const Parameter& parameter : function_.parameters)
      parameters.push_back(WriteParameter(parameter));
    const auto body = WriteBlock(function_.body);
    const auto parameter_list = tables_.List(parameters);
    const uint32_t result_type = tables_.AddType(function_.result_type);
    return wire::CreateFunction(builder_, name, parameter_list, result_type,
                                tables_.List(constants), variable_count_, body);
  }

 private:
  // Passes leave most variables unused, and many constants equal.
  std::vector<uint32_t> NumberConstants() {
    const std::vector<uint32_t> uses = ir::CountUses(function_);
    std::vector<uint32_t> constants;
    std::map<uint32_t, ir::Var> by_value;
    for (ir::Var var = 0; var < uses.size(); ++var) {
      if (uses[var] == 0 || !function_.constant(var)) continue;
      const uint32_t value = tables_.AddValue(*function_.constant(var));
      const auto [place, is_new] = by_value.try_emplace(value, constants.size());
      if (is_new) constants.push_back(value);
      numbers_[var] = place->second;
    }
    variable_count_ = constants.size();
    return constants;
  }

  Offset<flatbuffers::Vector<uint32_t>> WriteVars(const ir::Vars& vars) {
    std::vector<uint32_t> numbers;
    for (const ir::Var var : vars) {
      if (numbers_[var] == ir::kNoVar) numbers_[var] = variable_count_++;
      numbers.push_back(numbers_[var]);
    }
    return tables_.List(numbers);
  }

  Offset<wire::Parameter> WriteParameter(const Parameter& parameter) {
    const uint32_t name = tables_.AddText(parameter.name), type = tables_.AddType(parameter.type);
    flatbuffers::Optional<uint32_t> default_value;
    if (parameter.default_value) default_value = tables_.AddValue(*parameter.default_value);
    return wire::CreateParameter(builder_, name, type, default_value, parameter.keyword_only);
  }

  // One call to a statement: the order in which arguments are evaluated must not shape the file.
  Offset<wire::Node> WriteNode(const ir::Node& node) {
    const auto inputs = WriteVars(node.inputs);
    std::vector<Offset<wire::Block>> blocks;
    blocks.reserve(node.blocks.size());
    for (const ir::Block& block : node.blocks) blocks.push_back(WriteBlock(block));
    const auto block_list = tables_.List(blocks);
    const auto outputs = WriteVars(node.outputs);
    const uint32_t op = tables_.AddOperator(node.op);
    const uint32_t type = tables_.AddType(node.type);
    const uint32_t name = tables_.AddText(node.name);
    const uint32_t location = tables_.AddLocation(model_.describe(node.location));
    return wire::CreateNode(builder_, static_cast<wire::NodeKind>(node.kind), inputs, outputs,
                            block_list, op, node.slot, type, name, location);
  }

  Offset<wire::Block> WriteBlock(const ir::Block& block) {
    const auto parameters = WriteVars(block.parameters);
    std::vector<Offset<wire::Node>> nodes;
    nodes.reserve(block.nodes.size());
    for (const ir::Node& node : block.nodes) nodes.push_back(WriteNode(node));
    const auto node_list = tables_.List(nodes);
    return wire::CreateBlock(builder_, parameters, node_list, WriteVars(block.results));
  }

  const CompiledModel& model_;
  flatbuffers::FlatBufferBuilder& builder_;
  TableWriter& tables_;
  const ir::Function& function_;
  std::vector<ir::Var> numbers_;
  uint32_t variable_count_ = 0;
};

Offset<wire::Function> WriteFailure(flatbuffers::FlatBufferBuilder& builder, TableWriter& tables,
                                    uint32_t name, const Error& failure) {
  const uint32_t message = tables.AddText(failure.what());
  wire::FunctionBuilder function(builder);
  function.add_name(name);
  function.add_error(message);
  function.add_error_code(static_cast<uint8_t>(failure.code()));
  return function.Finish();
}

}  // namespace

int64_t Write(const CompiledModel& model, ByteSink sink, Progress progress) {
  const Reach reach(model.root, model.method_names, model.find, model.is_assignable);
  flatbuffers::FlatBufferBuilder builder;
  TableWriter tables(builder, model, reach);

  int64_t call_count = 0;
  std::vector<Offset<wire::Function>> functions;
  for (const auto& [qualified_name, routine] : reach.routines()) {
    const uint32_t name = tables.AddText(qualified_name);
    if (routine.failure) {
      functions.push_back(WriteFailure(builder, tables, name, *routine.failure));
      continue;
    }
    functions.push_back(FunctionWriter(model, builder, tables, *routine.function).Write(name));
    ir::ForEachNode(routine.function->body,
                    [&](const ir::Node& node) { call_count += node.op ? 1 : 0; });
  }

  std::vector<Offset<wire::ExtraFile>> extra_files;
  for (const auto& [name, contents] : model.facts.extra_files) {
    const wire::Range range = tables.AddWeights(contents.view());
    extra_files.push_back(wire::CreateExtraFile(builder, tables.AddText(name), &range));
  }
  std::vector<wire::Metadatum> metadata;
  for (const auto& [key, value] : model.facts.metadata) {
    const uint32_t key_number = tables.AddText(key);
    metadata.emplace_back(key_number, tables.AddText(value));
  }

  const uint32_t root = tables.AddValue(model.root);
  const uint32_t graph = tables.AddValue(model.facts.graph);
  const auto function_list = tables.List(functions);
  const auto method_list = tables.TextList(model.method_names);
  const auto extra_file_list = tables.List(extra_files);
  const auto metadata_list = builder.CreateVectorOfStructs(metadata);
  tables.Finish([&](wire::ProgramBuilder& program) {
    program.add_functions(function_list);
    program.add_root(root);
    program.add_methods(method_list);
    program.add_extra_files(extra_file_list);
    program.add_metadata(metadata_list);
    program.add_graph(graph);
  });
  WriteSections({reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()},
                tables.weights(), sink, progress);
  return call_count;
}

}  // namespace mrt::native
