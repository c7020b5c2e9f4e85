#include <algorithm>

#include "cc/passes/identities.h"
#include "cc/passes/layout.h"

namespace mrt::passes {
namespace {

using ir::Block;
using ir::kNoVar;
using ir::Node;
using ir::Var;

bool MayReturnOperand(const Node& node) {
  return !node.op ||
         std::ranges::any_of(node.op->signature.parameters, [](const Parameter& parameter) {
           return parameter.access == Parameter::kAliased;
         });
}

class Canonicalizer {
 public:
  Canonicalizer(const Environment& environment, ir::Function& function)
      : environment_(environment),
        function_(function),
        facts_(function, environment.mutability),
        identities_(environment.operators, "canonical"),
        states_(function.variables.size()) {
    const Aliases aliases(function, environment.mutability);
    const FlowGraph::Marks shown = FindShownLayouts(environment, function, aliases);
    const std::vector<uint32_t> uses = ir::CountUses(function);
    for (Var var = 0; var < uses.size(); ++var) {
      State& state = states_[var];
      for (const Writes writes : {kTensorWrites, kContainerWrites, kReshapes})
        state.changes |= aliases.MayChange(var, writes) ? writes : 0;
      state.uses = uses[var];
      state.is_shown = shown[var] != 0;
      state.escapes = aliases.Escapes(var);
    }
    for (size_t i = 0; i < function.parameters.size(); ++i)
      facts_.NoteType(function.body.parameters[i], function.parameters[i].type.get());
  }

  void Run() {
    Rewrite(function_.body);
    if (changed_layouts_)
      RelaxViews(environment_, function_, [&](Var var) { return At(var).is_shown; });
  }

 private:
  struct State {
    Var replacement = kNoVar;
    const Block* block = nullptr;  // With `position`, where it is defined.
    size_t position = 0;
    size_t writes_before = 0;
    int64_t uses = 0;
    Writes changes = 0;
    bool is_shown = false;
    bool escapes = false;
  };

  State& At(Var var) {
    states_.resize(function_.variables.size());
    return states_[var];
  }

  void Rename(ir::Vars& vars) {
    for (Var& var : vars) {
      while (At(var).replacement != kNoVar) var = At(var).replacement;
    }
  }

  void Rewrite(Block& block) {
    for (Node& node : std::exchange(block.nodes, {})) Append(std::move(node), block, 0);
    Rename(block.results);
  }

  // relu_ that has been made pure is relu, if its result needs no conversion.
  void MakeFunctional(Node& node) {
    const Operator* source = environment_.operators.SourceOf(*node.op);
    const Facts self = facts_.Of(node.inputs[0]);
    if (!source || !source->type_rule || !self.dtype) return;
    const bool is_unary = std::ranges::none_of(
        std::span(source->signature.parameters).subspan(1),
        [](const Parameter& parameter) { return parameter.type->kind == Type::kTensor; });
    const Node probe = {.inputs = node.inputs, .outputs = {function_.NewVar()}, .op = source};
    facts_.Add(probe);
    if (function_.facts(probe.outputs[0]).dtype != self.dtype || !source->signature.elementwise)
      return;
    if (!is_unary && At(node.outputs[0]).is_shown) return;
    changed_layouts_ |= !is_unary;
    node.op = source;
  }

  // Whether the nodes that lead to the last would go, and all can be done where that one is.
  bool CanJoin(const Match& match) {
    for (const Node* node : std::span(match.nodes).subspan(1)) {
      const Var var = node->outputs[0];
      std::vector<const Node*> users = match.nodes;
      std::ranges::sort(users);
      users.erase(std::unique(users.begin(), users.end()), users.end());
      int64_t inside = 0;
      for (const Node* user : users) inside += std::ranges::count(user->inputs, var);
      const bool is_cheap =
          MayReturnOperand(*node) || node->op->signature.outline || function_.facts(var).rank == 0;
      if (inside < At(var).uses && !is_cheap) return false;
      const auto may_change = [&](Var each) { return At(each).changes != 0; };
      if (At(var).writes_before < writes_ &&
          (may_change(var) || std::ranges::any_of(node->inputs, may_change)))
        return false;
    }
    return true;
  }

  bool Accepts(const Match& match, Var result, const std::vector<Node>& made) {
    const Node& node = *match.nodes[0];
    for (const Var other : std::span(node.outputs).subspan(1)) {
      if (At(other).uses > 0) return false;
    }
    const bool is_number = node.op->signature.results[0]->IsImmutable();
    const Node* last = !made.empty() && made.back().outputs[0] == result ? &made.back() : nullptr;
    return (is_number || KeepsAliasesAndLayout(match, last)) && CanJoin(match);
  }

