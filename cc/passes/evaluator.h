#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cc/ops/call.h"

namespace mrt::passes {

// Runs operators while a model is compiled. What it makes counts against the model's memory.
class Evaluator {
 public:
  explicit Evaluator(Context& context) : context_(context) {}

  // The results of a pure operator. Nothing if it fails, which the call that reaches it should
  // report, if it takes far more work or memory than its arguments suggest, or once all folds
  // together have. Work is counted and not timed, so the same model always gives the same code.
  std::optional<std::vector<Value>> TryFold(const Operator& op,
                                            const std::vector<Value>& arguments);

  // The result of a packing operator. Equal arguments share one, across all methods.
  Value Pack(const Operator& op, const std::vector<Value>& arguments);

  // Likewise for a layer that no one call makes: `make` is asked once for equal `sources`.
  Value Share(const std::vector<Value>& sources, FunctionRef<Value()> make);

  struct Packed {
    const Operator* op;            // Null after Share.
    std::vector<Value> arguments;  // Kept, since the key holds their addresses.
    Value result;
  };

  // The call that made the object, if one of those did.
  const Packed* Origin(const Object& object) const;

  Context& context() { return context_; }

 private:
  Value Remember(const Operator* op, const std::vector<Value>& arguments,
                 FunctionRef<Value()> make);

  Context& context_;
  int64_t wasted_checks_ = 0;
  int64_t folded_bytes_ = 0;
  std::map<std::string, Packed> packed_;
  std::map<const HeapObject*, const Packed*> origins_;
};

}  // namespace mrt::passes
