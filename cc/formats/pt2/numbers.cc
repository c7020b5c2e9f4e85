#include "cc/formats/pt2/numbers.h"

#include <algorithm>

namespace mrt::pt2 {
namespace {

// The name of TorchScript's operator for the function, without its namespace and its overload.
std::string OperatorFor(std::string_view function) {
  static constexpr char kRenamed[][2][13] = {
      {"and_", "__and__"},      {"float", "Float"},      {"int", "Int"},
      {"lshift", "__lshift__"}, {"mod", "remainder"},    {"not", "__not__"},
      {"or_", "__or__"},        {"powbynatural", "pow"}, {"pythonmod", "remainder"},
      {"rshift", "__rshift__"}, {"truediv", "div"},      {"trunc", "Int"}};
  std::string name(function.substr(function.rfind('.') + 1));
  if (const size_t symbolic = name.find("sym_"); symbolic <= 1) name.erase(0, symbolic + 4);
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  for (const auto& [from, to] : kRenamed) {
    if (name == from) return to;
  }
  return name;
}

bool Takes(const Builder& builder, const Signature& signature, const Vars& operands) {
  if (signature.parameters.size() != operands.size() || signature.results.size() != 1) return false;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Type::Kind kind = signature.parameters[i].type->kind;
    if (kind != Type::kNumber && (kind != builder.KindOf(operands[i]) || kind == Type::kTensor))
      return false;
  }
  return true;
}

}  // namespace

Var Compute(Builder& builder, std::string_view function, const Vars& operands) {
  const std::string name = OperatorFor(function);
  if (operands.size() == 1 && (name == "pos" || name == "integer")) return operands[0];
  if (operands.size() == 3 && name == "ite")
    return builder.Choose(operands[0], operands[1], operands[2]);
  if (operands.size() > 2) {
    Var result = operands[0];
    for (size_t i = 1; i < operands.size(); ++i)
      result = Compute(builder, function, {result, operands[i]});
    return result;
  }
  // The interpreter has instructions for the overloads on integers, so those come first.
  const char* space = name == "max" || name == "min" || name == "abs" ? "prim::" : "aten::";
  for (const char* overload : {".int_to_int", ".int", ".bool", "", ".Scalar", ".Scalar_Scalar"}) {
    const Operator* op = builder.operators().Find(Concat(space, name, overload));
    if (!op || operands.empty() || !Takes(builder, op->signature, operands)) continue;
    const Var result = builder.Call(*op, operands)[0];
    return name == "round" ? Compute(builder, "int", {result}) : result;
  }
  Fail(ErrorCode::kUnsupported, "the program computes a number with ", function,
       ", which mrt does not know");
}

}  // namespace mrt::pt2
