// What a program needs of a build, and what the build lacks.
#pragma once

#include <set>
#include <string>

#include "cc/ir/program.h"

namespace mrt {

// For operators and classes that no build has: a sentence on what they are, and what to do.
std::string AdviceOn(std::string_view missing);

struct Missing {
  void AddOperatorsOf(const ir::Function& function);

  // Every operator that the file lists, and every built-in class, whether it is reached or not.
  // A function that cannot be read is an error if `strict` is set, and is otherwise passed over.
  void AddAllOf(ir::Program& program, OperatorSet& known, bool strict = false);

  // Names them all in one error.
  void ThrowIfAny() const;

  std::set<std::string> operators;
  std::set<std::string> classes;
};

}  // namespace mrt
