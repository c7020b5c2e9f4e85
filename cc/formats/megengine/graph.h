// A MegEngine graph in memory: what the reader yields and the writer takes, whatever the framing.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cc/core/tensor.h"
#include "cc/formats/megengine/element_type.h"
#include "cc/formats/megengine/operator_types.h"

namespace mrt::megengine {

// MegEngine has no tensor of more dimensions, and none of zero.
inline constexpr int64_t kMostAxes = 7;
inline constexpr int32_t kNoAxis = 7;

// An index into Graph::variable_names.
using VariableId = uint32_t;
using VariableIds = std::vector<VariableId>;

struct StoredTensor {
  std::string name;
  Dims shape;
  ElementType type;
  Tensor value;  // Row-major. An input need not have one.
};

struct Step {
  // The reader has checked that a step has the parameters of its kind.
  template <typename T>
  const T& get() const {
    return *static_cast<const T*>(parameters.value);
  }

  Kind kind;
  std::string name;
  wire::ParametersUnion parameters;
  VariableIds inputs;
  VariableIds outputs;
  std::optional<ElementType> output_type;
  StoredTensor tensor;  // Of an input, a constant or a weight.
};

struct Alias {
  std::string name;
  VariableId variable;
};

struct Graph {
  VariableId NewVariable(std::string name = "");

  std::vector<const Step*> Inputs() const;

  // What a call returns: the aliases if there are any, and otherwise the outputs.
  std::vector<Alias> Results() const;

  // Empty for a step that is no weight, or has no name.
  std::string WeightName(const Step& step) const;

  std::string Describe(const Step& step) const;  // For an error.

  std::vector<Step> steps;  // Each after those that make its inputs.
  std::vector<std::string> variable_names;
  VariableIds outputs;
  std::vector<Alias> aliases;

  std::string user_info;
  uint64_t optimize_options = 0;

  // If there is one, the graph has only its inputs.
  std::set<std::string> unknown_operators;

  void RequireKnownOperators() const;
};

// How many variables a step of MegEngine 1.7 or later makes.
size_t OutputCount(const Step& step);

// Drops the steps that no output depends on, but for inputs.
void RemoveUnusedSteps(Graph& graph);

// Undoes what dumping with test cases does: the assertions go, with their inputs.
void RemoveAssertions(Graph& graph);

}  // namespace mrt::megengine
