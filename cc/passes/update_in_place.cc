#include <algorithm>
#include <map>

#include "cc/passes/identities.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

// What a node, and those inside it, look at.
struct Reads {
  ir::Vars vars;  // Its own inputs are first.
  bool has_call = false;
  bool has_attribute = false;
};

Reads ReadsOf(const Node& node) {
  Reads reads;
  const auto add = [&](const Node& each) {
    reads.vars.append(each.inputs.begin(), each.inputs.end());
    for (const ir::Block& block : each.blocks)
      reads.vars.append(block.results.begin(), block.results.end());
    reads.has_call |= each.kind == Node::kCall || each.kind == Node::kCallMethod;
    reads.has_attribute |= each.kind == Node::kGetAttribute;
  };
  add(node);
  for (const ir::Block& block : node.blocks) ir::ForEachNode(block, add);
  return reads;
}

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

  // Whether nothing reads a value that one of the links has overwritten, or writes the last. Other
  // ways to an attribute's tensor than `old` are for mrt::unshared to find.
  bool IsUnseen(Var old, const std::vector<size_t>& links, size_t store) const {
    const bool is_buffer = nodes_[store].op != nullptr;
    size_t done = 0;
    std::map<Var, size_t> versions;  // Of those that may see the state: how many links had run.
    if (!is_buffer) versions[old] = 0;
    const auto version = [&](Var var, size_t at) -> std::optional<size_t> {
      if (const auto found = versions.find(var); found != versions.end()) return found->second;
      const Value* constant = is_buffer ? function_.constant(var) : nullptr;
      if (!constant || !MayHold(*constant, function_.constant(old)->AsTensor()))
        return std::nullopt;
      return at > store ? done : 0;
    };
    for (size_t at = 0; at < nodes_.size(); ++at) {
      const Node& node = nodes_[at];
      if (at == store) continue;
      const bool is_link = done < links.size() && links[done] == at;
      const Reads reads = ReadsOf(node);
      if (reads.has_call || (reads.has_attribute && !is_buffer && done > 0 && at < store))
        return false;
      for (size_t i = 0; i < reads.vars.size(); ++i) {
        const std::optional<size_t> seen = version(reads.vars[i], at);
        if (!seen) continue;
        if (*seen < done || (is_link && i > 0) || (done > 0 && MayWrite(function_, node)))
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
    return version(function_.body.results[0], nodes_.size()).value_or(done) == done;
  }

  // Whether the constant may lead to the buffer's memory.
  bool MayHold(const Value& constant, const Tensor& buffer) const {
    return constant.is(Value::kTensor)
               ? constant.AsTensor().storage().get() == buffer.storage().get()
               : !environment_.mutability.IsStable(constant);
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
        (is_buffer && (!function_.constant(var)->is(Value::kTensor) || !facts_.Of(var).row_major ||
                       std::ranges::any_of(links, is_written))))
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
    if (!IsUnseen(var, links, store)) return;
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
