#include "cc/formats/megengine/writer/equal_steps.h"
#include "cc/formats/megengine/writer/late_operators.h"
#include "cc/formats/megengine/writer/writer.h"
#include "cc/formats/pickle/writer.h"

namespace mrt::megengine {
namespace {

void AddAliases(Graph& graph, const WriteOptions& options) {
  if (options.aliases.empty()) return;
  const std::vector<Alias> results = graph.Results();
  std::vector<std::string> names;
  names.reserve(results.size());
  for (const Alias& result : results) names.push_back(result.name);
  for (const auto& [alias, output] : options.aliases) {
    MRT_CHECK(!alias.empty(), "an alias of ", output, " is empty");
    MRT_REQUIRE(std::ranges::count(names, output) > 0, kNotFound, "the alias ", alias,
                " is for an output named ", output, ", but the outputs are ", Join(names));
  }
  // Aliases replace the list of outputs, so an output that has none stands for itself.
  graph.aliases.clear();
  for (const Alias& result : results) {
    const size_t before = graph.aliases.size();
    for (const auto& [alias, output] : options.aliases) {
      if (output == result.name) graph.aliases.push_back({alias, result.variable});
    }
    if (graph.aliases.size() == before) graph.aliases.push_back(result);
  }
}

void CheckNames(const Graph& graph) {
  std::set<std::string> inputs, aliases;
  for (const Step* input : graph.Inputs()) {
    MRT_CHECK(!input->tensor.name.empty(), "an input has no name");
    MRT_CHECK(inputs.insert(input->tensor.name).second, "two inputs are named ",
              input->tensor.name);
  }
  for (const Alias& alias : graph.aliases)
    MRT_CHECK(aliases.insert(alias.name).second, "two outputs are named ", alias.name);
  std::map<std::string, VariableId> outputs;
  for (const VariableId output : graph.outputs) {
    const std::string& name = graph.variable_names[output];
    MRT_CHECK(outputs.emplace(name, output).first->second == output, "two outputs are named ",
              name);
  }
}

void SettleNames(Graph& graph, const WriteOptions& options) {
  std::vector<bool> is_output(graph.variable_names.size());
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    std::string& name = graph.variable_names[graph.outputs[i]];
    if (name.empty()) name = Concat("output", i);
    is_output[graph.outputs[i]] = true;
  }
  for (Step& step : graph.steps) {
    const std::string weight = graph.WeightName(step);
    if (!options.keep_operator_names || !weight.empty()) step.name.clear();
    for (const VariableId id : step.outputs) {
      const bool keep = weight.empty() || options.keep_weight_names;
      if (!is_output[id] && !(keep && options.keep_variable_names))
        graph.variable_names[id].clear();
    }
    if (step.kind == Kind::kInput) {
      std::string& name = graph.variable_names[step.outputs[0]];
      if (!is_output[step.outputs[0]]) name = step.tensor.name;
    } else if (!weight.empty()) {
      // MegEngine keeps no name in the tensor of a constant.
      step.tensor.name.clear();
      if (options.keep_weight_names)
        (step.kind == Kind::kWeight ? step.tensor.name : step.name) = weight;
    }
  }
}

// As a pickle, which is what MegEngine's Python expects there.
void AddMetadata(Graph& graph, const Metadata& added) {
  if (added.contains(kOpaqueMetadata) && added.size() == 1) {
    graph.user_info = added.begin()->second;
  } else if (!added.empty()) {
    Metadata old = MetadataFrom(graph.user_info), all = added;
    old.erase(kOpaqueMetadata);
    all.merge(old);
    Ref<Dict> dict = Make<Dict>();
    for (const auto& [key, value] : all) dict->Set(key, value);
    graph.user_info = pickle::Write(dict).pickle;
  } else if (graph.user_info.empty()) {
    graph.user_info = pickle::Write({}).pickle;
  }
}

}  // namespace

void PrepareForWriting(Graph& graph, const WriteOptions& options, OperatorSet& operators) {
  RewriteLateOperators(graph, operators);
  RemoveUnusedSteps(graph);
  MergeEqualSteps(graph);
  SettleNames(graph, options);
  AddAliases(graph, options);
  CheckNames(graph);
  AddMetadata(graph, options.metadata);
}

}  // namespace mrt::megengine
