#include "cc/formats/pt2/sharing.h"

#include "cc/base/interrupt.h"

namespace mrt::pt2 {
namespace {

bool IsTraining(const ir::Function& function, const ir::Node& node) {
  for (size_t i = 0; i < node.op->signature.parameters.size(); ++i) {
    if (node.op->signature.parameters[i].type->kind != Type::kBool) continue;
    const Value* training = function.constant(node.inputs[i]);
    return !training || !training->is(Value::kBool) || training->AsBool();
  }
  return true;
}

// For each variable, whether it is written, itself or through a view. Branches and loops of an
// exported program neither write nor return their operands, so one walk backward finds all.
std::vector<uint8_t> FindWritten(const ir::Function& function) {
  std::vector<const ir::Node*> nodes;
  ir::ForEachNode(function.body, [&](const ir::Node& node) { nodes.push_back(&node); });
  std::vector<uint8_t> written(function.variables.size());
  for (; !nodes.empty(); nodes.pop_back()) {
    const ir::Node& node = *nodes.back();
    bool result_is_written = false;
    for (const ir::Var output : node.outputs) result_is_written |= written[output] != 0;
    for (size_t i = 0; i < (node.op ? node.op->signature.parameters.size() : node.inputs.size());
         ++i) {
      const auto access = node.op ? node.op->signature.parameters[i].access : Parameter::kAliased;
      if (access == Parameter::kWritten || (access == Parameter::kAliased && result_is_written) ||
          (access == Parameter::kWrittenWhenTraining && IsTraining(function, node))) {
        written[node.inputs[i]] = 1;
      }
    }
  }
  return written;
}

}  // namespace

void Sharing::NoteUses(const ir::Function& method, const Value& root) {
  const std::vector<uint8_t> written = FindWritten(method);
  const std::vector<uint32_t> counts = ir::CountUses(method);
  std::vector<Value> attributes(method.variables.size());
  attributes[method.body.parameters[0]] = root;
  ir::ForEachNode(method.body, [&](const ir::Node& node) {
    if (node.kind != ir::Node::kGetAttribute) return;
    const ir::Var var = node.outputs[0];
    attributes[var] = attributes[node.inputs[0]].AsObject().slot(node.slot);
    if (!attributes[var].is(Value::kTensor) || counts[var] == 0) return;
    Use& use = uses_[attributes[var].AsTensor().storage().get()];
    use = std::max(use, written[var] != 0 ? kWritten : kRead);
  });
}

void Sharing::Apply(std::span<Weights* const> programs, std::vector<std::string>& warnings) {
  ShareState(programs, warnings);
  ShareEqualWeights(programs);
  for (Weights* weights : programs) {
    for (auto& [name, weight] : *weights) weight = Replaced(weight);
  }
}

Tensor Sharing::Replaced(const Tensor& weight) const {
  const auto found = replacements_.find(weight.storage().get());
  if (found == replacements_.end()) return weight;
  return {found->second.storage(), weight.dtype(),  weight.sizes(),
          weight.strides(),        weight.offset(), weight.attachment()};
}

void Sharing::ShareState(std::span<Weights* const> programs, std::vector<std::string>& warnings) {
  Weights state;  // What any program writes, as the first that has the name holds it.
  for (const Weights* weights : programs) {
    for (const auto& [name, weight] : *weights) {
      if (uses_[weight.storage().get()] == kWritten) state[name] = {};
    }
  }
  for (const Weights* weights : programs) {
    for (const auto& [name, weight] : *weights) {
      const auto found = state.find(name);
      if (found == state.end()) continue;
      uses_[weight.storage().get()] = kWritten;
      Tensor& first = found->second;
      if (!first.defined()) {
        first = Replaced(weight);
      } else if (HaveSameLayout(first, weight)) {
        replacements_.emplace(weight.storage().get(), first);
      } else {
        warnings.push_back(Concat("the programs do not share the state ", name, ": it is ", first,
                                  " in one, and ", weight, " or laid out otherwise in another"));
      }
    }
  }
}

// Unequal storages differ early as a rule, so little but the duplicates is read.
void Sharing::ShareEqualWeights(std::span<Weights* const> programs) {
  std::map<std::pair<DType, std::string_view>, const Tensor*> by_contents;
  for (const Weights* weights : programs) {
    for (const auto& [name, weight] : *weights) {
      Checkpoint();
      const Storage* storage = weight.storage().get();
      if (uses_[storage] != kRead || replacements_.contains(storage)) continue;
      const std::string_view contents(reinterpret_cast<const char*>(storage->data()),
                                      storage->size());
      const auto first = by_contents.emplace(std::pair(weight.dtype(), contents), &weight).first;
      replacements_.emplace(storage, *first->second);
    }
  }
}

}  // namespace mrt::pt2
