#include <unordered_map>

#include "cc/passes/aliases.h"
#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {

// Shapes are not known here. The operator forms the product itself if neither factor is a gate.
void FuseGates(const Environment& environment, ir::Function& function) {
  const Operator* gated = environment.operators.FindImplemented(packed::kGated);
  if (!gated) return;
  const std::vector<uint32_t> uses = ir::CountUses(function);
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    std::unordered_map<ir::Var, const ir::Node*> products;  // Whose factors are still as they were.
    for (ir::Node& node : block.nodes) {
      if (MayWrite(function, node)) products = {};
      if (node.Is("aten::mul.Tensor") && uses[node.outputs[0]] == 1)
        products[node.outputs[0]] = &node;
      if (!node.Is(packed::kConvolution) && !node.Is(packed::kChain)) continue;
      const auto product = products.find(node.inputs[packed::kInput]);
      if (product == products.end() || !packed::HasFreeLayout(function, node)) continue;
      node.op = gated;
      node.inputs[packed::kInput] = product->second->inputs[0];
      node.inputs.insert(node.inputs.begin() + packed::kEarlierLayers, product->second->inputs[1]);
    }
  });
}

}  // namespace mrt::passes
