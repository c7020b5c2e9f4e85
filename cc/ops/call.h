#pragma once

#include <numeric>
#include <vector>

#include "cc/ops/context.h"
#include "cc/ops/operator.h"

namespace mrt {

// Arguments that do not lie in registers.
class ArgumentList {
 public:
  explicit ArgumentList(std::vector<Value> values) : values_(std::move(values)) {}
  explicit ArgumentList(Arguments arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) values_.push_back(arguments[i]);
  }

  std::vector<Value>& values() { return values_; }

  Arguments view() {
    indices_.resize(values_.size());
    std::iota(indices_.begin(), indices_.end(), 0);
    return {values_.data(), indices_.data(), values_.size()};
  }

 private:
  std::vector<Value> values_;
  SmallVector<uint32_t, 16> indices_;
};

// For OperatorTable::call_derived.
void CallDerived(const Operator& op, Context& context, Arguments arguments, Value* results);

[[noreturn]] void FailMissing(const Operator& op);

// There must be an argument for each of the signature's parameters, and room for its results.
inline void Call(const Operator& op, Context& context, Arguments arguments, Value* results) {
  if (!op.implementation) FailMissing(op);
  if (op.form != Form::kDirect) return op.call_derived(op, context, arguments, results);
  op.implementation->Invoke(context, arguments, results);
}

// Completes the arguments, or throws if there are too few or too many.
void AppendDefaults(const Operator& op, std::vector<Value>& arguments);

// For callers that are not the interpreter. Trailing arguments that have defaults may be left out.
std::vector<Value> Call(const Operator& op, Context& context, std::vector<Value> arguments);

}  // namespace mrt
