// Source names no overload, so each call is matched against all of an operator's signatures.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cc/ops/operator.h"

namespace mrt::torchscript {

struct ArgumentType {
  TypeRef type;
  std::string_view keyword;
};

// For each parameter, the index of its argument, or kDefault; then those that `...` takes.
using Placement = SmallVector<int, 16>;
inline constexpr int kDefault = -1;

// Nothing if the arguments do not fit by number or by name.
std::optional<Placement> Place(std::span<const Parameter> parameters,
                               std::span<const ArgumentType> arguments, bool variadic);

struct Resolution {
  const Operator* op;
  Placement placement;
  std::vector<TypeRef> results;
};

// The first overload that fits as it is, or else the first that fits with implicit conversions.
std::optional<Resolution> Resolve(std::span<const Operator* const> overloads,
                                  std::span<const ArgumentType> arguments);

// The overloads before `chosen` that would fit if optional arguments were known to be None, or not
// to be. PyTorch's exporter picks those where inlining has told it so.
std::vector<const Operator*> NarrowerOverloads(std::span<const Operator* const> overloads,
                                               const Operator* chosen,
                                               std::span<const ArgumentType> arguments);

// The operator that implicitly turns `from` into `to`, or null if none is needed or none exists.
const char* Conversion(const Type& from, const TypeRef& to);

// Old releases took one dimension where today's take a list, such as in norm and logsumexp.
bool StandsForList(const Type& from, const TypeRef& to);

}  // namespace mrt::torchscript
