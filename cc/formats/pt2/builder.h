// Writes the IR of one function.
#pragma once

#include "cc/base/limits.h"
#include "cc/ir/function.h"

namespace mrt::pt2 {

using ir::Var;
using ir::Vars;

class Builder {
 public:
  // Makes the nodes of a block from its parameters, and returns its results.
  using BlockMaker = FunctionRef<Vars(const Vars&)>;

  Builder(OperatorSet& operators, const Limits& limits, ir::Function& function)
      : operators_(operators), limits_(limits), function_(function), block_(&function.body) {}

  OperatorSet& operators() const { return operators_; }

  Var AddParameter(Parameter parameter);
  Var Constant(Value value) { return function_.NewConstant(std::move(value)); }
  const Value* ConstantOf(Var var) const { return function_.constant(var); }

  // What is known or claimed of a value. Containers are kAny.
  Type::Kind KindOf(Var var) const;
  bool IsNumber(Var var) const;
  void Claim(Var var, Type::Kind kind);

  // Trailing defaults may be left out. The second form gives the first result, if there is one.
  Vars Call(const Operator& op, const Vars& inputs);
  Var Call(std::string_view name, const Vars& inputs);

  // For nodes that are not operators. The next one invalidates the reference.
  ir::Node& Add(ir::Node::Kind kind, const Vars& inputs, size_t output_count = 1);
  Var Make(ir::Node::Kind kind, const Vars& inputs, TypeRef type = nullptr);

  Vars If(Var condition, BlockMaker when_true, BlockMaker when_false);
  Var Choose(Var condition, Var when_true, Var when_false);

  // `turn` maps (index, carried...) to (whether to go on, carried...).
  Vars Loop(Var limit, const Vars& carried, BlockMaker turn);

  // Adds all of the nodes that `make` does, or none if it throws.
  void Atomically(FunctionRef<void()> make);

  ir::Location location;

 private:
  ir::Node& Append(ir::Node node);
  ir::Block MakeBlock(size_t parameter_count, BlockMaker make);

  OperatorSet& operators_;
  const Limits& limits_;
  ir::Function& function_;
  ir::Block* block_;
  std::vector<Type::Kind> kinds_;
  int64_t node_count_ = 0;
};

void AppendAll(Vars& vars, const Vars& more);

}  // namespace mrt::pt2
