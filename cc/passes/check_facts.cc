#include "cc/ops/steps.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Node;

Value ClaimOf(const Facts& facts) {
  return Value::NewTuple({facts.dtype ? Value(static_cast<int>(*facts.dtype)) : Value(), facts.rank,
                          Value::NewIntList(facts.items.empty() ? facts.sizes : Dims()),
                          facts.row_major, facts.value});
}

// See mrt::check_facts.
Node CheckOf(const Operator& check, ir::Function& function, const Node& node) {
  const Signature& signature = node.op->signature;
  std::string roles;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const bool is_read =
        i >= signature.parameters.size() || signature.parameters[i].access == Parameter::kRead;
    roles += i == 0 && signature.view ? 'v' : is_read && !signature.WritesArguments() ? 'i' : ' ';
  }
  roles.append(node.outputs.size(), 'r');
  ir::Vars values = node.inputs;
  values.append(node.outputs.begin(), node.outputs.end());
  std::vector<Value> claims;
  for (const ir::Var var : values) claims.push_back(ClaimOf(function.facts(var)));
  ir::Vars inputs = {function.NewConstant(signature.name), function.NewConstant(roles),
                     function.NewConstant(Value::NewTuple(std::move(claims)))};
  inputs.append(values.begin(), values.end());
  return function.MakeCall(check, inputs, node.location);
}

void AddChecks(const Operator& check, ir::Function& function, ir::Block& block) {
  for (Node& node : std::exchange(block.nodes, {})) {
    for (ir::Block& inner : node.blocks) {
      if (!node.Is(kCompose)) AddChecks(check, function, inner);
    }
    block.nodes.push_back(node);
    if (node.op && node.op->implementation && !node.outputs.empty())
      block.nodes.push_back(CheckOf(check, function, node));
  }
}

}  // namespace

void CheckFacts(const Environment& environment, ir::Function& function) {
  const Operator* check = environment.operators.FindImplemented("mrt::check_facts");
  MRT_REQUIRE(check, kMissingOperator, "this build of mrt lacks the operator mrt::check_facts");
  AddChecks(*check, function, function.body);
}

}  // namespace mrt::passes
