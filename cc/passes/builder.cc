#include "cc/passes/builder.h"

#include <algorithm>

#include "cc/ir/instance.h"

namespace mrt::passes {

using ir::kNoVar;
using ir::Var;

Var Builder::Place(const Term& term) {
  return term.var_ ? *term.var_ : function_.NewConstant(term.constant_);
}

bool Builder::Fits(Var operand, const Type& wanted, bool exactly) const {
  const auto plain = [](const Type& type) {
    return type.kind == Type::kOptional ? type.elements[0]->kind : type.kind;
  };
  const Type::Kind kind = plain(wanted);
  if (const Value* constant = function_.constant(operand)) {
    // Traces pass flags as integers.
    const bool converts =
        constant->is(Value::kInt) && (kind == Type::kFloat || kind == Type::kBool);
    return ir::IsInstance(*constant, wanted) || (!exactly && converts);
  }
  const Type* type = facts_.TypeOf(operand);
  if (!type || kind == Type::kAny || kind == Type::kVariable) return !exactly || type;
  const Type::Kind given = plain(*type);
  if (type->kind == Type::kOptional && wanted.kind != Type::kOptional) return false;
  return given == kind ||
         (kind == Type::kNumber && given >= Type::kBool && given <= Type::kComplex);
}

const Operator* Builder::Resolve(std::string_view name, const ir::Vars& operands) const {
  OperatorSet& operators = environment_.operators;
  const std::vector<const Operator*> overloads =
      name.find('.') == name.npos ? operators.Overloads(name) : std::vector{operators.Find(name)};
  for (const bool exactly : {true, false}) {
    for (const Operator* op : overloads) {
      if (!op || !op->implementation || op->signature.results.empty()) continue;
      const std::vector<Parameter>& parameters = op->signature.parameters;
      bool fits = operands.size() <= parameters.size();
      for (size_t i = 0; fits && i < parameters.size(); ++i) {
        fits = i < operands.size()
                   ? !parameters[i].is_out() && Fits(operands[i], *parameters[i].type, exactly)
                   : parameters[i].default_value.has_value();
      }
      if (fits) return op;
    }
  }
  return nullptr;
}

std::optional<std::vector<Value>> Builder::Constants(const ir::Vars& vars) const {
  if (!std::ranges::all_of(vars, [&](Var var) { return facts_.Stable(var); })) return std::nullopt;
  std::vector<Value> values;
  for (const Var var : vars) values.push_back(*function_.constant(var));
  return values;
}

Var Builder::Call(std::string_view name, ir::Vars operands) {
  const Operator* op =
      std::ranges::count(operands, kNoVar) == 0 ? Resolve(name, operands) : nullptr;
  if (!op) return kNoVar;
  ir::Node node = function_.MakeCall(*op, std::move(operands), location_);
  const Var result = node.outputs[0];
  facts_.Add(node);
  if (std::optional<Value> proven = facts_.Proven(result)) return Place(*std::move(proven));
  const bool is_held = holds_weights && facts_.SmallSource(node) != kNoVar;
  std::optional<std::vector<Value>> values =
      IsPure(function_, node) && !is_held ? Constants(node.inputs) : std::nullopt;
  if (values) values = environment_.evaluator.TryFold(*op, *values);
  if (values) return Place(values->at(0));
  nodes.push_back(std::move(node));
  return result;
}

Var Builder::Call(std::string_view name, std::initializer_list<Term> operands) {
  ir::Vars vars;
  for (const Term& operand : operands) vars.push_back(Place(operand));
  return Call(name, std::move(vars));
}

Var Builder::List(const ir::Vars& items) {
  if (std::ranges::count(items, kNoVar) > 0) return kNoVar;
  if (std::optional<std::vector<Value>> values = Constants(items))
    return Place(Value::NewList(*std::move(values)));
  facts_.Add(nodes.emplace_back(ir::Node{.kind = ir::Node::kNewList,
                                         .inputs = items,
                                         .outputs = {function_.NewVar()},
                                         .location = location_}));
  return nodes.back().outputs[0];
}

}  // namespace mrt::passes
