#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

// The operator that takes the same first arguments, or nothing.
std::string_view WinogradFormOf(const ir::Node& node) {
  if (node.Is("aten::conv2d")) return "mrt::winograd.conv2d";
  if (node.Is("aten::conv2d.padding")) return "mrt::winograd.padding";
  const bool is_general = node.Is("aten::convolution") || node.Is("aten::_convolution") ||
                          node.Is("aten::_convolution.deprecated");
  return is_general ? "mrt::winograd.convolution" : "";
}

}  // namespace

void AllowWinograd(const Environment& environment, ir::Function& function) {
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (ir::Node& node : block.nodes) {
      if (packed::IsPacked(node) && !node.Is(packed::kLinear)) {
        for (const size_t input : packed::WeightInputs(node)) {
          std::vector<Value> arguments = function.constant(node.inputs[input])->AsTuple();
          arguments.back() = true;
          node.inputs[input] = function.NewConstant(Value::NewTuple(std::move(arguments)));
        }
      } else if (const Operator* op = environment.operators.FindImplemented(WinogradFormOf(node))) {
        node.op = op;
        node.inputs.resize(op->signature.parameters.size());
      }
    }
  });
}

}  // namespace mrt::passes
