#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Node;

// Depthwise and pointwise layers can take their input a line at a time.
bool ReadsLines(const ir::Function& function, const Node& convolution) {
  const Dims& weight = function.constant(convolution.inputs[packed::kWeights])
                           ->AsTuple()[packed::kWeight]
                           .AsTensor()
                           .sizes();
  return weight[1] == 1 || weight[2] * weight[3] == 1;
}

}  // namespace

void ChainConvolutions(const Environment& environment, ir::Function& function) {
  const Operator* chain = environment.operators.FindImplemented(packed::kChain);
  if (!chain) return;
  packed::AbsorbConsumers(function, [&](Node& node, const Node& consumer, size_t operand) {
    if (node.Is(packed::kLinear) || !consumer.Is(packed::kConvolution) ||
        operand != packed::kInput || packed::HasResidual(function, node) ||
        !packed::HasFreeLayout(function, node) || !ReadsLines(function, consumer)) {
      return false;
    }
    ir::Vars inputs = consumer.inputs;
    inputs[packed::kInput] = node.inputs[packed::kInput];
    inputs.append(node.inputs.begin() + packed::kEarlierLayers, node.inputs.end());
    for (const auto input : {packed::kWeights, packed::kActivation, packed::kLow, packed::kHigh})
      inputs.push_back(node.inputs[input]);
    node.op = chain;
    node.inputs = inputs;
    return true;
  });
}

}  // namespace mrt::passes
