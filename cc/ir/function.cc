#include "cc/ir/function.h"

#include "cc/base/interrupt.h"

namespace mrt::ir {

Var Function::NewVar() {
  Checkpoint();
  variables.emplace_back();
  return variables.size() - 1;
}

Var Function::NewConstant(Value value) {
  const Var var = NewVar();
  variables[var].constant = std::move(value);
  return var;
}

const Facts& Function::facts(Var var) const {
  [[clang::no_destroy]] static const Facts nothing{};
  return variables[var].facts ? *variables[var].facts : nothing;
}

Node Function::MakeCall(const Operator& op, Vars inputs, Location location) {
  const Signature& signature = op.signature;
  for (size_t i = inputs.size(); i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    MRT_CHECK_FILE(parameter.default_value, "a call of ", op.name(), " lacks the argument ",
                   parameter.name);
    inputs.push_back(NewConstant(*parameter.default_value));
  }
  Node node{.inputs = std::move(inputs), .op = &op, .location = location};
  for (size_t i = 0; i < signature.results.size(); ++i) node.outputs.push_back(NewVar());
  return node;
}

void ForEachNode(const Block& block, FunctionRef<void(const Node&)> visit) {
  for (const Node& node : block.nodes) {
    Checkpoint();
    visit(node);
    for (const Block& inner : node.blocks) ForEachNode(inner, visit);
  }
}

void ForEachBlock(Block& block, FunctionRef<void(Block&)> visit) {
  for (Node& node : block.nodes) {
    for (Block& inner : node.blocks) ForEachBlock(inner, visit);
  }
  visit(block);
}

std::vector<uint32_t> CountUses(const Function& function) {
  std::vector<uint32_t> uses(function.variables.size());
  const auto count = [&](const Vars& vars) {
    for (const Var var : vars) ++uses[var];
  };
  count(function.body.results);
  ForEachNode(function.body, [&](const Node& node) {
    count(node.inputs);
    for (const Block& block : node.blocks) count(block.results);
  });
  return uses;
}

}  // namespace mrt::ir
