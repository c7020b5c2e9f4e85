#include "cc/passes/held_weights.h"

#include <algorithm>

#include "cc/passes/packed.h"

namespace mrt::passes {

using ir::kNoVar;
using ir::Node;
using ir::Var;

HeldWeights::HeldWeights(const Environment& environment, ir::Function& function)
    : environment_(environment), function_(function), facts_(function, environment.mutability) {
  ir::ForEachNode(function.body, [&](const Node& node) { Follow(node); });
}

void HeldWeights::Follow(const Node& node) {
  constexpr size_t kMostSteps = 16;
  const auto is_fixed = [&](Var var) { return facts_.Stable(var) || ways_.contains(var); };
  if (node.outputs.size() != 1 || !std::ranges::all_of(node.inputs, is_fixed) ||
      !IsPure(function_, node))
    return;
  Way way = {facts_.SmallSource(node)};
  if (way.source == kNoVar) {
    const Var* before = std::ranges::find_if(node.inputs, [&](Var input) {
      return ways_.contains(input) && facts_.KeepsElements(node, input);
    });
    if (before == node.inputs.end()) return;
    way = ways_.at(*before);
  }
  if (!aliases_) aliases_.emplace(function_, environment_.mutability);
  if (way.steps.size() == kMostSteps || aliases_->MayChange(node.outputs[0])) return;
  way.steps.push_back(node);
  ways_[node.outputs[0]] = std::move(way);
}

std::set<const HeapObject*> HeldWeights::SourcesOfLayers() const {
  std::set<const HeapObject*> sources;
  const auto varies = [&](Var var) { return !function_.constant(var) && !ways_.contains(var); };
  ir::ForEachNode(function_.body, [&](const Node& node) {
    if (!node.op || node.op->signature.elementwise || std::ranges::none_of(node.inputs, varies))
      return;
    for (const Var input : node.inputs) {
      if (const auto way = ways_.find(input); way != ways_.end())
        sources.insert(function_.constant(way->second.source)->identity());
    }
  });
  return sources;
}

std::optional<Tensor> HeldWeights::Outline(Var weight) const {
  if (const Tensor* constant = packed::StableFloats(environment_, function_, weight))
    return *constant;
  const Facts& facts = function_.facts(weight);
  if (!ways_.contains(weight) || !facts.IsComplete() || !IsFloating(*facts.dtype) ||
      ElementSize(*facts.dtype) > 4)
    return std::nullopt;
  return facts.Zeros();
}

// With `views_only`, the source's elements arrive where their weights do.
Value HeldWeights::Evaluate(const Way& way, bool views_only) const {
  Evaluator temporary(environment_.evaluator.context());
  Var latest = way.source;
  Value value = *function_.constant(latest);
  for (const Node& step : way.steps) {
    const Var before = std::exchange(latest, step.outputs[0]);
    const Signature& signature = step.op->signature;
    const bool is_view = (signature.view || signature.view_or_copy) && before != way.source &&
                         function_.facts(before).dtype == function_.facts(latest).dtype;
    if (views_only && !is_view) continue;
    std::vector<Value> arguments;
    for (const Var input : step.inputs) {
      if (input != before && !function_.constant(input)) return {};
      arguments.push_back(input == before ? value : *function_.constant(input));
    }
    const std::optional<std::vector<Value>> results = temporary.TryFold(*step.op, arguments);
    if (!results) return {};
    value = results->at(0);
  }
  return value;
}

Value HeldWeights::Pack(Var weight, std::vector<Value> settings) const {
  Evaluator& evaluator = environment_.evaluator;
  const Operator* plain = environment_.operators.FindImplemented(packed::kPacker);
  const Operator* small = environment_.operators.FindImplemented(packed::kSmallPacker);
  if (const Value* constant = function_.constant(weight)) {
    const bool stays_small = small && IsSmallWeight(constant->AsTensor());
    settings.insert(settings.begin(), stays_small ? 2 : 1, *constant);
    return plain ? evaluator.Pack(stays_small ? *small : *plain, settings) : Value();
  }

  const Way& way = ways_.at(weight);
  const Value elements = Evaluate(way, true);
  if (!small || elements.is_none() || elements.AsTensor().sizes() != function_.facts(weight).sizes)
    return {};
  // The floats are made only for a new layer, and not kept.
  std::vector<Value> recipe = {elements};
  for (const Node& step : way.steps) {
    recipe.emplace_back(step.op->name());
    for (const Var input : step.inputs)
      recipe.push_back(function_.constant(input) ? *function_.constant(input) : Value());
  }
  recipe.insert(recipe.end(), settings.begin(), settings.end());
  return evaluator.Share(recipe, [&] {
    const Value floats = Evaluate(way, false);
    settings.insert(settings.begin(), {elements, floats});
    return floats.is_none() ? floats : Call(*small, evaluator.context(), settings)[0];
  });
}

void FoldHeldSteps(const Environment& environment, ir::Function& function,
                   FunctionRef<bool(const Node&)> keeps) {
  RemoveDeadCode(function);
  const Inference facts(function, environment.mutability);
  const Aliases aliases(function, environment.mutability);
  ir::ForEachNode(function.body, [&](const Node& node) {
    if (!IsPure(function, node) || node.outputs.size() != 1 || aliases.MayChange(node.outputs[0]) ||
        !std::ranges::all_of(node.inputs, [&](Var var) { return facts.Stable(var); }) ||
        keeps(node))
      return;
    std::vector<Value> values;
    for (const Var input : node.inputs) values.push_back(*function.constant(input));
    if (const auto results = environment.evaluator.TryFold(*node.op, values))
      function.variables[node.outputs[0]].constant = results->at(0);
  });
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    std::erase_if(block.nodes, [&](const Node& node) {
      return node.outputs.size() == 1 && function.constant(node.outputs[0]);
    });
  });
}

}  // namespace mrt::passes
