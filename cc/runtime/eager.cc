#include "cc/runtime/eager.h"

#include "cc/base/limits.h"
#include "cc/ir/instance.h"
#include "cc/ops/call.h"
#include "cc/runtime/arguments.h"
#include "cc/runtime/needs.h"

namespace mrt {
namespace {

// With `exact`, no int serves for a float, nor a tuple for a list.
std::optional<std::vector<Value>> Fit(const Signature& signature, std::span<const Value> given,
                                      bool exact) {
  const std::vector<Parameter>& parameters = signature.parameters;
  if (given.size() > parameters.size() && !signature.variadic) return std::nullopt;
  if (given.size() < parameters.size() && !parameters[given.size()].default_value)
    return std::nullopt;
  std::vector<Value> arguments(given.begin(), given.end());
  for (size_t i = 0; i < std::min(given.size(), parameters.size()); ++i) {
    std::optional<Value> converted = Coerce(given[i], parameters[i].type);
    if (!converted || (exact && !ir::IsInstance(given[i], *parameters[i].type)))
      return std::nullopt;
    arguments[i] = *std::move(converted);
  }
  return arguments;
}

// What only a compiled program may use trusts its operands, and a container may be another
// thread's.
bool IsForCallers(const Operator& op) {
  const std::vector<Parameter>& parameters = op.signature.parameters;
  return !op.name().starts_with("mrt::") && !op.name().ends_with(".__setstate__") &&
         (parameters.empty() || parameters[0].access != Parameter::kWritten ||
          parameters[0].type->kind == Type::kTensor);
}

}  // namespace

Value CallEagerly(std::string_view name, std::span<const Value> arguments, uint64_t seed) {
  OperatorSet operators(LinkedOperators());
  std::vector<const Operator*> overloads = operators.Overloads(name.substr(0, name.find('.')));
  std::erase_if(overloads, [&](const Operator* op) {
    return !IsForCallers(*op) || (name.find('.') != name.npos && op->name() != name);
  });
  if (overloads.empty()) Missing{.operators = {std::string(name)}}.ThrowIfAny();
  for (const bool exact : {true, false}) {
    for (const Operator* op : overloads) {
      std::optional<std::vector<Value>> fitted = Fit(op->signature, arguments, exact);
      if (!fitted) continue;
      if (!op->implementation) Missing{.operators = {op->name()}}.ThrowIfAny();
      Context context(1, Limits().session_memory);
      context.Seed(seed);
      std::vector<Value> results = Call(*op, context, *std::move(fitted));
      if (results.size() > 1) return Value::NewTuple(std::move(results));
      return results.empty() ? Value() : results[0];
    }
  }
  Fail(ErrorCode::kInvalidArgument, "no overload of ", name, " takes (", Join(arguments), ")");
}

}  // namespace mrt
