#pragma once

#include <vector>

#include "cc/ops/context.h"
#include "cc/ops/operator.h"

namespace mrt {

// Runs any form, and throws for an operator that this build lacks.
void CallDerived(const Operator& op, Context& context, Arguments arguments, Value* results);

// There must be an argument for each of the signature's parameters, and room for its results.
inline void Call(const Operator& op, Context& context, Arguments arguments, Value* results) {
  if (op.form == Form::kDirect && op.implementation) {
    op.implementation->Invoke(context, arguments, results);
  } else {
    CallDerived(op, context, arguments, results);
  }
}

// For callers that are not the interpreter. Trailing arguments that have defaults may be left out.
std::vector<Value> Call(const Operator& op, Context& context, std::vector<Value> arguments);

}  // namespace mrt
