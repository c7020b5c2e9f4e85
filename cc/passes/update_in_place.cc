#include <algorithm>
#include <map>

#include "cc/passes/identities.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

// Only the method's own block is looked at, so nothing here runs twice in a call.
class Updater {
 public:
  Updater(const Environment& environment, ir::Function& function)
      : environment_(environment),
        function_(function),
        nodes_(function.body.nodes),
        aliases_(function, environment.mutability),
        facts_(function, environment.mutability),
        updates_(environment.operators, "update"),
        makers_(function.variables.size(), kNowhere) {
    for (size_t at = 0; at < nodes_.size(); ++at) {
      for (const Var output : nodes_[at].outputs) makers_[output] = at;
    }
  }

  void Run() {
    constexpr int kMostStores = 512;  // Each takes a walk over the function.
    for (size_t at = 0, stores = 0; at < nodes_.size() && stores < kMostStores; ++at) {
      const bool is_store = nodes_[at].Is("aten::copy_") || nodes_[at].kind == Node::kSetAttribute;
      if (!is_store || !function_.constant(nodes_[at].inputs[0])) continue;
      ++stores;
      Rewrite(at);
    }
    std::vector<Node> nodes;
    for (size_t at = 0; at < nodes_.size(); ++at) {
      const auto found = replacements_.find(at);
      if (found == replacements_.end()) {
        nodes.push_back(std::move(nodes_[at]));
      } else {
        std::ranges::move(found->second, std::back_inserter(nodes));
      }
    }
    nodes_ = std::move(nodes);
  }

 private:
  static constexpr size_t kNowhere = SIZE_MAX;
  using Replacements = std::map<size_t, std::vector<Node>>;

  // Nodes that change the first input to what `node` returns, and leave that in its output.
  std::vector<Node> InPlace(const Node& node, Var target) {
    if (!IsPure(function_, node) || node.op->signature.strides) return {};
    Node changed = node;
    changed.inputs[0] = target;
    if (node.op->form == Form::kOnCopy) {
      changed.op = environment_.operators.SourceOf(*node.op);
      return changed.op ? std::vector{changed} : std::vector<Node>();
    }
    Builder builder(environment_, function_, facts_, node.location);
    const Operator* alias = environment_.operators.FindImplemented("aten::alias");
    if (!alias || updates_.Apply(changed, builder) == kNoVar) return {};
    builder.nodes.push_back(
        {.inputs = {target}, .outputs = node.outputs, .op = alias, .location = node.location});
    return std::move(builder.nodes);
  }

  // Whether `var` is what the store overwrites.
  bool IsOld(Var var, const Node& store) const {
    const Value& target = *function_.constant(store.inputs[0]);
    if (store.op)
      return function_.constant(var) && function_.constant(var)->identity() == target.identity();
    const Node* read =
        var < makers_.size() && makers_[var] != kNowhere ? &nodes_[makers_[var]] : nullptr;
    return read && read->kind == Node::kGetAttribute && read->slot == store.slot &&
           function_.constant(read->inputs[0]) &&
           function_.constant(read->inputs[0])->identity() == target.identity();
  }

  // Whether the constant may lead to the state's memory.
  bool MayHold(const Value& constant, const Value& state) const {
    if (constant.is(Value::kTensor))
      return state.is(Value::kTensor) &&
             constant.AsTensor().storage().get() == state.AsTensor().storage().get();
    return !environment_.mutability.IsStable(constant);
  }

