#include <cmath>

#include "cc/passes/identities.h"
#include "cc/passes/packed.h"

namespace mrt::passes {
namespace {

using ir::Node;

// A constant real number.
std::optional<double> Number(const Value* value) {
  if (!value || !(value->is(Value::kInt) || value->is(Value::kFloat))) return std::nullopt;
  return Scalar::From(*value).ToFloat();
}

bool IsPythonNumber(const ir::Function& function, ir::Var var) {
  return function.constant(var) ? function.constant(var)->is_number()
                                : function.facts(var).is_number;
}

// One slope makes it a leaky ReLU. Several belong to dimension 1, which has a convolution's
// channels only if there is a batch.
bool AbsorbPrelu(const Environment& environment, ir::Function& function, Node& node,
                 const Tensor& slopes) {
  if (!packed::IsConvolution(node) || packed::HasResidual(function, node) ||
      slopes.dtype() != DType::kFloat32 || slopes.rank() != 1 || !slopes.IsContiguous())
    return false;
  const Facts& result = function.facts(node.outputs[0]);
  const Value& layer = *function.constant(node.inputs[packed::kWeights]);
  const bool is_single = slopes.numel() == 1;
  if (!is_single && (result.rank != packed::WeightOf(environment, layer).rank() ||
                     result.size(1) != slopes.numel())) {
    function.misses_facts |= !result.has_rank();
    return false;
  }
  node.inputs[packed::kActivation] = function.NewConstant(is_single ? "leaky_relu" : "prelu");
  node.inputs[packed::kLow] =
      function.NewConstant(is_single ? Value(double{*slopes.data<float>()}) : Value(slopes));
  return true;
}

// `epilogue` is an activation's name and its two parameters.
bool AbsorbActivation(const Environment& environment, ir::Function& function, Node& node,
                      const std::vector<Value>& epilogue) {
  if (epilogue[0].AsString() == "prelu")
    return AbsorbPrelu(environment, function, node, epilogue[1].AsTensor());
  const bool clamps = epilogue[0].AsString() == "clamp";
  const std::optional<double> a = Number(&epilogue[1]), b = Number(&epilogue[2]);
  if (!a || !b || (clamps ? !(*a <= *b) : node.Is("mrt::byte_layer"))) return false;
  node.inputs[packed::kActivation] = function.NewConstant(epilogue[0]);
  node.inputs[packed::kLow] = function.NewConstant(*a);
  node.inputs[packed::kHigh] = function.NewConstant(*b);
  return true;
}

bool AbsorbResidual(ir::Function& function, Node& node, const Node& sum, size_t operand) {
  if (!sum.Is("aten::add.Tensor") || operand > 1 || packed::HasResidual(function, node) ||
      Number(function.constant(sum.inputs[2])) != 1 ||
      IsPythonNumber(function, sum.inputs[1 - operand])) {
    return false;
  }
  // A sum has the layout of its first operand.
  if (operand != 0 && !function.variables[sum.outputs[0]].any_layout) return false;
  node.inputs[packed::kResidual] = sum.inputs[1 - operand];
  return true;
}

// Operators that have a form with an epilogue take it, where they may choose their layout.
void MakeFusable(const Environment& environment, ir::Function& function, Inference& facts) {
  Identities forms(environment.operators, "fusable");
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (Node& node : block.nodes) {
      if (node.outputs.size() != 1 || !function.variables[node.outputs[0]].any_layout) continue;
      Builder builder(environment, function, facts, node.location);
      if (forms.Apply(node, builder) == ir::kNoVar || builder.nodes.size() != 1) continue;
      builder.nodes[0].outputs = node.outputs;
      node = std::move(builder.nodes[0]);
    }
  });
}

}  // namespace

void FuseEpilogues(const Environment& environment, ir::Function& function) {
  Inference facts(function, environment.mutability);
  MakeFusable(environment, function, facts);
  Identities epilogues(environment.operators, "epilogue");
  packed::AbsorbConsumers(environment, function, &packed::IsPacked,
                          [&](Node& node, const Node& consumer, size_t operand) {
                            if (packed::HasActivation(function, node)) return false;
                            Builder builder(environment, function, facts, consumer.location);
                            const ir::Var epilogue =
                                operand == 0 ? epilogues.Apply(consumer, builder) : ir::kNoVar;
                            if (epilogue == ir::kNoVar)
                              return AbsorbResidual(function, node, consumer, operand);
                            return function.constant(epilogue) &&
                                   AbsorbActivation(environment, function, node,
                                                    function.constant(epilogue)->AsSequence());
                          });
}

}  // namespace mrt::passes
