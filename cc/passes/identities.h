// The formulas of MRT_IDENTITY, applied to graphs. cc/ops/define.h explains them.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "cc/passes/builder.h"

namespace mrt::passes {

// A pattern, or what is to be made of its variables.
struct Formula {
  enum Kind : uint8_t { kCall, kVariable, kLiteral, kAnything };

  Kind kind = kAnything;
  std::string_view name;  // Of an operator, or a word such as `list`.
  std::vector<Formula> operands;
  size_t variable = 0;
  Value literal;
};

struct Identity {
  Formula pattern;
  Formula result;
  Formula condition;
};

// A node that fits the pattern of an identity.
struct Match {
  const Identity* identity;
  ir::Vars variables;
  std::vector<const ir::Node*> nodes;  // The node itself, and those that lead to it.
};

class Identities {
 public:
  // Null for a variable whose node may not be part of a match.
  using Definitions = FunctionRef<const ir::Node*(ir::Var)>;

  // `use` is canonical, definition, epilogue, fusable or update.
  Identities(const OperatorSet& operators, std::string_view use)
      : texts_(operators.table().identities), use_(use) {}

  // Makes the result of the first identity that fits the node, whose condition holds, and that
  // `accept` agrees to. Otherwise the result is kNoVar, and the builder has no nodes.
  ir::Var Apply(const ir::Node& node, Builder& builder, Definitions definitions,
                FunctionRef<bool(const Match&, ir::Var result)> accept);
  // For those that look at one node alone.
  ir::Var Apply(const ir::Node& node, Builder& builder);

 private:
  const std::vector<Identity>& Of(std::string_view base_name);

  std::span<const char* const> texts_;
  std::string_view use_;
  std::map<std::string_view, std::vector<Identity>> read_;
};

}  // namespace mrt::passes
