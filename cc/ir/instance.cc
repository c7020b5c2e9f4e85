#include "cc/ir/instance.h"

#include <algorithm>

namespace mrt::ir {
namespace {

// A file may give a NamedTuple by its name alone, and a union's choices in any order.
bool IsSameType(const Type& a, const Type& b) {
  if (!a.name.empty() || !b.name.empty()) return a.name == b.name;
  if (a.kind != b.kind || a.elements.size() != b.elements.size()) return false;
  const auto same = [](const TypeRef& x, const TypeRef& y) { return IsSameType(*x, *y); };
  if (a.kind != Type::kUnion) return std::ranges::equal(a.elements, b.elements, same);
  return std::ranges::all_of(a.elements, [&](const TypeRef& choice) {
    return std::ranges::any_of(b.elements,
                               [&](const TypeRef& other) { return same(choice, other); });
  });
}

// A NamedTuple serves for a plain tuple, and for another with the same fields; a plain one does
// not.
bool HasFieldsOf(const Type& type, const Type* actual) {
  return type.name.empty() ||
         (actual && (actual->name == type.name || actual->fields == type.fields));
}

bool HoldsInstances(const Container& container, const Type& type) {
  const TypeRef& declared = container.type();
  if (declared && declared->kind == type.kind) {
    return std::equal(type.elements.begin(), type.elements.end(), declared->elements.begin(),
                      [](const TypeRef& asked, const TypeRef& held) {
                        return asked->kind == Type::kAny || IsSameType(*asked, *held);
                      });
  }
  for (size_t i = 0; i < std::min(type.elements.size(), container.items().size()); ++i) {
    if (!IsInstance(container.items()[i], *type.elements[i])) return false;
  }
  return true;
}

// As in PyTorch, a NamedTuple is judged by its declared fields, and any other tuple by its items.
bool IsTupleInstance(const Value& tuple, const Type& type) {
  const Type* declared = tuple.AsContainer().type().get();
  if (tuple.AsTuple().size() != type.elements.size()) return false;
  if (declared && declared->kind == Type::kTuple && !declared->name.empty())
    return IsSubtype(*declared, type);
  return HasFieldsOf(type, declared) &&
         std::ranges::equal(
             tuple.AsTuple(), type.elements,
             [](const Value& item, const TypeRef& element) { return IsInstance(item, *element); });
}

}  // namespace

bool IsSubtype(const Type& type, const Type& of) {
  if (of.kind == Type::kAny || IsSameType(type, of)) return true;
  if (type.kind == Type::kUnion || type.kind == Type::kOptional) {
    return (type.kind == Type::kUnion || IsSubtype(*Type::Of(Type::kNone), of)) &&
           std::all_of(type.elements.begin(), type.elements.end(),
                       [&](const TypeRef& choice) { return IsSubtype(*choice, of); });
  }
  switch (of.kind) {
    case Type::kNumber:
      return type.kind >= Type::kInt && type.kind <= Type::kComplex;
    case Type::kOptional:
      return type.kind == Type::kNone || IsSubtype(type, *of.elements[0]);
    case Type::kUnion:
      return std::any_of(of.elements.begin(), of.elements.end(),
                         [&](const TypeRef& choice) { return IsSubtype(type, *choice); });
    case Type::kTuple:
      return type.kind == Type::kTuple && HasFieldsOf(of, &type) &&
             std::equal(type.elements.begin(), type.elements.end(), of.elements.begin(),
                        of.elements.end(),
                        [](const TypeRef& a, const TypeRef& b) { return IsSubtype(*a, *b); });
    default:
      return false;
  }
}

bool IsInstance(const Value& value, const Type& type) {
  switch (type.kind) {
    case Type::kAny:
    case Type::kVariable:
      return true;
    case Type::kNone:
      return value.is_none();
    case Type::kBool:
      return value.is(Value::kBool);
    case Type::kInt:
      return value.is(Value::kInt);
    case Type::kFloat:
      return value.is(Value::kFloat);
    case Type::kComplex:
      return value.is(Value::kComplex);
    case Type::kNumber:
      return value.is_number();
    case Type::kString:
      return value.is(Value::kString);
    case Type::kDevice:
      return value.is(Value::kDevice);
    case Type::kTensor:
      return value.is(Value::kTensor);
    case Type::kList:
      return value.is(Value::kList) && HoldsInstances(value.AsList(), type);
    case Type::kDict:
      return value.is(Value::kDict) && HoldsInstances(value.AsDict(), type);
    case Type::kTuple:
      return value.is(Value::kTuple) && IsTupleInstance(value, type);
    case Type::kOptional:
      return value.is_none() || IsInstance(value, *type.elements[0]);
    case Type::kFuture:  // Forked work runs at once, and its future is its result.
    case Type::kUnion:
      return std::any_of(type.elements.begin(), type.elements.end(),
                         [&](const TypeRef& choice) { return IsInstance(value, *choice); });
    case Type::kNamed:
      if (type.name == "tuple") return value.is(Value::kTuple);
      return value.is_container() && value.AsContainer().type() &&
             value.AsContainer().type()->name == type.name;
  }
  return false;
}

}  // namespace mrt::ir
