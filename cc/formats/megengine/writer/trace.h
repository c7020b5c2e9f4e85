// What one call of a model did to its input tensors, with control flow and writes taken out.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "cc/ops/operator.h"

namespace mrt::megengine {

// Tensors are told apart by identity, and serve as examples of their shape and dtype. One that is
// no input and no call's result is a constant: it is row-major, and its elements count too.
struct Trace {
  struct Call {
    // None if the operator has no such parameter.
    const Value& Argument(std::string_view parameter) const {
      static const Value none;
      const std::vector<Parameter>& parameters = op->signature.parameters;
      const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
      return found == parameters.end() ? none : arguments[found - parameters.begin()];
    }

    const Operator* op;  // If it writes to an argument, the result stands for that afterwards.
    std::vector<Value> arguments;
    std::vector<Value> results;
  };

  struct Port {
    std::string name;
    Tensor tensor;
  };

  std::vector<Port> inputs;
  std::vector<Call> calls;
  std::vector<Port> outputs;
  std::map<const HeapObject*, std::string> constant_names;
};

}  // namespace mrt::megengine
