#pragma once

#include <optional>
#include <vector>

#include "cc/ir/function.h"

namespace mrt::passes {

// What is known of ranks and dtypes at the point that a function has been built up to.
//
// A scripted network checks the rank of its input before every BatchNorm. Most operators keep the
// rank, so tensors are grouped under the one that they took it from, and the first check that
// passes settles the rank for the whole group. The other checks fold away.
class TensorFacts {
 public:
  explicit TensorFacts(ir::Function& function) : function_(function) {}

  // Learns of a node's outputs, and records it in their Variables.
  void Add(const ir::Node& node);

  // The first tensor that is known to have the same rank.
  ir::Var RankSource(ir::Var var) const;
  std::optional<int64_t> Rank(ir::Var var) const;

  // From here on, the condition is known to have this value.
  void Assume(ir::Var condition, bool value);

  // For the end of a block: forgets what was assumed since the checkpoint.
  size_t Checkpoint() const { return assumed_.size(); }
  void Forget(size_t checkpoint);

 private:
  struct Fact {
    ir::Var rank_source = ir::kNoVar;
    ir::Var is_rank_of = ir::kNoVar;  // For the result of `dim`, and of comparing that with `rank`.
    int8_t rank = -1;
    bool true_if_equal = false;
    bool is_test = false;
  };

  Fact Get(ir::Var var) const { return var < facts_.size() ? facts_[var] : Fact(); }
  Fact& At(ir::Var var);
  bool IsFloat32(ir::Var var) const;
  void AddRankTest(const ir::Node& node);
  void AddTensor(const ir::Node& node);

  ir::Function& function_;
  std::vector<Fact> facts_;
  std::vector<ir::Var> assumed_;
};

}  // namespace mrt::passes