  // `last` makes the new result. It is null if that is a variable which exists already.
  bool KeepsAliasesAndLayout(const Match& match, const Node* last) {
    const Node& node = *match.nodes[0];
    const State old = At(node.outputs[0]);
    if (std::ranges::all_of(match.nodes, [](const Node* each) { return each->op->signature.view; }))
      return (old.changes & kReshapes) == 0 && (last || !old.escapes);
    const bool is_synonym = last && match.nodes.size() == 1;
    if (!is_synonym && old.is_shown) return false;
    if (last && (!MayReturnOperand(*last) || (is_synonym && MayReturnOperand(node)))) return true;
    // The result may now be an operand where it was a tensor of its own.
    const auto may_change = [&](Var var) { return At(var).changes != 0; };
    return old.changes == 0 && std::ranges::none_of(match.variables, may_change) &&
           (!old.escapes || MayReturnOperand(node));
  }

  void Release(const Node& node, const Block& block) {
    for (std::vector<const Node*> unused = {&node}; !unused.empty();) {
      const ir::Vars inputs = unused.back()->inputs;
      unused.pop_back();
      for (const Var input : inputs) {
        if (--At(input).uses > 0 || At(input).block != &block) continue;
        const Node& maker = block.nodes[At(input).position];
        if (maker.outputs.size() == 1 && IsPure(function_, maker)) unused.push_back(&maker);
      }
    }
  }

  void Replace(Var old, Var fresh) {
    const State state = At(old);
    At(old).replacement = fresh;
    At(fresh).uses += state.uses;
    At(fresh).changes |= state.changes;
    At(fresh).is_shown |= state.is_shown;
    At(fresh).escapes |= state.escapes;
  }

  // Returns whether it has appended other nodes for this one.
  bool AppendCanonical(const Node& node, Block& block, int depth) {
    Builder builder(environment_, function_, facts_, node.location);
    builder.holds_weights = true;
    const auto definition = [&](Var var) {
      const Node* maker = At(var).block == &block ? &block.nodes[At(var).position] : nullptr;
      const bool is_usable = maker && (maker->kind == Node::kNewList || IsPure(function_, *maker));
      return is_usable ? maker : nullptr;
    };
    const Var result =
        identities_.Apply(node, builder, definition, [&](const Match& match, Var made) {
          const bool accepts = Accepts(match, made, builder.nodes);
          changed_layouts_ |= accepts && (match.nodes.size() > 1 || builder.nodes.empty()) &&
                              !node.op->signature.view;
          return accepts;
        });
    if (result == kNoVar) return false;
    const Var old = node.outputs[0];
    for (const Node& made : builder.nodes) {
      for (const Var input : made.inputs) {
        ++At(input).uses;
        if (MayReturnOperand(made)) At(made.outputs[0]).changes |= Writes{At(input).changes};
      }
      At(made.outputs[0]).is_shown = bool{At(old).is_shown};
      if (made.outputs[0] != result) continue;
      // The result is the node's own, and what was known of that still holds.
      function_.variables[result].facts = function_.variables[old].facts;
    }
    Replace(old, result);
    Release(node, block);
    for (Node& made : builder.nodes) Append(std::move(made), block, depth + 1);
    return true;
  }

  void Append(Node node, Block& block, int depth) {
    constexpr int kMostRewrites = 12;
    Checkpoint();
    Rename(node.inputs);
    const bool writes = MayWrite(function_, node);
    for (Block& inner : node.blocks) Rewrite(inner);
    if (node.op && node.op->form == Form::kInPlaceAvoided) MakeFunctional(node);
    facts_.Add(node, [&](size_t output) { return At(node.outputs[output]).changes; });
    if (!writes && depth < kMostRewrites && !node.outputs.empty() &&
        AppendCanonical(node, block, depth))
      return;
    writes_ += writes ? 1 : 0;
    for (const Var output : node.outputs) {
      State& state = At(output);
      std::tie(state.block, state.position, state.writes_before) =
          std::tuple(&block, block.nodes.size(), writes_);
      if (std::optional<Value> proven = facts_.Proven(output); proven && state.changes == 0)
        Replace(output, function_.NewConstant(*std::move(proven)));
    }
    block.nodes.push_back(std::move(node));
  }

  const Environment& environment_;
  ir::Function& function_;
  Inference facts_;
  Identities identities_;
  std::vector<State> states_;
  size_t writes_ = 0;  // So far.
  bool changed_layouts_ = false;
};

}  // namespace

void Canonicalize(const Environment& environment, ir::Function& function) {
  Canonicalizer(environment, function).Run();
}

}  // namespace mrt::passes
