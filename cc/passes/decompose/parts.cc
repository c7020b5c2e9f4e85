#include "cc/passes/decompose/parts.h"

namespace mrt::passes {
namespace {

std::string Qualified(std::string_view name) { return Concat("aten::", name); }

}  // namespace

std::string_view Parts::name() const {
  const std::string_view name = node_.op->name();
  return name.substr(name.find("::") + 2);
}

Part Parts::Of(ir::Var var) const {
  MRT_REQUIRE(var != ir::kNoVar, kUnsupported, "a decomposition cannot be made");
  return {var, builder_.facts().Of(var), builder_.function().variables[var].constant};
}

Part Parts::operator[](std::string_view parameter) const {
  const std::vector<Parameter>& parameters = node_.op->signature.parameters;
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  return Of(found == parameters.end() ? builder_.Place({})
                                      : node_.inputs[found - parameters.begin()]);
}

std::vector<Part> Parts::Items(const Part& list) const {
  std::vector<Part> items;
  if (list.constant) {
    for (const Value& item : list->AsSequence()) items.push_back(Of(builder_.Place(item)));
  } else {
    for (const ir::Var item : lists_.at(list.var)) items.push_back(Of(item));
  }
  return items;
}

Part Parts::operator()(std::string_view name, std::initializer_list<Term> operands) {
  return Of(builder_.Call(Qualified(name), operands));
}

Part Parts::Again(std::string_view name, const Term& input, Change change) {
  ir::Vars operands = {builder_.Place(input)};
  for (size_t i = 1; i < node_.inputs.size(); ++i)
    operands.push_back(
        builder_.Place(change(node_.op->signature.parameters[i].name, Of(node_.inputs[i]))));
  return Of(builder_.Call(Qualified(name), operands));
}

Part Parts::Again(const Term& input) {
  return Again(name(), input,
               [](const std::string&, const Part& operand) -> Term { return operand; });
}

Part Parts::List(const std::vector<Part>& items) {
  ir::Vars vars;
  for (const Part& item : items) vars.push_back(item.var);
  return Of(builder_.List(vars));
}

}  // namespace mrt::passes
