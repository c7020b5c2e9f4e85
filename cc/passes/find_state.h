#pragma once

#include <optional>
#include <span>

#include "cc/passes/passes.h"

namespace mrt::passes {

struct FrozenMethod {
  const ir::Function* as_written = nullptr;
  ir::Function frozen;
  std::optional<Error> failure;  // Why it can never run.
};

// Freezes each method for `root`, and adds all that they may change to `mutability`, which is the
// environment's.
void FindState(const Environment& environment, const Value& root,
               std::span<FrozenMethod* const> methods, Mutability& mutability);

}  // namespace mrt::passes
