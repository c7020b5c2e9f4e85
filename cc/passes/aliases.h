#pragma once

#include "cc/ir/function.h"
#include "cc/passes/flow_graph.h"
#include "cc/passes/mutability.h"

namespace mrt::passes {

// Whether the operator of `node` changes that input.
bool WritesInput(const ir::Function& function, const ir::Node& node, size_t input);

// Whether the node, or one inside it, may change anything that existed before it.
bool MayWrite(const ir::Function& function, const ir::Node& node);

// Whether it only computes its results: it has no write, effect or random number.
bool IsPure(const ir::Function& function, const ir::Node& node);

// Which values of one function may be written, whatever the order of its nodes. A value that is
// stored in the model's state, or given to a call, counts as written: other code may get it.
class Aliases {
 public:
  Aliases(const ir::Function& function, const Mutability& mutability);

  // The writes that reach `var` through itself or through what was made from it. For a value that
  // its node creates, those are all.
  Writes WritesThrough(ir::Var var) const { return writes_[var]; }

  // Whether what `var` sees may be written, through any alias. True of variables that are newer
  // than the analysis, unless they are constants.
  bool MayChange(ir::Var var, Writes writes = kAllWrites) const {
    return var < outside_ ? (changing_[var] & writes) != 0 : !function_.constant(var);
  }
  // Whether the caller, or a test of identity, may get to see it or a view of it.
  bool Escapes(ir::Var var) const { return escaping_[var] != 0; }
  // Whether what is stored in containers may outlive the call.
  bool StoresEscape() const { return stores_escape_; }

 private:
  void Add(const ir::Node& node);
  void AddOperator(const ir::Node& node);
  void Connect(ir::Var target, ir::Var source);

  const ir::Function& function_;
  const ir::Var outside_;  // Stands for arguments and state, which may all alias each other.
  const ir::Var stored_;   // Stands for everything that is put into an existing container.
  FlowGraph graph_;
  FlowGraph::Marks writes_;
  FlowGraph::Marks changing_;
  FlowGraph::Marks escaping_;
  FlowGraph::Marks receives_stores_;
  std::vector<bool> is_tensor_;
  bool stores_escape_ = false;
};

// Tells `mutability` of all that `function` may change, and returns whether any of it was news.
bool NoteWrites(const ir::Function& function, Mutability& mutability);

}  // namespace mrt::passes
