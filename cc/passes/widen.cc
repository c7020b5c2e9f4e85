#include <algorithm>
#include <map>

#include "cc/passes/builder.h"
#include "cc/passes/layout.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

bool IsNarrow(const Facts& facts) {
  return facts.Is(DType::kFloat16) || facts.Is(DType::kBFloat16);
}

class Widener {
 public:
  Widener(const Environment& environment, ir::Function& function)
      : environment_(environment),
        function_(function),
        facts_(function, environment.mutability),
        aliases_(function, environment.mutability),
        shown_(FindShownLayouts(environment, function, aliases_)) {}

  void Run() {
    Widen(function_.body);
    RelaxViews(environment_, function_,
               [&](Var var) { return var < shown_.size() && shown_[var] != 0; });
  }

 private:
  void Widen(ir::Block& block) {
    for (Node& node : std::exchange(block.nodes, {})) {
      for (ir::Block& inner : node.blocks) Widen(inner);
      const Var output = node.outputs.size() == 1 ? node.outputs[0] : kNoVar;
      const bool is_free = output != kNoVar && !aliases_.MayChange(output) && shown_[output] == 0;
      if (is_free && node.kind == Node::kNewList) lists_[output] = node.inputs;
      if (is_free && function_.variables[output].is_narrowed) wide_[output] = node.inputs[0];
      if (!is_free || !AppendWide(node, block)) block.nodes.push_back(std::move(node));
    }
  }

  bool HasWide(Var var) const {
    const auto list = lists_.find(var);
    return wide_.contains(var) ||
           (list != lists_.end() &&
            std::ranges::any_of(list->second, [&](Var item) { return wide_.contains(item); }));
  }

  Var Wide(Builder& builder, Var var) {
    constexpr int64_t kLargestConstant = 1 << 16;
    if (const auto found = wide_.find(var); found != wide_.end()) return found->second;
    if (const auto list = lists_.find(var); list != lists_.end() && HasWide(var)) {
      ir::Vars items;
      for (const Var item : list->second) items.push_back(Wide(builder, item));
      return builder.List(items);
    }
    const Facts facts = facts_.Of(var);
    if (!IsNarrow(facts)) return var;
    if (function_.constant(var) && ops::ProductOfSizes(facts.sizes) > kLargestConstant)
      return kNoVar;
    return builder.Call("aten::to.dtype", {Term::Of(var), static_cast<int>(DType::kFloat32)});
  }

  // Returns whether it has appended the node's work in float32.
  bool AppendWide(const Node& node, ir::Block& block) {
    const Facts result = function_.facts(node.outputs[0]);
    if (!IsPure(function_, node) ||
        std::ranges::none_of(node.inputs, [&](Var var) { return HasWide(var); }))
      return false;
    if (node.Is("aten::to.dtype") && result.Is(DType::kFloat32)) {
      block.nodes.push_back(node);
      block.nodes.back().inputs[0] = wide_.at(node.inputs[0]);
      return true;
    }
    if (!IsNarrow(result) || !node.op->type_rule) return false;
    Builder builder(environment_, function_, facts_, node.location);
    Node wide = node;
    for (Var& input : wide.inputs) input = Wide(builder, input);
    if (std::ranges::count(wide.inputs, kNoVar) > 0) return false;
    const Var made = wide.outputs[0] = function_.NewVar();
    facts_.Add(builder.nodes.emplace_back(std::move(wide)));
    if (!function_.facts(made).Is(DType::kFloat32)) return false;
    builder.Call("aten::to.dtype", {Term::Of(made), static_cast<int>(*result.dtype)});
    builder.nodes.back().outputs = node.outputs;
    std::ranges::move(builder.nodes, std::back_inserter(block.nodes));
    wide_[node.outputs[0]] = made;
    return true;
  }

  const Environment& environment_;
  ir::Function& function_;
  Inference facts_;
  const Aliases aliases_;
  const FlowGraph::Marks shown_;
  std::map<Var, Var> wide_;  // The float32 tensor that each of these was cast from.
  std::map<Var, ir::Vars> lists_;
};

}  // namespace

void Widen(const Environment& environment, ir::Function& function) {
  if (std::ranges::none_of(function.variables, &ir::Variable::is_narrowed)) return;
  Widener(environment, function).Run();
  Canonicalize(environment, function);  // Drops the casts from float32 to float32.
}

}  // namespace mrt::passes
