#include "cc/passes/decompose/decompose.h"

#include <algorithm>

#include "cc/ops/call.h"
#include "cc/passes/decompose/parts.h"
#include "cc/passes/identities.h"

namespace mrt::passes {
namespace {

using ir::Node;
using ir::Var;

const Decomposition* DecompositionOf(std::string_view name) {
  for (const auto table :
       {AttentionDecompositions(), EinsumDecompositions(), NormDecompositions(),
        RecurrentDecompositions(), ShapeDecompositions(), SpatialDecompositions()}) {
    for (const Decomposition& each : table) {
      if (Concat(" ", each.names).find(Concat(" ", name, " ")) != std::string::npos) return &each;
    }
  }
  return nullptr;
}

class Decomposer {
 public:
  Decomposer(const Environment& environment, ir::Function& function,
             FunctionRef<bool(const Node&)> is_taken)
      : environment_(environment),
        function_(function),
        is_taken_(is_taken),
        facts_(function, environment.mutability),
        definitions_(environment.operators, "definition") {}

  void Run() {
    for (Node& node : std::exchange(function_.body.nodes, {})) Append(std::move(node), 0);
    Rename(function_.body.results);
  }

 private:
  void Rename(ir::Vars& vars) const {
    for (Var& var : vars) {
      while (replacements_.contains(var)) var = replacements_.at(var);
    }
  }

  Value Example(Var var) const {
    if (const Value* constant = function_.constant(var)) return *constant;
    if (!lists_.contains(var))
      return function_.facts(var).IsComplete() ? function_.facts(var).Zeros() : Value();
    std::vector<Value> items;
    for (const Var item : lists_.at(var)) items.push_back(Example(item));
    return Value::NewList(std::move(items));
  }

  // Where no rule gives a size, the operator itself does.
  void Complete(const Node& node) {
    facts_.Add(node);
    if (!node.op || node.outputs.empty() || node.op->signature.results[0]->kind != Type::kTensor ||
        function_.facts(node.outputs[0]).IsComplete())
      return;
    std::vector<Value> examples;
    for (const Var input : node.inputs) examples.push_back(Example(input));
    const Value result = Call(*node.op, environment_.evaluator.context(), std::move(examples))[0];
    facts_.Learn(node.outputs[0], Facts::Of(result).OnlySizes(), nullptr);
  }

  ir::Vars PartsOf(const Node& node, Builder& builder) {
    if (const Var result = definitions_.Apply(node, builder); result != ir::kNoVar) return {result};
    Parts parts(builder, node, lists_);
    const Decomposition* decomposition = DecompositionOf(parts.name());
    ir::Vars results;
    try {
      for (const Part& result : decomposition ? decomposition->apply(parts) : Results())
        results.push_back(result.var);
    } catch (const Error&) {
      Checkpoint();  // The back end will name the node.
    }
    return results;
  }

  void Append(Node node, int depth) {
    constexpr int kMostLevels = 16;
    Rename(node.inputs);
    Complete(node);
    if (node.kind == Node::kNewList) lists_[node.outputs[0]] = node.inputs;
    Builder builder(environment_, function_, facts_, node.location);
    const bool stays = !node.op || depth == kMostLevels || is_taken_(node);
    const ir::Vars results = stays ? ir::Vars() : PartsOf(node, builder);
    if (results.empty()) return function_.body.nodes.push_back(std::move(node));
    for (Node& made : std::exchange(builder.nodes, {})) Append(std::move(made), depth + 1);
    for (size_t i = 0; i < results.size(); ++i) {
      ir::Vars result = {results[i]};
      Rename(result);
      const Facts wanted = function_.facts(node.outputs[i]), found = facts_.Of(result[0]);
      if (!wanted.IsComplete()) continue;  // It is absent.
      if (found.sizes != wanted.sizes)
        result[0] = builder.Call("aten::reshape", {Term::Of(result[0]), wanted.sizes});
      if (found.dtype != wanted.dtype)
        result[0] =
            builder.Call("aten::to.dtype", {Term::Of(result[0]), static_cast<int>(*wanted.dtype)});
      replacements_[node.outputs[i]] = result[0];
    }
    std::ranges::move(builder.nodes, std::back_inserter(function_.body.nodes));
  }

  const Environment& environment_;
  ir::Function& function_;
  FunctionRef<bool(const Node&)> is_taken_;
  Inference facts_;
  Identities definitions_;
  Parts::Lists lists_;
  std::map<Var, Var> replacements_;
};

}  // namespace

void Decompose(const Environment& environment, ir::Function& function,
               FunctionRef<bool(const Node&)> is_taken) {
  Decomposer(environment, function, is_taken).Run();
  RemoveDeadCode(function);
}

}  // namespace mrt::passes
