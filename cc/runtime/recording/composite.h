// Operators that MegEngine lacks, in terms of simpler PyTorch operators that the exporter knows.
#pragma once

#include <span>

#include "cc/runtime/recording/recorder.h"

namespace mrt {

// One call of such an operator. It has run already, so its arguments are known to be valid.
class Composite {
 public:
  Composite(Recorder& recorder, const Operator& op, Arguments arguments);

  // The call's results, computed anew by recorded steps. Each has the right elements in row-major
  // order, but perhaps not the right shape. None if there is no rule for this call.
  std::vector<Tensor> Decompose();

  // The rest is for the rules. Their names for operators are without "aten::".
  std::string_view name() const;
  const std::vector<Value>& arguments() const { return call_.arguments; }
  const Tensor& input() const { return call_.arguments[0].AsTensor(); }
  const Value& operator[](std::string_view parameter) const { return call_.Argument(parameter); }

  // Records a step. Arguments with defaults may be left off.
  Value Step(std::string_view name, std::vector<Value> arguments);
  Tensor operator()(std::string_view name, std::vector<Value> arguments) {
    return Step(name, std::move(arguments)).AsTensor();
  }

  Tensor Reshape(const Value& x, const Dims& shape) {
    return (*this)("reshape", {x, Value::NewIntList(shape)});
  }

 private:
  Recorder& recorder_;
  const megengine::Trace::Call call_;
};

struct CompositeRule {
  std::string_view names;  // With a space after each.
  std::vector<Tensor> (*apply)(Composite&);
};

std::span<const CompositeRule> AttentionComposites();
std::span<const CompositeRule> EinsumComposites();
std::span<const CompositeRule> FormulaComposites();
std::span<const CompositeRule> RecurrentComposites();
std::span<const CompositeRule> SpatialComposites();

}  // namespace mrt
