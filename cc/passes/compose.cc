#include <algorithm>
#include <map>

#include "cc/ops/steps.h"
#include "cc/passes/layout.h"

namespace mrt::passes {
namespace {

using ir::Node;
using ir::Var;

bool IsElementwise(const Node& node) {
  return node.op && node.op->signature.elementwise && node.op->form == Form::kDirect;
}

class Composer {
 public:
  Composer(const Environment& environment, const Operator& compose, ir::Function& function)
      : compose_(compose),
        cast_(environment.operators.FindImplemented("mrt::cast")),
        function_(function),
        aliases_(function, environment.mutability),
        shown_(FindShownLayouts(environment, function, aliases_)),
        uses_(ir::CountUses(function)) {}

  // Returns whether it has composed any.
  bool Compose(ir::Block& block) {
    std::vector<bool> taken(block.nodes.size());
    for (size_t last = block.nodes.size(); last-- > 0;) {
      if (taken[last] || !IsStep(block.nodes[last]) || shown_[block.nodes[last].outputs[0]] != 0)
        continue;
      const std::vector<size_t> group = GroupOf(block, last, taken);
      if (group.size() < 2) continue;
      Node composed = Composed(block, group);
      for (const size_t at : group) taken[at] = at != last;
      block.nodes[last] = std::move(composed);
    }
    return std::erase_if(block.nodes,
                         [&](const Node& node) { return taken[&node - block.nodes.data()]; }) > 0;
  }

  bool IsShown(Var var) const { return var < shown_.size() && shown_[var] != 0; }

 private:
  bool IsCast(const Node& node) const {
    const Value* format = node.Is("aten::to.dtype") ? function_.constant(node.inputs[4]) : nullptr;
    if (!cast_ || !format || !format->is_none()) return false;
    // One that changes nothing is free as it is.
    const std::optional<DType> from = function_.facts(node.inputs[0]).dtype,
                               to = function_.facts(node.outputs[0]).dtype;
    function_.misses_facts |= !from && to;
    return from && to && from != to;
  }

  bool IsStep(const Node& node) const { return IsCast(node) || IsElementwise(node); }

  // A result that is known to be broadcast would be computed again for each tile.
  bool IsBroadcast(Var var, Var result) const {
    const Facts &part = function_.facts(var), &whole = function_.facts(result);
    for (int64_t dim = -1; part.has_rank() && whole.has_rank() && dim >= -whole.rank; --dim) {
      if (whole.size(dim) != 1 && (dim < -part.rank || part.size(dim) == 1)) return true;
    }
    return false;
  }

  // The steps whose results serve only the last, from the last on.
  std::vector<size_t> GroupOf(const ir::Block& block, size_t last,
                              const std::vector<bool>& taken) const {
    constexpr size_t kFurthest = 64;
    std::vector<size_t> group;
    std::map<Var, uint32_t> uses_inside;
    bool is_past_write = false;
    for (size_t back = 0; back < std::min(last + 1, kFurthest) && group.size() < Steps::kMost;
         ++back) {
      const size_t at = last - back;
      const Node& node = block.nodes[at];
      is_past_write |= MayWrite(function_, node);
      if (taken[at] || !IsStep(node)) continue;
      const Var output = node.outputs[0];
      const auto may_change = [&](Var var) { return aliases_.MayChange(var); };
      if (at != last && (uses_inside[output] != uses_[output] ||
                         IsBroadcast(output, block.nodes[last].outputs[0]) ||
                         (is_past_write && std::ranges::any_of(node.inputs, may_change))))
        continue;
      group.push_back(at);
      for (const Var input : node.inputs) ++uses_inside[input];
    }
    return group;
  }

  Node Composed(ir::Block& block, const std::vector<size_t>& group) {
    const Node& last = block.nodes[group[0]];
    Node composed = {.inputs = {function_.NewConstant({})},
                     .outputs = last.outputs,
                     .op = &compose_,
                     .location = last.location};
    ir::Block& body = composed.blocks.emplace_back();
    std::map<Var, Var> inner;
    for (size_t i = group.size(); i-- > 0;) {
      Node& step = body.nodes.emplace_back(block.nodes[group[i]]);
      if (IsCast(step)) {
        step.op = cast_;
        step.inputs.resize(2);
      }
      for (Var& input : step.inputs) {
        const Value* constant = function_.constant(input);
        if (constant && !constant->is(Value::kTensor)) continue;
        if (!inner.contains(input)) {
          composed.inputs.push_back(input);
          body.parameters.push_back(inner[input] = function_.NewVar());
        }
        input = inner[input];
      }
      const Var outer = std::exchange(step.outputs[0], function_.NewVar());
      inner[outer] = step.outputs[0];
    }
    body.results = body.nodes.back().outputs;
    return composed;
  }

  const Operator& compose_;
  const Operator* cast_;
  ir::Function& function_;
  const Aliases aliases_;
  const FlowGraph::Marks shown_;
  const std::vector<uint32_t> uses_;
};

}  // namespace

void ComposeElementwise(const Environment& environment, ir::Function& function) {
  const Operator* compose = environment.operators.FindImplemented(kCompose);
  int steps = 0;
  ir::ForEachNode(function.body, [&](const Node& node) {
    steps += node.Is("aten::to.dtype") || IsElementwise(node);
  });
  if (!compose || steps < 2) return;
  Composer composer(environment, *compose, function);
  bool has_composed = false;
  ir::ForEachBlock(function.body,
                   [&](ir::Block& block) { has_composed |= composer.Compose(block); });
  if (has_composed)
    RelaxViews(environment, function, [&](Var var) { return composer.IsShown(var); });
}

}  // namespace mrt::passes
