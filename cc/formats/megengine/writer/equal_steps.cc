#include "cc/formats/megengine/writer/equal_steps.h"

#include <numeric>

#include "cc/formats/megengine/writer/editor.h"

namespace mrt::megengine {
namespace {

// The settings, and a constant's bytes.
using Key = std::pair<std::string, std::string_view>;

Key KeyOf(const Step& step) {
  using enum wire::Mode;
  VariableIds inputs = step.inputs;
  const wire::ElemwiseT* p = step.parameters.AsElemwise();
  if (p && (p->mode == Add || p->mode == Mul || p->mode == Max || p->mode == Min || p->mode == Eq))
    std::ranges::sort(inputs);
  const ElementType type = step.output_type.value_or(step.tensor.type);
  Key key = {Concat(static_cast<int>(step.kind), " ", Join(inputs), step.tensor.shape, type.stored,
                    " ", type.scale, " ", type.zero_point, " "),
             ""};
  if (const Tensor& value = step.tensor.value; value.defined()) {
    key.second =
        std::string_view(reinterpret_cast<const char*>(value.bytes()), value.SpanInBytes());
  } else {
    flatbuffers::FlatBufferBuilder packed;
    packed.Finish(step.parameters.Pack(packed));
    key.first.append(reinterpret_cast<const char*>(packed.GetBufferPointer()), packed.GetSize());
  }
  return key;
}

}  // namespace

void MergeEqualSteps(Graph& graph) {
  VariableIds merged(graph.variable_names.size());
  std::iota(merged.begin(), merged.end(), 0);
  std::map<Key, VariableIds> known;
  for (Step& step : std::exchange(graph.steps, {})) {
    for (VariableId& input : step.inputs) input = merged[input];
    const bool is_own =
        step.kind == Kind::kInput || step.kind == Kind::kWeight || !graph.WeightName(step).empty();
    const VariableIds first =
        is_own ? step.outputs : known.emplace(KeyOf(step), step.outputs).first->second;
    for (size_t i = 0; i < first.size(); ++i) merged[step.outputs[i]] = first[i];
    if (first == step.outputs) graph.steps.push_back(std::move(step));
  }

  // An output that is the same as an earlier one becomes a copy of the last such.
  const std::vector<std::string> names = graph.variable_names;
  std::map<VariableId, VariableId> placed, last_copy;
  Editor editor(graph);
  for (VariableId& output : graph.outputs) {
    const auto [place, is_new] = placed.try_emplace(output, merged[output]);
    if (is_new) {
      const auto [last, is_first] = last_copy.try_emplace(place->second, place->second);
      if (!is_first) last->second = editor.Copy(last->second);
      graph.variable_names[place->second = last->second] = names[output];
    }
    output = place->second;
  }
  for (Alias& alias : graph.aliases) alias.variable = placed[alias.variable];
}

}  // namespace mrt::megengine
