#include "cc/passes/packed.h"

#include <unordered_map>

#include <algorithm>
#include "cc/passes/aliases.h"

namespace mrt::passes::packed {

using ir::Node;

bool HasResidual(const ir::Function& function, const Node& node) {
  const Value* residual = function.constant(node.inputs[kResidual]);
  return !residual || !residual->is_none();
}

bool HasActivation(const ir::Function& function, const Node& node) {
  return function.constant(node.inputs[kActivation])->AsString() != "none";
}

bool HasFreeLayout(const ir::Function& function, const Node& convolution) {
  return function.constant(convolution.inputs[kLayout])->AsInt() ==
         static_cast<int>(MemoryFormat::kChannelsLast);
}

const Tensor* StableFloats(const Environment& environment, const ir::Function& function,
                           ir::Var var) {
  const Value* value = function.constant(var);
  if (!value || !value->is(Value::kTensor) || !environment.mutability.IsStable(*value))
    return nullptr;
  const Tensor& tensor = value->AsTensor();
  return IsFloating(tensor.dtype()) && tensor.element_size() <= 4 && tensor.numel() > 0 &&
                 !tensor.attachment()
             ? &tensor
             : nullptr;
}

const Tensor& WeightOf(const Environment& environment, const Value& layer) {
  return environment.evaluator.Origin(layer.AsObject())->arguments[0].AsTensor();
}

void AbsorbConsumers(const Environment& environment, ir::Function& function,
                     FunctionRef<bool(const Node&)> is_absorber, Absorb absorb) {
  std::optional<Aliases> aliases;
  if (std::ranges::any_of(function.body.nodes,
                          [&](const Node& node) { return MayWrite(function, node); }))
    aliases.emplace(function, environment.mutability);
  const std::vector<uint32_t> uses = ir::CountUses(function);
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    // Nodes that may still move down: nothing that they read can have been written since.
    std::unordered_map<ir::Var, size_t> movable;
    std::vector<ir::Var> exposed;
    std::vector<bool> moved(block.nodes.size());
    for (size_t at = 0; at < block.nodes.size(); ++at) {
      Node& node = block.nodes[at];
      if (MayWrite(function, node)) {
        for (const ir::Var var : std::exchange(exposed, {})) movable.erase(var);
      }
      for (size_t operand = node.op ? node.inputs.size() : 0; operand-- > 0;) {
        const auto found = movable.find(node.inputs[operand]);
        if (found == movable.end() || !absorb(block.nodes[found->second], node, operand)) continue;
        Node& fused = block.nodes[found->second];
        fused.outputs = node.outputs;
        fused.location =
            environment.program.modules.Fuse(fused.location, node.location, IsPacked(node));
        node = std::move(fused);
        moved[found->second] = true;
        break;
      }
      if (!is_absorber(node) || uses[node.outputs[0]] != 1) continue;
      movable[node.outputs[0]] = at;
      if (aliases &&
          std::ranges::any_of(node.inputs, [&](ir::Var var) { return aliases->MayChange(var); }))
        exposed.push_back(node.outputs[0]);
    }
    std::erase_if(block.nodes, [&](const Node& node) { return moved[&node - block.nodes.data()]; });
  });
}

}  // namespace mrt::passes::packed
