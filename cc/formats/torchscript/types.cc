#include "cc/formats/torchscript/types.h"

#include <algorithm>

namespace mrt::torchscript {
namespace {

constexpr int kMostTypeParts = 100'000;

void CountParts(const Type& type, int& parts) {
  MRT_REQUIRE(++parts <= kMostTypeParts, kLimitExceeded, "a type has more than ", kMostTypeParts,
              " parts");
  for (const TypeRef& element : type.elements) CountParts(*element, parts);
}

}  // namespace

void CheckSize(const Type& type) {
  int parts = 0;
  CountParts(type, parts);
}

TypeRef Compose(Type::Kind kind, std::vector<TypeRef> elements) {
  TypeRef type = Type::Of(kind, std::move(elements));
  CheckSize(*type);
  return type;
}

const TypeRef& WithoutNone(const TypeRef& type) {
  return type->kind == Type::kOptional ? type->elements[0] : type;
}

TypeRef Unify(const TypeRef& a, const TypeRef& b) {
  if (IsSubtype(*b, *a)) return a;
  if (IsSubtype(*a, *b)) return b;
  if (a->kind == Type::kNone || b->kind == Type::kNone)
    return Compose(Type::kOptional, {a->kind == Type::kNone ? b : a});
  if (a->kind == Type::kOptional || b->kind == Type::kOptional)
    return Compose(Type::kOptional, {Unify(WithoutNone(a), WithoutNone(b))});
  if (a->kind == Type::kTuple && b->kind == Type::kTuple &&
      a->elements.size() == b->elements.size()) {
    std::vector<TypeRef> elements(a->elements.size());
    for (size_t i = 0; i < elements.size(); ++i)
      elements[i] = Unify(a->elements[i], b->elements[i]);
    return Compose(Type::kTuple, std::move(elements));
  }
  const TypeRef number = Type::Of(Type::kNumber);
  return IsSubtype(*a, *number) && IsSubtype(*b, *number) ? number : Type::Of(Type::kAny);
}

TypeRef Unify(std::span<const TypeRef> types, Type::Kind if_none) {
  TypeRef all = types.empty() ? Type::Of(if_none) : types[0];
  for (const TypeRef& type : types) all = Unify(all, type);
  return all;
}

namespace {

// A list's first item stands for all. `parts` keeps shared items from unfolding without end.
TypeRef TypeOf(const Value& value, int& parts) {
  MRT_REQUIRE(++parts <= kMostTypeParts, kLimitExceeded, "a constant's type has more than ",
              kMostTypeParts, " parts");
  static constexpr Type::Kind kKinds[] = {
      Type::kNone,   Type::kBool,   Type::kInt,  Type::kFloat, Type::kComplex, Type::kString,
      Type::kDevice, Type::kTensor, Type::kList, Type::kTuple, Type::kDict};
  if (!value.is_container()) return Type::Of(kKinds[value.kind()]);
  const Container& container = value.AsContainer();
  if (container.type()) return container.type();
  const size_t count = value.is(Value::kTuple)  ? container.items().size()
                       : value.is(Value::kDict) ? 2
                                                : 1;
  std::vector<TypeRef> elements(count);
  for (size_t i = 0; i < count; ++i) {
    elements[i] =
        container.items().empty() ? Type::Of(Type::kAny) : TypeOf(container.items()[i], parts);
  }
  return Type::Of(kKinds[value.kind()], std::move(elements));
}

}  // namespace

TypeRef TypeOf(const Value& value) {
  int parts = 0;
  return TypeOf(value, parts);
}

}  // namespace mrt::torchscript
