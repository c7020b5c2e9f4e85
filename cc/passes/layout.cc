// A tensor's layout shows in two ways: a few operators report or use its strides, and `reshape` and
// its kin return a view for some layouts and a copy for others, which matters once either is
// written. Most operators pass their input's layout on, so whatever flows into such a use keeps the
// layout that PyTorch gives it. All else is free.
#include <algorithm>

#include "cc/passes/aliases.h"
#include "cc/passes/layout.h"
#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Node;
using ir::Var;

// Null if this build lacks it.
const Operator* Lenient(OperatorSet& operators, const Node& node) {
  if (node.Is("aten::view") || node.Is("aten::_unsafe_view"))
    return operators.FindImplemented("aten::reshape");
  return node.Is("aten::view_as") ? operators.FindImplemented("aten::reshape_as") : node.op;
}

bool ShowsLayout(const Node& node, size_t input, const Aliases& aliases) {
  if (!node.op)
    return node.kind == Node::kCall || node.kind == Node::kCallMethod ||
           node.kind == Node::kSetAttribute;
  const Signature& signature = node.op->signature;
  if (signature.strides) return true;
  if (input < signature.parameters.size() &&
      signature.parameters[input].access == Parameter::kStored)
    return aliases.StoresEscape();
  return signature.view_or_copy && aliases.MayChange(node.inputs[input], kTensorWrites);
}

}  // namespace

FlowGraph::Marks FindShownLayouts(const Environment& environment, const ir::Function& function,
                                  const Aliases& aliases) {
  FlowGraph graph(function.variables.size());
  FlowGraph::Marks shown(function.variables.size());
  ir::Vars stored;
  ir::ForEachNode(function.body, [&](const Node& node) {
    if (!node.blocks.empty()) return graph.ConnectBlocks(node);
    const bool is_blind =
        node.op && node.op->signature.blind && !node.op->signature.WritesArguments();
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (function.constant(node.inputs[i])) continue;
      shown[node.inputs[i]] |=
          ShowsLayout(node, i, aliases) || (node.op && !Lenient(environment.operators, node));
      if (node.op && i < node.op->signature.parameters.size() &&
          node.op->signature.parameters[i].access == Parameter::kStored) {
        stored.push_back(node.inputs[i]);
      }
      for (size_t k = 0; k < node.outputs.size() && !is_blind; ++k) {
        if (!node.op || !node.op->signature.results[k]->IsImmutable())
          graph.Connect(node.outputs[k], node.inputs[i]);
      }
    }
  });
  shown[function.body.results[0]] |= !function.has_free_result_layouts;
  // Where a stored value comes out again is not tracked.
  if (std::count(shown.begin(), shown.end(), 1) > 0) {
    for (const Var var : stored) shown[var] = 1;
  }
  graph.SpreadToSources(shown);
  return shown;
}

void RelaxViews(const Environment& environment, ir::Function& function,
                FunctionRef<bool(Var)> is_shown) {
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (Node& node : block.nodes) {
      const Operator* lenient = Lenient(environment.operators, node);
      if (lenient && !node.inputs.empty() && !is_shown(node.inputs[0])) node.op = lenient;
    }
  });
  for (Var var = 0; var < function.variables.size(); ++var) {
    if (function.facts(var).row_major && !is_shown(var))
      function.variables[var].facts = std::make_shared<Facts>(function.facts(var).OnlySizes());
  }
}

void FreeResultLayouts(const Environment&, ir::Function& function) {
  function.has_free_result_layouts = true;
}

void ChooseLayouts(const Environment& environment, ir::Function& function) {
  bool has_packed = false;
  ir::ForEachNode(function.body, [&](const Node& node) { has_packed |= packed::IsPacked(node); });
  if (!has_packed) return;
  const FlowGraph::Marks shown =
      FindShownLayouts(environment, function, Aliases(function, environment.mutability));
  for (size_t var = 0; var < shown.size(); ++var) function.variables[var].any_layout = !shown[var];
  RelaxViews(environment, function, [&](Var var) { return shown[var] != 0; });
  const Var channels_last = function.NewConstant(static_cast<int>(MemoryFormat::kChannelsLast));
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (Node& node : block.nodes) {
      if (packed::IsConvolution(node) && !shown[node.outputs[0]])
        node.inputs[packed::kLayout] = channels_last;
    }
  });
}

}  // namespace mrt::passes
