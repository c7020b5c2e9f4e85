#include "cc/formats/megengine/graph.h"

#include <numeric>

namespace mrt::megengine {
namespace {

constexpr std::string_view kExpected = ":expect";

void KeepNeededSteps(Graph& graph, bool (*is_needed_anyway)(const Step&)) {
  std::vector<bool> used(graph.variable_names.size());
  for (const VariableId output : graph.outputs) used[output] = true;
  std::vector<Step> kept;
  for (auto step = graph.steps.rbegin(); step != graph.steps.rend(); ++step) {
    const auto is_used = [&](VariableId id) { return static_cast<bool>(used[id]); };
    if (!is_needed_anyway(*step) && std::ranges::none_of(step->outputs, is_used)) continue;
    for (const VariableId input : step->inputs) used[input] = true;
    kept.push_back(std::move(*step));
  }
  std::ranges::reverse(kept);
  graph.steps = std::move(kept);
}

}  // namespace

VariableId Graph::NewVariable(std::string name) {
  variable_names.push_back(std::move(name));
  return variable_names.size() - 1;
}

std::vector<const Step*> Graph::Inputs() const {
  std::vector<const Step*> inputs;
  for (const Step& step : steps) {
    if (step.kind == Kind::kInput) inputs.push_back(&step);
  }
  return inputs;
}

std::vector<Alias> Graph::Results() const {
  if (!aliases.empty()) return aliases;
  std::vector<Alias> results;
  results.reserve(outputs.size());
  for (const VariableId output : outputs) {
    const std::string& name = variable_names[output];
    results.push_back({name.empty() ? Concat("output", results.size()) : name, output});
  }
  return results;
}

// Python's dump turns parameters into constants, and leaves their names on the operator.
std::string Graph::WeightName(const Step& step) const {
  const bool is_shape = step.tensor.type == ElementType{DType::kInt32};
  if (step.kind != Kind::kWeight && (step.kind != Kind::kConstant || is_shape)) return "";
  const std::string& name = !step.tensor.name.empty() ? step.tensor.name
                            : !step.name.empty()      ? step.name
                                                      : variable_names[step.outputs[0]];
  return name.starts_with("const<") ? "" : name;  // What it calls a literal number.
}

std::string Graph::Describe(const Step& step) const {
  const std::string& name = step.name.empty() ? variable_names[step.outputs.back()] : step.name;
  return Concat("in the operator ", TypeOf(step.kind).name(), name.empty() ? "" : " named ", name);
}

void Graph::RequireKnownOperators() const {
  MRT_REQUIRE(unknown_operators.empty(), kMissingOperator, "mrt lacks MegEngine's operator",
              unknown_operators.size() > 1 ? "s " : " ", Join(unknown_operators));
}

size_t OutputCount(const Step& step) {
  switch (step.kind) {
    case Kind::kBatchNorm:
      return step.inputs.size() == 5 && step.get<wire::BatchNormT>().inference == 0 ? 6 : 4;
    case Kind::kLayerNorm:
    case Kind::kGroupNorm:
    case Kind::kInstanceNorm:
    case Kind::kGeneralNorm:
      return 3;
    case Kind::kTopK:
      return step.get<wire::TopKT>().mode == wire::TopKMode::KthOnly ? 1 : 2;
    case Kind::kArgsort:
    case Kind::kCondTake:
      return 2;
    case Kind::kSplit:
      return step.inputs.size() - 1;
    default:
      return 1;
  }
}

void RemoveUnusedSteps(Graph& graph) {
  KeepNeededSteps(graph, [](const Step& step) { return step.kind == Kind::kInput; });
}

void RemoveAssertions(Graph& graph) {
  VariableIds actual(graph.variable_names.size());
  std::map<VariableId, std::string> names;  // Of the output that each input is expected of.
  std::iota(actual.begin(), actual.end(), 0);
  for (Step& step : graph.steps) {
    for (VariableId& input : step.inputs) input = actual[input];
    if (step.kind == Kind::kInput && step.tensor.name.ends_with(kExpected))
      names[step.outputs[0]] =
          step.tensor.name.substr(0, step.tensor.name.size() - kExpected.size());
    if (step.kind != Kind::kAssertEqual) continue;
    actual[step.outputs[0]] = step.inputs[1];
    if (const auto name = names.find(step.inputs[0]); name != names.end())
      graph.variable_names[step.inputs[1]] = std::move(name->second);
  }
  for (VariableId& output : graph.outputs) output = actual[output];
  for (Alias& alias : graph.aliases) alias.variable = actual[alias.variable];
  KeepNeededSteps(graph, [](const Step& step) {
    return step.kind == Kind::kInput && !step.tensor.name.ends_with(kExpected);
  });
}

}  // namespace mrt::megengine
