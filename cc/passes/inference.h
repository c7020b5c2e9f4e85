#pragma once

#include <map>
#include <vector>

#include <set>
#include "cc/passes/aliases.h"

namespace mrt::passes {

// A weight with fewer elements is as well off in float32.
inline constexpr int64_t kLeastSmallWeight = 4096;
inline bool IsSmallWeight(const Tensor& tensor) {
  return tensor.element_size() <= 2 && tensor.dtype() != DType::kBool && tensor.rank() >= 2 &&
         tensor.numel() >= kLeastSmallWeight;
}

// Works out the facts of a function's variables, from its first node on, by the operators' rules.
//
// A scripted network checks the rank of its input before every BatchNorm. Most operators keep the
// rank, and so its symbol. The first check that passes settles that symbol, and the others fold.
class Inference {
 public:
  Inference(ir::Function& function, const Mutability& mutability)
      : function_(function), mutability_(mutability) {}

  // Gives the outputs their facts, or adds to those that they have. `may_change` says, for each,
  // which writes may reach it.
  void Add(const ir::Node& node, FunctionRef<Writes(size_t output)> may_change);
  // For a node whose results are not written.
  void Add(const ir::Node& node) {
    Add(node, [](size_t) { return Writes{0}; });
  }
  // Adds to the facts of `var`, and gives symbols to a tensor's unknown sizes.
  void Learn(ir::Var var, Facts facts, const Type* type);

  // With all that has been assumed so far.
  Facts Of(ir::Var var) const;
  // Null unless it is a constant that never changes.
  const Value* Stable(ir::Var var) const;
  // Whether it is that, or a weight that is yet to be widened from such constants.
  bool IsFixed(ir::Var var) const { return Stable(var) || widened_.contains(var); }
  // The input that is such a weight, if the node's result has its sizes and a wider dtype.
  ir::Var SmallSource(const ir::Node& node) const;
  // Whether the node's result has one element for each of that input's.
  bool KeepsElements(const ir::Node& node, ir::Var input) const;
  // The int, bool or list of ints that the facts prove it to be.
  std::optional<Value> Proven(ir::Var var) const;
  // As far as signatures tell. Null if they do not.
  const Type* TypeOf(ir::Var var) const { return var < types_.size() ? types_[var] : nullptr; }
  void NoteType(ir::Var var, const Type* type);
  // The first tensor whose rank is that symbol, or kNoVar.
  ir::Var RankSource(Size rank) const;

  // From here on, the condition is known to have this value.
  void Assume(ir::Var condition, bool value);
  // For the end of a block: forgets what was assumed since the checkpoint.
  size_t Checkpoint() const { return assumed_.size(); }
  void Forget(size_t checkpoint);

 private:
  struct Test {
    Size symbol;
    int64_t number;
    bool true_if_equal;
  };

  Facts OfResult(const ir::Node& node, size_t output) const;
  Facts ByRule(const ir::Node& node) const;
  void AddTest(const ir::Node& node);
  Size Resolved(Size size) const;

  ir::Function& function_;
  const Mutability& mutability_;
  const TypeRef list_type_ = Type::Parse("List[Any]");
  std::vector<const Type*> types_;
  std::set<ir::Var> widened_;
  std::map<ir::Var, Test> tests_;
  std::map<Size, int64_t> numbers_;  // Of the symbols that are assumed.
  std::vector<Size> assumed_;
  std::map<Size, ir::Var> rank_sources_;
};

}  // namespace mrt::passes
