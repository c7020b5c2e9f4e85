// Operators that MegEngine lacks, in terms of simpler PyTorch operators that the exporter knows.
#pragma once

#include <span>

#include "cc/runtime/recording/recorder.h"

namespace mrt {

// One call of such an operator. It has run already, so its arguments are known to be valid.
class Composite {
 public:
  Composite(Recorder& recorder, const Operator& op, std::vector<Value> arguments)
      : recorder_(recorder), op_(op), arguments_(std::move(arguments)) {}

  // The call's results, computed anew by recorded steps. Each has the right elements in row-major
  // order, but perhaps not the right shape. None if there is no rule for this call.
  std::vector<Tensor> Decompose();

  // The rest is for the rules.
  const std::string& name() const { return op_.name(); }
  const std::vector<Value>& arguments() const { return arguments_; }
  const Tensor& input() const { return arguments_[0].AsTensor(); }
  Value operator[](std::string_view parameter) const;  // None if there is no such.

  // Records a step. `name` is without "aten::", and arguments with defaults may be left off.
  Value Step(std::string_view name, std::vector<Value> arguments);
  Tensor operator()(std::string_view name, std::vector<Value> arguments) {
    return Step(name, std::move(arguments)).AsTensor();
  }

  Tensor Reshape(const Value& x, const Dims& shape) {
    return (*this)("reshape", {x, Value::NewIntList(shape)});
  }

 private:
  Recorder& recorder_;
  const Operator& op_;
  std::vector<Value> arguments_;
};

struct CompositeRule {
  std::string_view names;  // As for Step, with a space after each.
  std::vector<Tensor> (*apply)(Composite&);
};

std::span<const CompositeRule> AttentionComposites();
std::span<const CompositeRule> EinsumComposites();
std::span<const CompositeRule> FormulaComposites();
std::span<const CompositeRule> RecurrentComposites();
std::span<const CompositeRule> SpatialComposites();

}  // namespace mrt
