#include "cc/runtime/arguments.h"

#include "cc/core/scalar.h"
#include "cc/ir/instance.h"

namespace mrt {
namespace {

// Lists and dicts repeat their element types; a tuple has one for each item.
std::optional<std::vector<Value>> ConvertItems(const std::vector<Value>& items, const Type& type) {
  if (type.kind == Type::kTuple && items.size() != type.elements.size()) return std::nullopt;
  std::vector<Value> converted;
  for (const Value& item : items) {
    std::optional<Value> next =
        Coerce(item, type.elements[converted.size() % type.elements.size()]);
    if (!next) return std::nullopt;
    converted.push_back(*std::move(next));
  }
  return converted;
}

std::optional<Value> ConvertContainer(const Value& value, const TypeRef& type) {
  const bool fits = type->kind == Type::kDict ? value.is(Value::kDict)
                                              : value.is(Value::kList) || value.is(Value::kTuple);
  std::optional<std::vector<Value>> items =
      fits ? ConvertItems(value.AsContainer().items(), *type) : std::nullopt;
  if (!items) return std::nullopt;
  if (type->kind == Type::kList) return Value::NewList(*std::move(items), type);
  if (type->kind == Type::kTuple) return Value::NewTuple(*std::move(items), type);
  Ref<Dict> dict = Make<Dict>(type);
  for (size_t i = 0; i < items->size(); i += 2) dict->Set((*items)[i], (*items)[i + 1]);
  return Value(std::move(dict));
}

std::optional<Value> ConvertToChoice(const Value& value, const Type& type) {
  for (const bool exact : {true, false}) {
    for (const TypeRef& choice : type.elements) {
      if (ir::IsInstance(value, *choice) != exact) continue;
      if (std::optional<Value> converted = Coerce(value, choice)) return converted;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Value> Coerce(const Value& value, const TypeRef& type) {
  switch (type->kind) {
    case Type::kList:
    case Type::kTuple:
    case Type::kDict:
      return ConvertContainer(value, type);
    case Type::kOptional:
      return value.is_none() ? value : Coerce(value, type->elements[0]);
    case Type::kUnion:
      return ConvertToChoice(value, *type);
    case Type::kNamed:
      // Bytecode does not say whether the name is of a NamedTuple, a class or an enum.
      if (value.is(Value::kList)) return Value::NewTuple(value.AsList().items(), type);
      return value.is_container() ? value : Value::NewEnum(type, value);
    default:
      break;
  }
  if (ir::IsInstance(value, *type)) return value;
  const bool is_real = value.is(Value::kInt) || value.is(Value::kFloat);
  if (type->kind == Type::kFloat && is_real) return Value(Scalar::From(value).ToFloat());
  if (type->kind == Type::kComplex && is_real) return Value(Scalar::From(value).ToComplex());
  if (type->kind == Type::kDevice && value.is(Value::kString))
    return Value::NewDevice(value.AsString());
  return std::nullopt;
}

std::string SignatureText(const ir::Function& method) {
  std::vector<std::string> parameters;
  for (size_t i = 1; i < method.parameters.size(); ++i) {
    const Parameter& parameter = method.parameters[i];
    parameters.push_back(Concat(parameter.name, ": ", parameter.type));
    if (parameter.default_value) parameters.back() += Concat(" = ", *parameter.default_value);
  }
  return Concat(method.name.substr(method.name.rfind('.') + 1), "(", Join(parameters), ") -> ",
                method.result_type);
}

void BindArguments(const ir::Function& method, std::span<const Value> given,
                   std::vector<Value>& bound) {
  const std::span<const Parameter> parameters = std::span(method.parameters).subspan(1);
  const auto count = [&] {
    return Concat(given.size(), given.size() == 1 ? " argument" : " arguments");
  };
  MRT_CHECK(given.size() <= parameters.size(), "too many arguments: ", SignatureText(method),
            " was given ", count());
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    MRT_CHECK(i < given.size() || parameter.default_value, "the argument ", parameter.name,
              " is missing: ", SignatureText(method), " was given ", count());
    const Value& value = i < given.size() ? given[i] : *parameter.default_value;
    std::optional<Value> converted = Coerce(value, parameter.type);
    MRT_CHECK(converted, "the argument ", parameter.name, " of ", SignatureText(method),
              " must be of type ", parameter.type, ", but is ", value);
    bound.push_back(*std::move(converted));
  }
}

}  // namespace mrt
