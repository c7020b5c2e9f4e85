#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "cc/passes/aliases.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Block;
using ir::Node;
using ir::Var;

class Merger {
 public:
  Merger(const Environment& environment, ir::Function& function)
      : function_(function),
        aliases_(function, environment.mutability),
        first_(function.variables.size()),
        escapes_(first_.size()) {
    std::iota(first_.begin(), first_.end(), 0);
  }

  void Merge(Block& block) {
    std::vector<std::string> added;
    for (Node& node : block.nodes) {
      for (Var& input : node.inputs) input = first_[input];
      for (Block& inner : node.blocks) Merge(inner);
      if (!CanMerge(node)) continue;
      const Var output = node.outputs[0];
      const auto [known, is_new] = steps_.try_emplace(KeyOf(node), output);
      if (is_new) added.push_back(known->first);
      // A caller that gets two tensors may write to one of them.
      const bool escapes =
          aliases_.Escapes(output) && !node.op->signature.results[0]->IsImmutable();
      if (escapes && escapes_[known->second]) continue;
      first_[output] = known->second;
      if (escapes) escapes_[known->second] = true;
    }
    for (Var& result : block.results) result = first_[result];
    for (const std::string& key : added) steps_.erase(key);
  }

 private:
  bool CanMerge(const Node& node) const {
    const auto may_change = [&](Var var) { return aliases_.MayChange(var); };
    return node.outputs.size() == 1 && IsPure(function_, node) && !may_change(node.outputs[0]) &&
           std::ranges::none_of(node.inputs, may_change);
  }

  std::string KeyOf(const Node& node) const {
    std::string key;
    const auto append = [&](auto word) {
      key.append(reinterpret_cast<const char*>(&word), sizeof word);
    };
    const auto append_value = [&](const Value& value) {
      append(value.kind());
      if (value.is(Value::kFloat)) return append(value.AsFloat());
      if (value.is(Value::kInt)) return append(value.AsInt());
      if (value.is(Value::kBool)) return append(value.AsBool());
      append(reinterpret_cast<uintptr_t>(value.identity()));
    };
    append(reinterpret_cast<uintptr_t>(node.op));
    for (const Var input : node.inputs) {
      const Value* constant = function_.constant(input);
      const bool is_short_list =
          constant && constant->is(Value::kList) && constant->AsSequence().size() <= 8;
      append(is_short_list ? constant->AsSequence().size()
             : constant    ? size_t{9}
                           : size_t{10} + input);
      if (constant)
        std::ranges::for_each(
            is_short_list ? std::span(constant->AsSequence()) : std::span(constant, 1),
            append_value);
    }
    return key;
  }

  const ir::Function& function_;
  const Aliases aliases_;
  std::vector<Var> first_;  // The earliest variable that is equal.
  std::vector<bool> escapes_;
  std::unordered_map<std::string, Var> steps_;
};

}  // namespace

void MergeEqualSteps(const Environment& environment, ir::Function& function) {
  Merger(environment, function).Merge(function.body);
}

}  // namespace mrt::passes
