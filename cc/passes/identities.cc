#include "cc/passes/identities.h"

#include <algorithm>
#include <cmath>

#include <compare>
#include "cc/core/scalar.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

// The text is the build's own: "ROOT USE PATTERN RESULT CONDITION", with a call as "( NAME a b )".
std::string_view NextWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

Formula ReadFormula(std::string_view& text) {
  const std::string_view word = NextWord(text);
  if (word == "_") return {};
  if (word[0] == '$')
    return {.kind = Formula::kVariable,
            .variable = static_cast<size_t>(*ParseInteger(word.substr(1)))};
  if (word != "(") return {.kind = Formula::kLiteral, .literal = ParseLiteral(word)};
  Formula call = {.kind = Formula::kCall, .name = NextWord(text)};
  while (!text.starts_with(')')) call.operands.push_back(ReadFormula(text));
  NextWord(text);
  return call;
}

// Models write constants such as the root of 2 with more or fewer digits, and traces as tensors.
bool IsNear(const Value& value, const Value& literal) {
  const bool is_single =
      value.is(Value::kTensor) && value.AsTensor().rank() == 0 && !value.AsTensor().attachment();
  if (!literal.is_number() || !(value.is_number() || is_single))
    return value.kind() == literal.kind() && Concat(value) == Concat(literal);
  const ComplexNumber number =
      (is_single ? Item(value.AsTensor()) : Scalar::From(value)).ToComplex();
  const double wanted = Scalar::From(literal).ToFloat();
  const bool is_rounded = wanted != std::trunc(wanted);
  return number.imag == 0 &&
         (number.real == wanted || (is_rounded && std::abs(number.real / wanted - 1) < 1e-6));
}

bool IsNamed(const Operator& op, std::string_view name) {
  const Signature& signature = op.signature;
  if (op.form != Form::kDirect || signature.results.empty()) return false;
  if (name.ends_with(".default")) return op.name() == name.substr(0, name.find('.'));
  return name.find('.') != name.npos
             ? op.name() == name
             : signature.base_name() == name && signature.results[0]->kind == Type::kTensor;
}

class Matcher {
 public:
  Matcher(Inference& facts, Identities::Definitions definitions, Match& match)
      : facts_(facts), definitions_(definitions), match_(match) {}

  using Rest = FunctionRef<bool()>;

  // These call `rest` for each way in which the pattern fits, until it returns true.
  bool Call(const Formula& pattern, const Node& node, Rest rest) {
    if (pattern.name == "list") {
      const bool fits =
          node.kind == Node::kNewList && node.inputs.size() == pattern.operands.size();
      return fits && Through(node, [&] { return Operands(pattern, node.inputs, 0, rest); });
    }
    if (!node.op || !IsNamed(*node.op, pattern.name)) return false;
    const std::vector<Parameter>& parameters = node.op->signature.parameters;
    for (size_t i = node.inputs.size(); i < pattern.operands.size(); ++i) {
      if (pattern.operands[i].kind != Formula::kAnything) return false;
    }
    for (size_t i = 0; i < std::min(parameters.size(), node.inputs.size()); ++i) {
      facts_.NoteType(node.inputs[i], parameters[i].type.get());
      if (i >= pattern.operands.size() && !Is(node.inputs[i], parameters[i].default_value))
        return false;
    }
    const bool commutes = pattern.operands.size() == 2 && node.op->name().ends_with(".Tensor") &&
                          (pattern.name == "aten::add" || pattern.name == "aten::mul");
    return Through(node, [&] {
      return Operands(pattern, node.inputs, 0, rest) ||
             (commutes && Operands(pattern, {node.inputs[1], node.inputs[0]}, 0, rest));
    });
  }

 private:
  bool Through(const Node& node, Rest rest) {
    match_.nodes.push_back(&node);
    if (rest()) return true;
    match_.nodes.pop_back();
    return false;
  }

  bool Is(Var var, const std::optional<Value>& literal) const {
    const Value* constant = facts_.Stable(var);
    return constant && literal && IsNear(*constant, *literal);
  }

  bool AreSame(Var a, Var b) const {
    const Value *x = facts_.Stable(a), *y = facts_.Stable(b);
    if (a == b || !x || !y) return a == b;
    return x->is(Value::kTensor) ? x->identity() == y->identity()
                                 : !x->is(Value::kObject) && Facts::Of(*x) == Facts::Of(*y) &&
                                       Concat(*x) == Concat(*y);
  }

  bool Operands(const Formula& pattern, const ir::Vars& inputs, size_t next, Rest rest) {
    if (next == std::min(pattern.operands.size(), inputs.size())) return rest();
    return Operand(pattern.operands[next], inputs[next],
                   [&] { return Operands(pattern, inputs, next + 1, rest); });
  }

  bool Operand(const Formula& pattern, Var var, Rest rest) {
    if (pattern.kind == Formula::kAnything) return rest();
    if (pattern.kind == Formula::kLiteral) return Is(var, pattern.literal) && rest();
    if (pattern.kind == Formula::kCall) {
      const Node* node = definitions_(var);
      return node && node->outputs[0] == var && Call(pattern, *node, rest);
    }
    if (match_.variables.size() <= pattern.variable)
      match_.variables.resize(pattern.variable + 1, kNoVar);
    if (const Var bound = match_.variables[pattern.variable]; bound != kNoVar)
      return AreSame(bound, var) && rest();
    match_.variables[pattern.variable] = var;
    if (rest()) return true;
    match_.variables[pattern.variable] = kNoVar;
    return false;
  }

