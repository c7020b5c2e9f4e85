// The numbers that the reader and the writer agree on.
#pragma once

#include "cc/ir/function.h"
#include "native_generated.h"

namespace mrt::native {

// Kinds are stored by a cast, so the enums in memory must grow as the schema's do: at the end.
static_assert(Type::kVariable == static_cast<int>(wire::TypeKind::MAX));
static_assert(Value::kEnum == static_cast<int>(wire::ValueKind::MAX));
static_assert(ir::Node::kIsInstance == static_cast<int>(wire::NodeKind::MAX));

// The first version in which the operator's name has this meaning. When a meaning changes, the old
// one stays in the table as `name@N`, which makes N the version of the new one.
inline int VersionOf(const Operator& op, OperatorSet& operators) {
  if (!op.implementation && op.signature.variadic) return 1;  // It may stand in for an unknown one.
  const Operator* const newest = operators.Find(op.name(), INT32_MAX);
  for (int version = 1;; ++version) {
    const Operator* found = operators.Find(op.name(), version);
    if (found == &op || found == newest || found->without_write.get() == &op) return version;
  }
}

}  // namespace mrt::native
