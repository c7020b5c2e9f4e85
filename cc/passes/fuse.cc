#include <cmath>

#include "cc/core/scalar.h"
#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Node;

struct Activation {
  std::string name;
  double low = 0;
  double high = 0;
};

// A constant real number, or `absent` for None.
std::optional<double> Number(const ir::Function& function, ir::Var var,
                             std::optional<double> absent = std::nullopt) {
  const Value* value = function.constant(var);
  if (value && value->is_none()) return absent;
  if (!value || !(value->is(Value::kInt) || value->is(Value::kFloat))) return std::nullopt;
  return Scalar::From(*value).ToFloat();
}

std::optional<Activation> AsActivation(const ir::Function& function, const Node& node) {
  const std::string_view name = packed::PureName(node);
  if (name == "aten::relu") return Activation{"clamp", 0, INFINITY};
  if (name == "aten::relu6") return Activation{"clamp", 0, 6};
  for (const std::string_view plain : {"hardswish", "hardsigmoid", "silu", "sigmoid", "tanh"}) {
    if (name == Concat("aten::", plain)) return Activation{std::string(plain)};
  }
  if (name == "aten::hardtanh" || name == "aten::clamp") {
    const std::optional<double> low = Number(function, node.inputs[1], -INFINITY);
    const std::optional<double> high = Number(function, node.inputs[2], INFINITY);
    if (low && high && *low <= *high) return Activation{"clamp", *low, *high};
  }
  if (name == "aten::leaky_relu") {
    if (const std::optional<double> slope = Number(function, node.inputs[1]))
      return Activation{"leaky_relu", *slope};
  }
  if (name == "aten::gelu") {
    if (node.inputs.size() == 1)
      return Activation{"gelu"};  // As it was before operator version 10.
    const Value* form = function.constant(node.inputs[1]);
    if (form && form->AsString() == "none") return Activation{"gelu"};
    if (form && form->AsString() == "tanh") return Activation{"gelu_tanh"};
  }
  return std::nullopt;
}

void SetActivation(ir::Function& function, Node& node, const Activation& activation) {
  node.inputs[packed::kActivation] = function.NewConstant(activation.name);
  node.inputs[packed::kLow] = function.NewConstant(activation.low);
  node.inputs[packed::kHigh] = function.NewConstant(activation.high);
}

bool AbsorbResidual(ir::Function& function, Node& node, const Node& sum, size_t operand) {
  const bool with_relu = packed::PureName(sum) == "aten::_add_relu";
  if (!(with_relu || packed::PureName(sum) == "aten::add") ||
      !sum.op->name().ends_with(".Tensor") || operand > 1 || packed::HasResidual(function, node) ||
      Number(function, sum.inputs[2]) != 1) {
    return false;
  }
  const ir::Var residual = sum.inputs[1 - operand];
  // A sum has the layout of its first operand and, in place, its dtype too.
  if (operand != 0 && !function.variables[sum.outputs[0]].any_layout) return false;
  if (sum.op->form == Form::kInPlaceAvoided && !function.variables[residual].is_float32)
    return false;
  node.inputs[packed::kResidual] = residual;
  if (with_relu) SetActivation(function, node, {"clamp", 0, INFINITY});
  return true;
}

}  // namespace

void FuseEpilogues(const Environment&, ir::Function& function) {
  packed::AbsorbConsumers(function, [&](Node& node, const Node& consumer, size_t operand) {
    if (packed::HasActivation(function, node) || consumer.op->signature.results.size() != 1 ||
        consumer.op->signature.results[0]->kind != Type::kTensor) {
      return false;
    }
    const std::optional<Activation> activation =
        operand == 0 ? AsActivation(function, consumer) : std::nullopt;
    if (!activation) return AbsorbResidual(function, node, consumer, operand);
    SetActivation(function, node, *activation);
    return true;
  });
}

}  // namespace mrt::passes
