#include "cc/formats/megengine/description.h"

#include "cc/formats/pickle/reader.h"

namespace mrt::megengine {
namespace {

Value DescribeTensor(const std::string& name, const StoredTensor& tensor) {
  Ref<Dict> record = Make<Dict>();
  record->Set("name", name);
  record->Set("dtype", DTypeName(tensor.type.stored));
  record->Set("shape", Value::NewIntList(tensor.shape));
  if (tensor.type.is_quantized()) {
    record->Set("scale", double{tensor.type.scale});
    record->Set("zero_point", tensor.type.zero_point);
  }
  return record;
}

}  // namespace

Metadata MetadataFrom(const std::string& user_info) {
  if (user_info.empty()) return {};
  try {
    const auto no_storages = [](const std::string&, DType) -> Ref<Storage> {
      Fail(ErrorCode::kUnsupported, "it holds a tensor");
    };
    const Value value = pickle::Read(user_info, no_storages, nullptr);
    Metadata metadata;
    size_t size = 0;
    for (size_t i = 0; !value.is_none() && i < value.AsDict().size(); ++i) {
      size +=
          (metadata[value.AsDict().key(i).AsString()] = value.AsDict().value(i).AsString()).size();
      MRT_CHECK(size <= 16 * user_info.size(), "it repeats itself");
    }
    return metadata;
  } catch (const Error&) {
    return {{kOpaqueMetadata, user_info}};
  }
}

Value DescribeGraph(const Graph& graph) {
  std::vector<Value> inputs, weights, outputs, variables;
  for (const Step& step : graph.steps) {
    if (step.kind == Kind::kInput) inputs.push_back(DescribeTensor(step.tensor.name, step.tensor));
    if (const std::string name = graph.WeightName(step); !name.empty())
      weights.push_back(DescribeTensor(name, step.tensor));
    for (const VariableId id : step.outputs) {
      if (!graph.variable_names[id].empty()) variables.emplace_back(graph.variable_names[id]);
    }
  }
  for (const Alias& result : graph.Results()) outputs.emplace_back(result.name);
  Ref<Dict> aliases = Make<Dict>();
  for (const Alias& alias : graph.aliases)
    aliases->Set(alias.name, graph.variable_names[alias.variable]);

  Ref<Dict> record = Make<Dict>();
  record->Set("inputs", Value::NewList(std::move(inputs)));
  record->Set("outputs", Value::NewList(std::move(outputs)));
  record->Set("aliases", std::move(aliases));
  record->Set("weights", Value::NewList(std::move(weights)));
  record->Set("variables", Value::NewList(std::move(variables)));
  return record;
}

ir::FileFacts DescribeFile(const File& file) {
  ir::FileFacts facts{.format = Concat("MegEngine graph (", file.framing, ")")};
  facts.operator_version = OperatorSet::kNewestVersion;
  facts.format_version = file.format_version;
  facts.warnings = file.warnings;
  facts.metadata = MetadataFrom(file.graph.user_info);
  if (!file.pack_name.empty()) facts.metadata.try_emplace("pack_name", file.pack_name);
  if (!file.pack_info.empty()) facts.metadata.try_emplace("pack_info", file.pack_info);
  facts.graph = DescribeGraph(file.graph);
  Dict& graph = facts.graph.AsDict();
  graph.Set("megengine_version", file.writer_version);
  graph.Set("optimize_options", file.graph.optimize_options);
  graph.Set("test_cases", file.test_cases.size());
  return facts;
}

}  // namespace mrt::megengine
