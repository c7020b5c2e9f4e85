#include "cc/passes/packed.h"

#include <unordered_map>

#include "cc/passes/aliases.h"

namespace mrt::passes::packed {

using ir::Node;

std::vector<size_t> WeightInputs(const Node& node) {
  std::vector<size_t> places = {kWeights};
  const size_t earlier = kEarlierLayers + (node.Is(kGated) ? 1 : 0);
  for (size_t i = earlier; i < node.inputs.size(); i += kInputsPerLayer) places.push_back(i);
  return places;
}

bool HasResidual(const ir::Function& function, const Node& node) {
  const Value* residual = function.constant(node.inputs[kResidual]);
  return !residual || !residual->is_none();
}

bool HasActivation(const ir::Function& function, const Node& node) {
  return function.constant(node.inputs[kActivation])->AsString() != "none";
}

bool HasFreeLayout(const ir::Function& function, const Node& convolution) {
  return function.constant(convolution.inputs[kMemoryFormat])->AsInt() ==
         static_cast<int>(MemoryFormat::kChannelsLast);
}

const Tensor* FloatConstant(const ir::Function& function, ir::Var var) {
  const Value* value = function.constant(var);
  return value && value->is(Value::kTensor) && value->AsTensor().dtype() == DType::kFloat32
             ? &value->AsTensor()
             : nullptr;
}

std::string_view PureName(const Node& node) {
  std::string_view name = node.op->signature.base_name();
  if (node.op->form == Form::kInPlaceAvoided) name.remove_suffix(1);
  return name;
}

void AbsorbConsumers(ir::Function& function, Absorb absorb) {
  const std::vector<uint32_t> uses = ir::CountUses(function);
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    // Packed nodes that may still move down: nothing that they read can have been written since.
    std::unordered_map<ir::Var, size_t> movable;
    std::vector<bool> moved(block.nodes.size());
    for (size_t at = 0; at < block.nodes.size(); ++at) {
      Node& node = block.nodes[at];
      if (MayWrite(function, node)) movable = {};
      for (size_t operand = node.op ? node.inputs.size() : 0; operand-- > 0;) {
        const auto found = movable.find(node.inputs[operand]);
        if (found == movable.end() || !absorb(block.nodes[found->second], node, operand)) continue;
        block.nodes[found->second].outputs = node.outputs;
        node = std::move(block.nodes[found->second]);
        moved[found->second] = true;
        break;
      }
      if (IsPacked(node) && uses[node.outputs[0]] == 1) movable[node.outputs[0]] = at;
    }
    std::erase_if(block.nodes, [&](const Node& node) { return moved[&node - block.nodes.data()]; });
  });
}

}  // namespace mrt::passes::packed
