// Writes a compiled model as a .mrt file.
#pragma once

#include "cc/formats/native/container.h"
#include "cc/formats/native/reach.h"
#include "cc/ir/program.h"

namespace mrt::native {

// A call of an operator that packs weights, which are its first argument.
struct Packing {
  const Operator* op;
  std::vector<Value> arguments;
};

struct Place {
  auto operator<=>(const Place&) const = default;

  std::vector<std::string> lines;
  ir::Modules modules;
};

// Values that are frozen are stored as constants, and all others as the sessions' first state.
struct CompiledModel {
  const ir::FileFacts& facts;
  const Value& root;
  const std::vector<std::string>& method_names;
  OperatorSet& operators;
  RoutineFinder find;
  SlotTest is_assignable;

  // What to keep of a node's location; nothing, to strip it.
  FunctionRef<Place(ir::Location)> describe;

  // How an object was packed. If that is told, and the plain weight has to be stored anyway, the
  // file leaves the packing to the reader.
  FunctionRef<std::optional<Packing>(const Object&)> origin;
};

// Returns the number of operator calls in the program. Progress is in bytes written.
int64_t Write(const CompiledModel& model, ByteSink sink, Progress progress);

}  // namespace mrt::native
