#include "cc/formats/megengine/builder.h"

namespace mrt::megengine {

ir::Vars Builder::VarsOf(const std::vector<Argument>& arguments) {
  ir::Vars vars;
  for (const Argument& argument : arguments) {
    const bool is_constant = argument.symbol.var == ir::kNoVar;
    vars.push_back(is_constant ? function_.NewConstant(argument.constant) : argument.symbol.var);
  }
  return vars;
}

ir::Node& Builder::Append(ir::Node node) {
  for (const ir::Var output : node.outputs) definitions_[output] = function_.body.nodes.size();
  return function_.body.nodes.emplace_back(std::move(node));
}

const ir::Node& Builder::CallForAll(std::string_view name, const std::vector<Argument>& arguments) {
  const Operator* op = operators_.Find(name);
  MRT_REQUIRE(op, kMissingOperator, "this build of mrt lacks the operator ", name);
  return Append(function_.MakeCall(*op, VarsOf(arguments), location));
}

ir::Node& Builder::Add(ir::Node::Kind kind, const std::vector<Argument>& inputs,
                       size_t output_count) {
  ir::Node node{.kind = kind, .inputs = VarsOf(inputs), .location = location};
  for (size_t i = 0; i < output_count; ++i) node.outputs.push_back(function_.NewVar());
  return Append(std::move(node));
}

Symbol Builder::Steps(const Variable& variable) {
  const auto [stored, scale, zero_point] = variable.type;
  if (stored == DType::kFloat32 || (!IsFloating(stored) && scale == 0)) return variable.symbol;
  const Symbol floats = Cast(variable.symbol, DType::kFloat32);
  return zero_point == 0 ? floats : Call("aten::sub.Scalar", {floats, zero_point});
}

Symbol Builder::Real(const Variable& variable) {
  const ElementType& type = variable.type;
  if (!type.is_quantized()) return Steps(variable);
  return Call("aten::mul.Scalar",
              {type.zero_point == 0 ? variable.symbol : Steps(variable), double{type.scale}});
}

Variable Builder::Store(Symbol real, ElementType type) {
  if (type.is_quantized()) {
    return {Call("megengine::quantize", {real, double{type.scale}, type.zero_point, type.stored}),
            type};
  }
  return {type.stored == DType::kFloat32 ? real : Cast(real, type.stored), type};
}

const ir::Node* Builder::Definition(Symbol symbol) const {
  const auto found = definitions_.find(symbol.var);
  return found == definitions_.end() ? nullptr : &function_.body.nodes[found->second];
}

const ir::Node* Builder::Definition(Symbol symbol, std::string_view name) const {
  const ir::Node* node = Definition(symbol);
  return node && node->Is(name) ? node : nullptr;
}

bool Builder::IsFixed(Symbol symbol) const {
  const ir::Node* node = Definition(symbol);
  return node ? node->kind == ir::Node::kGetAttribute : ConstantOf(symbol) != nullptr;
}

}  // namespace mrt::megengine
