#include <algorithm>
#include <numeric>

#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Block;
using ir::Node;
using ir::Var;

bool OnlyReads(const Signature& signature, size_t input) {
  if (input >= signature.parameters.size()) return true;
  const Parameter::Access access = signature.parameters[input].access;
  return access == Parameter::kRead || access == Parameter::kWrittenWhenTraining;
}

class Rewriter {
 public:
  Rewriter(OperatorSet& operators, const ir::Function& function)
      : operators_(operators),
        uses_(ir::CountUses(function)),
        latest_(uses_.size()),
        sole_owner_(uses_.size()) {
    std::iota(latest_.begin(), latest_.end(), 0);
  }

  void Rewrite(Block& block) {
    for (Node& node : block.nodes) {
      Rename(node.inputs);
      const Operator* pure =
          node.op && !node.inputs.empty() && sole_owner_[node.inputs[0]] == &block
              ? PureForm(*node.op)
              : nullptr;
      if (pure) {
        node.op = pure;
        latest_[node.inputs[0]] = node.outputs[0];
      }
      bool fresh = node.op != nullptr;
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        if (node.op && (OnlyReads(node.op->signature, i) || (pure && i == 0))) continue;
        sole_owner_[node.inputs[i]] = nullptr;
        fresh = false;
      }
      for (Block& inner : node.blocks) Rewrite(inner);
      // Several results might be views of one another.
      const auto is_used = [&](Var var) { return uses_[var] > 0; };
      if (fresh && std::ranges::count_if(node.outputs, is_used) <= 1) {
        for (const Var output : node.outputs) sole_owner_[output] = &block;
      }
    }
    Rename(block.results);
    for (const Var result : block.results) sole_owner_[result] = nullptr;
  }

 private:
  // A view serves as well for a tensor that no other name leads to.
  const Operator* PureForm(const Operator& op) const {
    return op.form == Form::kInPlaceView ? operators_.SourceOf(op) : op.without_write.get();
  }

  void Rename(ir::Vars& vars) {
    for (Var& var : vars) {
      const Var first = var;
      while (latest_[var] != var) var = latest_[var];
      latest_[first] = var;
    }
  }

  OperatorSet& operators_;
  const std::vector<uint32_t> uses_;
  std::vector<Var> latest_;  // The result that holds what a written variable would.
  // For a new tensor that has no view and is in no container yet, the block that made it.
  std::vector<const Block*> sole_owner_;
};

}  // namespace

void AvoidInPlace(const Environment& environment, ir::Function& function) {
  Rewriter(environment.operators, function).Rewrite(function.body);
}

}  // namespace mrt::passes
