// The static typing that choosing an overload needs. It is no type checker: the interpreter checks
// every value that it uses, so an ill-typed file fails there.
#pragma once

#include <span>

#include "cc/core/value.h"
#include "cc/ir/instance.h"

namespace mrt::torchscript {

using ir::IsSubtype;

// The narrowest type that covers both.
TypeRef Unify(const TypeRef& a, const TypeRef& b);

// Covers them all; `if_none` if there are none.
TypeRef Unify(std::span<const TypeRef> types, Type::Kind if_none);

TypeRef TypeOf(const Value& value);

// T for Optional[T], and any other type as it is.
const TypeRef& WithoutNone(const TypeRef& type);

// Type::Of for a type that a program's code builds up, where sharing could make it huge.
TypeRef Compose(Type::Kind kind, std::vector<TypeRef> elements);

// Throws if the type, written out, would be unreasonably long.
void CheckSize(const Type& type);

}  // namespace mrt::torchscript
