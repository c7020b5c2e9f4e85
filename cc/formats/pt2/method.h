// The code around a graph: from the caller's arguments to its inputs, and from its outputs to the
// state and the result.
#pragma once

#include "cc/formats/pt2/graph.h"
#include "cc/formats/pt2/structure.h"

namespace mrt::pt2 {

struct Result {
  Var var;
  TypeRef type;
};

// Both add to a function that has only `self` so far.
Result LowerMethod(const Surroundings& surroundings, Json program, const Convention& convention,
                   std::vector<std::string>& warnings);

// A list of one tuple of arguments: those that the program was exported with.
Result ListSamples(Builder& builder, const Bytes& record, const Convention& convention);

}  // namespace mrt::pt2
