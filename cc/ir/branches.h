// A chain of `elif`s or of early returns is flat to its author, but PyTorch saves each link inside
// the one before. So front ends do not recurse into branches: they put these three marks between
// the nodes of one block, and NestBranches makes the blocks.
#pragma once

#include "cc/ir/function.h"

namespace mrt::ir {

inline constexpr int kMostOpenBranches = 5000;

Node MarkIf(Var condition, Location location);
Node MarkElse();
Node MarkEndIf(const Vars& then_results, const Vars& else_results, Vars outputs);

// Branches that would nest too deeply for code that recurses become a sequence of guarded pieces.
void NestBranches(Function& function);

}  // namespace mrt::ir
