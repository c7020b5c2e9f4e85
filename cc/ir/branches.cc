#include "cc/ir/branches.h"

#include <unordered_map>

#include <algorithm>
#include "cc/base/limits.h"

namespace mrt::ir {
namespace {

// A mark is an `if` without blocks, whose slot says which it is.
enum Mark : uint8_t { kNoMark, kIfMark, kElseMark, kEndIfMark };

// Leaves room below kMaxNesting for the functions that are inlined into this one.
constexpr int kDeepestBranch = kMaxNesting / 4;

using NodeIterator = std::vector<Node>::iterator;

Mark MarkOf(const Node& node) {
  return node.kind == Node::kIf ? static_cast<Mark>(node.slot) : kNoMark;
}

Node NewIf(Var condition, Location location) {
  return {.kind = Node::kIf, .inputs = {condition}, .blocks = {{}, {}}, .location = location};
}

// Gives an `if` the results and the outputs of its last mark.
void EndIf(Node& node, const Node& mark) {
  const Var* const middle = mark.inputs.begin() + mark.outputs.size();
  node.blocks[0].results = Vars(mark.inputs.begin(), middle);
  node.blocks[1].results = Vars(middle, mark.inputs.end());
  node.outputs = mark.outputs;
}

void Nest(Function& function, Block& block, int depth);

// Writes one branch, and all inside it, as a sequence. Each run of nodes between two marks is a
// piece, `if guard: nodes`, that hands out those of its values which later pieces use.
class Flattener {
 public:
  Flattener(Function& function, std::vector<Node>& out, int depth)
      : function_(function),
        out_(out),
        depth_(depth),
        none_(function.NewConstant({})),
        false_(function.NewConstant(false)),
        guard_(function.NewConstant(true)) {}

  // Returns the mark that ends the branch.
  NodeIterator Run(NodeIterator node) {
    for (;; ++node) {
      const Mark mark = MarkOf(*node);
      if (mark == kNoMark) {
        Add(std::move(*node));
        continue;
      }
      piece_ = kNoPiece;
      Import(node->inputs);
      if (mark == kIfMark) {
        open_.push_back({guard_, Choose(guard_, node->inputs[0], false_, node->location)});
        guard_ = open_.back().taken;
      } else if (mark == kElseMark) {
        guard_ = Choose(open_.back().taken, false_, open_.back().outer, {});
      } else {
        EndIf(out_.emplace_back(NewIf(open_.back().taken, {})), *node);
        guard_ = open_.back().outer;
        open_.pop_back();
        if (open_.empty()) return node;
      }
    }
  }

 private:
  static constexpr size_t kNoPiece = SIZE_MAX;

  struct Guards {
    Var outer;  // Whether the `if` is reached.
    Var taken;  // Whether it is reached, and its condition holds.
  };

  struct Origin {
    size_t piece;
    Var outside = kNoVar;  // The same value, after its piece.
  };

  Var AddOutput(Node& node, Var if_true, Var if_false) {
    node.blocks[0].results.push_back(if_true);
    node.blocks[1].results.push_back(if_false);
    node.outputs.push_back(function_.NewVar());
    return node.outputs.back();
  }

  Var Choose(Var condition, Var if_true, Var if_false, Location location) {
    return AddOutput(out_.emplace_back(NewIf(condition, location)), if_true, if_false);
  }

  void Import(Vars& vars) {
    for (Var& var : vars) {
      const auto found = origins_.find(var);
      if (found == origins_.end() || found->second.piece == piece_) continue;
      Origin& origin = found->second;
      if (origin.outside == kNoVar) origin.outside = AddOutput(out_[origin.piece], var, none_);
      var = origin.outside;
    }
  }

  void Add(Node node) {
    if (piece_ == kNoPiece) {
      piece_ = out_.size();
      out_.push_back(NewIf(guard_, node.location));
    }
    Import(node.inputs);
    for (Block& body : node.blocks) {
      Nest(function_, body, depth_ + 2);
      ForEachBlock(body, [&](Block& block) {
        for (Node& inner : block.nodes) Import(inner.inputs);
        Import(block.results);
      });
    }
    for (const Var output : node.outputs) origins_[output] = {piece_};
    out_[piece_].blocks[0].nodes.push_back(std::move(node));
  }

  Function& function_;
  std::vector<Node>& out_;
  const int depth_;
  const Var none_;
  const Var false_;
  Var guard_;
  size_t piece_ = kNoPiece;  // An index into out_.
  std::vector<Guards> open_;
  std::unordered_map<Var, Origin> origins_;
};

void Nest(Function& function, Block& block, int depth) {
  CheckNesting(depth, "a branch or loop");
  if (std::ranges::all_of(block.nodes, [](const Node& node) {
        return node.kind != Node::kIf && node.blocks.empty();
      }))
    return;
  std::vector<Node> marked = std::exchange(block.nodes, {});
  std::vector<Block*> open = {&block};  // Nothing is added around a block while it is open.
  for (auto node = marked.begin(); node != marked.end(); ++node) {
    const int level = depth + static_cast<int>(open.size());
    std::vector<Node>& out = open.back()->nodes;
    const Mark mark = MarkOf(*node);
    if (mark == kNoMark) {
      for (Block& body : out.emplace_back(std::move(*node)).blocks) Nest(function, body, level);
    } else if (mark == kIfMark && level > kDeepestBranch) {
      node = Flattener(function, out, level).Run(node);
    } else if (mark == kIfMark) {
      open.push_back(out.emplace_back(NewIf(node->inputs[0], node->location)).blocks.data());
    } else if (mark == kElseMark) {
      ++open.back();
    } else {
      open.pop_back();
      EndIf(open.back()->nodes.back(), *node);
    }
  }
}

}  // namespace

Node MarkIf(Var condition, Location location) {
  return {.kind = Node::kIf, .inputs = {condition}, .slot = kIfMark, .location = location};
}

Node MarkElse() { return {.kind = Node::kIf, .slot = kElseMark}; }

Node MarkEndIf(const Vars& then_results, const Vars& else_results, Vars outputs) {
  MRT_CHECK_FILE(then_results.size() == outputs.size() && else_results.size() == outputs.size(),
                 "the two sides of a branch give different numbers of values");
  Node mark{
      .kind = Node::kIf, .inputs = then_results, .outputs = std::move(outputs), .slot = kEndIfMark};
  mark.inputs.append(else_results.begin(), else_results.end());
  return mark;
}

void NestBranches(Function& function) { Nest(function, function.body, 0); }

}  // namespace mrt::ir
