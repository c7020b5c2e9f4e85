// How earlier releases of PyTorch called the operators that have changed since.
//
// Bytecode up to version 5 pushes every argument that its writer's operator had, and records
// neither their number nor the writer. Operators only gain parameters, so just one release's counts
// leave a function's stack in balance, or else several that agree on all of its operators.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "cc/formats/bytecode/code.h"

namespace mrt::bytecode {

struct OldOperator {
  std::string_view current_name() const { return *renamed ? renamed : name; }
  bool Had(size_t parameter) const { return parameter < 32 && (parameters >> parameter & 1) != 0; }

  const char* name;
  const char* renamed;  // Empty if the name has stayed.
  uint32_t releases;    // A bit for each that had it in this form.
  uint32_t parameters;  // A bit for each of today's that it had.
};

// For each operator of a function, its old form, or null for today's.
using Dialect = std::vector<const OldOperator*>;

// The ways in which some release could have meant these operators. The last is today's.
std::vector<Dialect> DialectsOf(std::span<const OperatorUse> uses, OperatorSet& operators);

}  // namespace mrt::bytecode
