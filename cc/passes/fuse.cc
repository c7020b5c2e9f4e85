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

// `epilogue` is an activation's name and its two parameters.
bool AbsorbActivation(ir::Function& function, Node& node, const std::vector<Value>& epilogue) {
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

}  // namespace

void FuseEpilogues(const Environment& environment, ir::Function& function) {
  Inference facts(function, environment.mutability);
  Identities epilogues(environment.operators, "epilogue");
  packed::AbsorbConsumers(
      environment, function, &packed::IsPacked,
      [&](Node& node, const Node& consumer, size_t operand) {
        if (packed::HasActivation(function, node)) return false;
        Builder builder(environment, function, facts, consumer.location);
        const ir::Var epilogue = operand == 0 ? epilogues.Apply(consumer, builder) : ir::kNoVar;
        if (epilogue == ir::kNoVar) return AbsorbResidual(function, node, consumer, operand);
        return function.constant(epilogue) &&
               AbsorbActivation(function, node, function.constant(epilogue)->AsSequence());
      });
}

}  // namespace mrt::passes