  // Whether nothing reads a value that one of the links has overwritten, or writes the last.
  bool IsUnseen(const std::vector<size_t>& links, size_t store) const {
    const Value& state = *function_.constant(nodes_[store].inputs[0]);
    const bool is_buffer = nodes_[store].op != nullptr;
    std::map<Var, size_t> versions;  // Of those that may see the state: how many links had run.
    size_t done = 0;
    const auto version = [&](Var var) -> std::optional<size_t> {
      if (const auto found = versions.find(var); found != versions.end()) return found->second;
      const Value* constant = function_.constant(var);
      return constant && MayHold(*constant, state) ? std::optional<size_t>(0) : std::nullopt;
    };
    for (size_t at = 0; at < (is_buffer ? nodes_.size() : store); ++at) {
      const Node& node = nodes_[at];
      if (at == store) continue;
      const bool is_link = done < links.size() && links[done] == at;
      const bool is_opaque = node.kind == Node::kCall || node.kind == Node::kCallMethod;
      ir::Vars read = node.inputs;
      for (const ir::Block& block : node.blocks) {
        read.append(block.results.begin(), block.results.end());
        bool is_plain = true;
        ir::ForEachNode(block, [&](const Node& inner) {
          read.append(inner.inputs.begin(), inner.inputs.end());
          for (const ir::Block& deeper : inner.blocks)
            read.append(deeper.results.begin(), deeper.results.end());
          is_plain &= inner.kind != Node::kCall && inner.kind != Node::kCallMethod;
        });
        if (!is_plain) return false;
      }
      if (is_opaque) return false;
      for (size_t i = 0; i < read.size(); ++i) {
        const std::optional<size_t> seen = version(read[i]);
        if (!seen) continue;
        const bool is_after_store = at > store && function_.constant(read[i]);
        if ((*seen < done && !is_after_store) || (is_link && i > 0) ||
            (done > 0 && MayWrite(function_, node)))
          return false;
        const bool only_reads =
            node.op && (i >= node.op->signature.parameters.size() ||
                        node.op->signature.parameters[i].access == Parameter::kRead);
        for (const Var output : node.outputs) {
          if (!only_reads) versions[output] = done;
        }
      }
      if (is_link) versions[node.outputs[0]] = ++done;
    }
    const std::optional<size_t> returned = version(function_.body.results[0]);
    return returned.value_or(done) == done || function_.constant(function_.body.results[0]);
  }

  void Rewrite(size_t store) {
    const Node& stored = nodes_[store];
    std::vector<size_t> links;
    Var var = stored.inputs[1];
    for (; !IsOld(var, stored); var = nodes_[links.back()].inputs[0]) {
      constexpr size_t kMostLinks = 16;
      const size_t at = makers_[var];
      if (at == kNowhere || !nodes_[at].op || nodes_[at].inputs.empty() ||
          replacements_.contains(at) || links.size() == kMostLinks)
        return;
      links.push_back(at);
    }
    std::ranges::reverse(links);
    const bool is_buffer = stored.op != nullptr;
    const auto is_written = [&](size_t at) {
      return aliases_.WritesThrough(nodes_[at].outputs[0]) != 0;
    };
    if (links.empty() ||
        (is_buffer && (!facts_.Of(var).row_major || std::ranges::any_of(links, is_written))))
      return;

    // What an attribute holds may have come from the caller, or be held elsewhere too.
    Builder builder(environment_, function_, facts_, stored.location);
    Var target = is_buffer ? var : builder.Call("mrt::unshared", ir::Vars{var});
    Replacements replacements;
    for (const size_t at : links) {
      replacements[at] = target == kNoVar ? std::vector<Node>() : InPlace(nodes_[at], target);
      if (replacements[at].empty()) return;
      target = nodes_[at].outputs[0];
    }
    if (!IsUnseen(links, store)) return;
    std::vector<Node>& first = replacements[links[0]];
    first.insert(first.begin(), builder.nodes.begin(), builder.nodes.end());
    replacements_.merge(replacements);
  }

  const Environment& environment_;
  ir::Function& function_;
  std::vector<Node>& nodes_;
  const Aliases aliases_;
  Inference facts_;
  Identities updates_;
  std::vector<size_t> makers_;
  Replacements replacements_;
};

}  // namespace

// The store stays. A copy of a tensor into itself does nothing.
void UpdateInPlace(const Environment& environment, ir::Function& function) {
  if (!environment.mutability.IsAllStable()) Updater(environment, function).Run();
}

}  // namespace mrt::passes
