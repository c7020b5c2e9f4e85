#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cc/base/limits.h"
#include "cc/passes/pipeline.h"

namespace mrt {

// When an operator that this build lacks is an error.
enum class OperatorCheck : uint8_t {
  kForward,      // At load, if `forward` can still reach it once dead branches are pruned.
  kEverything,   // At load, wherever it is.
  kWhenReached,  // Only when a call gets to it.
};

struct CustomOperator {
  Signature signature;
  std::shared_ptr<const Implementation> implementation;
};

// Returns a tensor to use in place of the weight, or an undefined one to keep it.
using WeightCallback = std::function<Tensor(const std::string& name, const Tensor& weight)>;

struct LoadOptions {
  // The linked operators and the custom ones.
  OperatorSet MakeOperatorSet() const;

  // With the linked front ends.
  std::unique_ptr<ir::Program> Open(const Bytes& file, OperatorSet& operators) const;

  Limits limits;
  passes::PassSet passes;
  OperatorCheck operator_check = OperatorCheck::kForward;
  bool prefer_source = false;
  bool verify_checksums = false;
  bool eval = false;
  std::vector<std::string> kept_attributes;
  std::shared_ptr<const Log> log;  // Null for the system's.
  std::vector<CustomOperator> custom_operators;
  WeightCallback weight_callback;  // May be empty.
};

}  // namespace mrt
