// A tensor's layout shows in two ways: a few operators report or use its strides, and `reshape` and
// its kin return a view for some layouts and a copy for others, which matters once either is
// written. Most operators pass their input's layout on, so whatever flows into such a use keeps the
// layout that PyTorch gives it. All else is free.
#include <algorithm>

#include "cc/passes/aliases.h"
#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Node;
using ir::Var;

bool CopiesSomeLayouts(const Signature& signature) {
  constexpr std::string_view kNames[] = {
      "aten::contiguous",   "aten::flatten", "aten::ravel",         "aten::reshape",
      "aten::reshape_as",   "aten::to",      "aten::view",          "aten::view_as",
      "aten::_unsafe_view", "aten::einsum",  "aten::cartesian_prod"};
  return std::find(kNames, std::end(kNames), signature.base_name()) != std::end(kNames);
}

bool ShowsLayout(const Node& node, size_t input, const Aliases& aliases) {
  if (!node.op)
    return node.kind == Node::kCall || node.kind == Node::kCallMethod ||
           node.kind == Node::kSetAttribute;
  const Signature& signature = node.op->signature;
  if (signature.strides) return true;
  // Random numbers are drawn in the order of memory.
  if (signature.random &&
      (signature.name.ends_with("_like") || signature.name.find("dropout") != std::string::npos))
    return true;
  if (input < signature.parameters.size() &&
      signature.parameters[input].access == Parameter::kStored)
    return aliases.StoresEscape();
  return CopiesSomeLayouts(signature) && aliases.ElementsMayChange(node.inputs[input]);
}

FlowGraph::Marks FindShownLayouts(const ir::Function& function) {
  const Aliases aliases(function);
  FlowGraph graph(function.variables.size());
  FlowGraph::Marks shown(function.variables.size());
  ir::Vars stored;
  ir::ForEachNode(function.body, [&](const Node& node) {
    if (!node.blocks.empty()) return graph.ConnectBlocks(node);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (function.constant(node.inputs[i])) continue;
      shown[node.inputs[i]] |= ShowsLayout(node, i, aliases);
      if (node.op && i < node.op->signature.parameters.size() &&
          node.op->signature.parameters[i].access == Parameter::kStored) {
        stored.push_back(node.inputs[i]);
      }
      for (size_t k = 0; k < node.outputs.size() && !node.Is(packed::kLinear); ++k) {
        if (!node.op || !node.op->signature.results[k]->IsImmutable())
          graph.Connect(node.outputs[k], node.inputs[i]);
      }
    }
  });
  for (const Var result : function.body.results)
    shown[result] |= !function.variables[result].any_layout;
  // Where a stored value comes out again is not tracked.
  if (std::count(shown.begin(), shown.end(), 1) > 0) {
    for (const Var var : stored) shown[var] = 1;
  }
  graph.SpreadToSources(shown);
  return shown;
}

}  // namespace

void FreeResultLayouts(const Environment&, ir::Function& function) {
  for (const Var result : function.body.results) function.variables[result].any_layout = true;
}

void ChooseLayouts(const Environment& environment, ir::Function& function) {
  // `view` refuses the layouts that `reshape` copies. With no write to tell, the two are the same.
  const Operator* reshape = environment.operators.FindImplemented("aten::reshape");
  const Operator* reshape_as = environment.operators.FindImplemented("aten::reshape_as");
  const auto lenient = [&](const Node& node) {
    return node.Is("aten::view") || node.Is("aten::_unsafe_view") ? reshape
           : node.Is("aten::view_as")                             ? reshape_as
                                                                  : node.op;
  };
  bool has_packed = false;
  bool can_relax = true;
  ir::ForEachNode(function.body, [&](const Node& node) {
    has_packed |= packed::IsPacked(node);
    can_relax &= !node.op || lenient(node);
  });
  if (!has_packed || !can_relax) return;

  const FlowGraph::Marks shown = FindShownLayouts(function);
  for (size_t var = 0; var < shown.size(); ++var) function.variables[var].any_layout = !shown[var];
  const Var channels_last = function.NewConstant(static_cast<int>(MemoryFormat::kChannelsLast));
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (Node& node : block.nodes) {
      if (node.Is(packed::kConvolution) && !shown[node.outputs[0]])
        node.inputs[packed::kMemoryFormat] = channels_last;
      if (!node.inputs.empty() && !shown[node.inputs[0]]) node.op = lenient(node);
    }
  });
}

}  // namespace mrt::passes
