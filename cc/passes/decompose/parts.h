// What decompositions are written with.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "cc/passes/builder.h"

namespace mrt::passes {

// A variable, with what is known of it.
struct Part {
  operator Term() const { return Term::Of(var); }
  bool is_none() const { return constant && constant->is_none(); }
  const Value* operator->() const { return &constant.value(); }
  int64_t rank() const { return facts.rank; }
  const Dims& sizes() const { return facts.sizes; }
  int64_t size(int64_t dim) const { return facts.size(dim); }

  ir::Var var = ir::kNoVar;
  Facts facts;
  std::optional<Value> constant;
};

// One call, and the simpler ones that are made for it. Names of operators are without "aten::".
class Parts {
 public:
  using Lists = std::map<ir::Var, ir::Vars>;

  Parts(Builder& builder, const ir::Node& node, Lists& lists)
      : builder_(builder), node_(node), lists_(lists) {}

  std::string_view name() const;
  Part input() const { return Of(node_.inputs[0]); }
  Part output() const { return Of(node_.outputs[0]); }
  // None if the operator has no such parameter.
  Part operator[](std::string_view parameter) const;
  std::vector<Part> Items(const Part& list) const;

  // These throw if the call cannot be made.
  Part operator()(std::string_view name, std::initializer_list<Term> operands);
  // The node's operator, or another with its parameters, on `input`. `change` may replace the rest.
  using Change = FunctionRef<Term(const std::string& parameter, const Part& operand)>;
  Part Again(std::string_view name, const Term& input, Change change);
  Part Again(const Term& input);
  Part List(const std::vector<Part>& items);
  Part Reshape(const Part& x, const Dims& shape) {
    return x.sizes() == shape ? x : (*this)("reshape", {x, shape});
  }

 private:
  Part Of(ir::Var var) const;

  Builder& builder_;
  const ir::Node& node_;
  Lists& lists_;
};

// A call's results. Each has the right elements in row-major order, but perhaps not the right
// shape. There are none if the rule does not cover the call.
using Results = std::vector<Part>;

struct Decomposition {
  std::string_view names;  // With a space after each.
  Results (*apply)(Parts&);
};

std::span<const Decomposition> AttentionDecompositions();
std::span<const Decomposition> EinsumDecompositions();
std::span<const Decomposition> NormDecompositions();
std::span<const Decomposition> RecurrentDecompositions();
std::span<const Decomposition> ShapeDecompositions();
std::span<const Decomposition> SpatialDecompositions();

}  // namespace mrt::passes
