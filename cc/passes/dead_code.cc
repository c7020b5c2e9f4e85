#include <algorithm>

#include "cc/passes/aliases.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Block;
using ir::Node;
using ir::Var;

// Walks backward: in structured code, all uses of a value come after its definition.
class Sweeper {
 public:
  explicit Sweeper(const ir::Function& function)
      : function_(function), used_(function.variables.size()) {}

  void Sweep(Block& block) {
    Use(block.results);
    auto kept = block.nodes.rbegin();
    for (auto node = kept; node != block.nodes.rend(); ++node) {
      if (node->kind == Node::kIf) DropUnusedOutputs(*node);
      for (Block& inner : node->blocks) Sweep(inner);
      if (!IsNeeded(*node)) continue;
      Use(node->inputs);
      if (kept != node) *kept = std::move(*node);
      ++kept;
    }
    block.nodes.erase(block.nodes.begin(), kept.base());
  }

 private:
  void Use(const ir::Vars& vars) {
    for (const Var var : vars) used_[var] = true;
  }

  void DropUnusedOutputs(Node& node) const {
    for (size_t i = node.outputs.size(); i-- > 0;) {
      if (used_[node.outputs[i]]) continue;
      node.outputs.erase(node.outputs.begin() + i);
      for (Block& branch : node.blocks) branch.results.erase(branch.results.begin() + i);
    }
  }

  bool IsNeeded(const Node& node) const {
    if (std::any_of(node.outputs.begin(), node.outputs.end(), [&](Var var) { return used_[var]; }))
      return true;
    if (node.kind == Node::kIf)
      return !node.blocks[0].nodes.empty() || !node.blocks[1].nodes.empty();
    if (node.kind == Node::kLoop || MayWrite(function_, node)) return true;
    if (!node.op) return false;
    // Dropping a random operator would change the numbers that later ones draw.
    const Signature& signature = node.op->signature;
    return signature.effect || signature.random || node.outputs.empty();
  }

  const ir::Function& function_;
  std::vector<bool> used_;
};

}  // namespace

void RemoveDeadCode(ir::Function& function) { Sweeper(function).Sweep(function.body); }

}  // namespace mrt::passes
