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
  Evaluator(Context& context, std::chrono::nanoseconds folding_time)
      : context_(context), time_left_(folding_time) {}

  // The results of a pure operator. Nothing if it fails, which the call that reaches it should
  // report, if it takes far more time or memory than its arguments suggest, or once the folding
  // time is used up.
  std::optional<std::vector<Value>> TryFold(const Operator& op,
                                            const std::vector<Value>& arguments);

  // The result of a packing operator. Equal arguments share one, across all methods.
  Value Pack(const Operator& op, const std::vector<Value>& arguments);

  struct Packed {
    const Operator* op;
    std::vector<Value> arguments;  // Kept, since the key holds their addresses.
    Value result;
  };

  // The call that made the object, if Pack did.
  const Packed* Origin(const Object& object) const;

  Context& context() { return context_; }

 private:
  std::optional<std::vector<Value>> FoldWithinBounds(const Operator& op,
                                                     const std::vector<Value>& arguments);

  Context& context_;
  std::chrono::nanoseconds time_left_;
  int64_t folded_bytes_ = 0;
  std::map<std::string, Packed> packed_;
};

}  // namespace mrt::passes
