#pragma once

#include <string_view>
#include <vector>

#include "cc/passes/inference.h"
#include "cc/passes/passes.h"

namespace mrt::passes {

// A variable, or a constant that is about to become one.
class Term {
 public:
  static Term Of(ir::Var var) { return {var, {}}; }
  Term() = default;  // None.
  template <std::convertible_to<Value> T>
  Term(T constant) : constant_(std::move(constant)) {}
  Term(const Dims& ints) : constant_(Value::NewIntList(ints)) {}

 private:
  friend class Builder;
  Term(std::optional<ir::Var> var, Value constant) : var_(var), constant_(std::move(constant)) {}

  std::optional<ir::Var> var_;
  Value constant_;
};

// Makes nodes for a function, with their facts, and folds what it can. The caller puts them in
// place, or drops them. Whatever cannot be made is kNoVar, as is all that is made from it.
class Builder {
 public:
  Builder(const Environment& environment, ir::Function& function, Inference& facts,
          ir::Location location)
      : environment_(environment), function_(function), facts_(facts), location_(location) {}

  ir::Var Place(const Term& term);
  // A name without an overload means the first that fits. Trailing defaults may be left out.
  ir::Var Call(std::string_view name, ir::Vars operands);
  ir::Var Call(std::string_view name, std::initializer_list<Term> operands);
  ir::Var List(const ir::Vars& items);

  ir::Function& function() { return function_; }
  Inference& facts() { return facts_; }

  std::vector<ir::Node> nodes;
  bool holds_weights = false;  // See held_weights.h.

 private:
  bool Fits(ir::Var operand, const Type& wanted, bool exactly) const;
  const Operator* Resolve(std::string_view name, const ir::Vars& operands) const;
  std::optional<std::vector<Value>> Constants(const ir::Vars& vars) const;

  const Environment& environment_;
  ir::Function& function_;
  Inference& facts_;
  ir::Location location_;
};

}  // namespace mrt::passes
