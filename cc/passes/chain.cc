#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Node;

// Depthwise and pointwise layers can take their input a line at a time.
bool ReadsLines(const Dims& weight) {
  return weight.size() == 4 && (weight[1] == 1 || weight[2] * weight[3] == 1);
}

}  // namespace

void ChainConvolutions(const Environment& environment, ir::Function& function) {
  const Operator* chain = environment.operators.FindImplemented(packed::kChain);
  if (!chain) return;
  const auto weight_of = [&](const Node& node) {
    return packed::WeightOf(environment, *function.constant(node.inputs[packed::kWeights])).sizes();
  };
  const auto is_convolution = [](const Node& node) {
    return node.Is(packed::kConvolution) || node.Is(packed::kChain);
  };
  packed::AbsorbConsumers(
      environment, function, is_convolution, [&](Node& node, const Node& consumer, size_t operand) {
        if (!consumer.Is(packed::kConvolution) || operand != packed::kInput ||
            packed::HasResidual(function, node) || !packed::HasFreeLayout(function, node) ||
            weight_of(node).size() != 4 || !ReadsLines(weight_of(consumer))) {
          return false;
        }
        ir::Vars inputs = consumer.inputs;
        inputs[packed::kInput] = node.inputs[packed::kInput];
        inputs.append(node.inputs.begin() + packed::kEarlierLayers, node.inputs.end());
        for (const auto input :
             {packed::kWeights, packed::kActivation, packed::kLow, packed::kHigh})
          inputs.push_back(node.inputs[input]);
        node.op = chain;
        node.inputs = inputs;
        return true;
      });
}

}  // namespace mrt::passes