  Inference& facts_;
  Identities::Definitions definitions_;
  Match& match_;
};

class Maker {
 public:
  Maker(Builder& builder, const ir::Vars& variables) : builder_(builder), variables_(variables) {}

  Var Make(const Formula& formula) {
    if (formula.kind == Formula::kVariable) return variables_[formula.variable];
    if (formula.kind != Formula::kCall) return builder_.Place(formula.literal);
    if (formula.name == "and") {
      for (const Formula& operand : formula.operands) {
        if (!Holds(operand)) return builder_.Place(false);
      }
      return builder_.Place(true);
    }
    ir::Vars operands;
    for (const Formula& operand : formula.operands) operands.push_back(Make(operand));
    if (formula.name.find("::") != std::string_view::npos)
      return builder_.Call(formula.name, operands);
    return formula.name == "list" ? builder_.List(operands) : Word(formula.name, operands);
  }

  bool Holds(const Formula& condition) {
    const Value* value = Known(Make(condition));
    is_undecided |= !value;
    return value && value->AsBool();
  }

  bool is_undecided = false;

 private:
  const Value* Known(Var var) const {
    return var == kNoVar ? nullptr : builder_.facts().Stable(var);
  }

  // Of two numbers, or of two sizes that may be symbols.
  Var Compare(std::string_view relation, Var a, Var b) {
    if (a == kNoVar || b == kNoVar) return kNoVar;
    const Value *x = Known(a), *y = Known(b);
    std::partial_ordering order = std::partial_ordering::equivalent;
    if (x && y && x->is_number() && y->is_number()) {
      order = Scalar::From(*x).ToFloat() <=> Scalar::From(*y).ToFloat();
    } else if (const Size size = builder_.facts().Of(a).value;
               !IsSymbol(size) || size != builder_.facts().Of(b).value) {
      return kNoVar;
    }
    return builder_.Place(relation == "=="   ? order == 0
                          : relation == "!=" ? order != 0
                          : relation == ">"  ? order > 0
                                             : order >= 0);
  }

  Var Word(std::string_view word, const ir::Vars& operands) {
    if (word.ends_with('=') || word == ">") return Compare(word, operands[0], operands[1]);
    const Value* first = Known(operands[0]);
    if (word == "constant")
      return builder_.Place(operands[0] != kNoVar && builder_.facts().IsFixed(operands[0]));
    if (word == "or") {
      if (!first)
        return Known(operands[1]) && Known(operands[1])->is(Value::kBool) ? operands[1] : kNoVar;
      return first->is_none() || (first->is(Value::kBool) && !first->AsBool()) ? operands[1]
                                                                               : operands[0];
    }
    if (word == "last") {
      const Facts dims = builder_.facts().Of(operands[1]);
      const Size dim = dims.rank == 1 ? dims.sizes[0] : dims.value,
                 rank = builder_.facts().Of(operands[0]).rank;
      if (dim >= 0 && !IsNumber(rank)) return kNoVar;
      return builder_.Place(dim == -1 || (dim >= 0 && dim == rank - 1));
    }
    if (!first || !first->is_container()) return builder_.Call("aten::__getitem__.t", operands);
    const size_t index = Known(operands[1])->AsInt();
    const std::vector<Value>& items = first->AsContainer().items();
    return index < items.size() ? builder_.Place(items[index]) : kNoVar;
  }

  Builder& builder_;
  const ir::Vars& variables_;
};

}  // namespace

const std::vector<Identity>& Identities::Of(std::string_view base_name) {
  const auto [found, is_new] = read_.try_emplace(base_name);
  if (!is_new) return found->second;
  const std::string start = Concat(base_name, " ");
  const auto first =
      std::ranges::partition_point(texts_, [&](std::string_view text) { return text < start; });
  for (std::string_view text : std::span(first, texts_.end())) {
    if (NextWord(text) != base_name) break;
    if (NextWord(text) == use_)
      found->second.push_back({ReadFormula(text), ReadFormula(text), ReadFormula(text)});
  }
  return found->second;
}

Var Identities::Apply(const Node& node, Builder& builder, Definitions definitions,
                      FunctionRef<bool(const Match&, Var)> accept) {
  if (!node.op) return kNoVar;
  for (const Identity& identity : Of(node.op->signature.base_name())) {
    Match match = {&identity};
    Var result = kNoVar;
    const auto finish = [&] {
      Maker maker(builder, match.variables);
      const bool holds = maker.Holds(identity.condition);
      if (maker.is_undecided && match.nodes.size() > 2) builder.function().misses_facts = true;
      builder.nodes.clear();
      result = holds ? maker.Make(identity.result) : kNoVar;
      return result != kNoVar && accept(match, result);
    };
    if (Matcher(builder.facts(), definitions, match).Call(identity.pattern, node, finish))
      return result;
  }
  builder.nodes.clear();
  return kNoVar;
}

Var Identities::Apply(const Node& node, Builder& builder) {
  return Apply(
      node, builder, [](Var) -> const Node* { return nullptr; },
      [](const Match&, Var) { return true; });
}

}  // namespace mrt::passes
