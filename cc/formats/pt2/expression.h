// The Python expressions that describe a program's arguments. Guards are written infix, as in
// `L['x'].size()[0] % 2 == 0`, and sizes as SymPy's constructors: `Mul(Integer(2), Symbol('s0'))`.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cc/formats/pt2/builder.h"

namespace mrt::pt2 {

// A value that the caller gave, or one of its sizes, with what errors call it.
struct Named {
  Var var = ir::kNoVar;
  std::string name;
};

// What an expression's names stand for. Both throw, as unsupported, for what they do not know.
struct Vocabulary {
  FunctionRef<Var(std::string_view name)> symbol;
  // The keys, indices and attributes that follow `L`, and the dimension if a size is meant.
  FunctionRef<Named(std::span<const Value> path, std::optional<int64_t> dim)> argument;
};

// Emits the expression. Its name is its text, with the arguments as errors call them.
Named Evaluate(Builder& builder, std::string_view expression, const Vocabulary& vocabulary);

}  // namespace mrt::pt2
