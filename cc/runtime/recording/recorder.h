// Turns operator calls on tensors that view and overwrite one another into a trace without writes.
#pragma once

#include <unordered_map>

#include "cc/formats/megengine/writer/trace.h"
#include "cc/ops/context.h"

namespace mrt {

class Recorder {
 public:
  Recorder(megengine::Trace& trace, OperatorSet& operators, Context& context)
      : trace_(trace), operators_(operators), context_(context) {}

  void NameConstant(const Tensor& tensor, const std::string& name);

  // Follows the tensor from here on. Returns what stands for it in the trace.
  Tensor Follow(const Tensor& tensor);

  // What stands for the tensor's present elements.
  Tensor StandIn(const Tensor& tensor);

  // Whether it is a tensor whose elements depend on the inputs.
  bool IsFollowed(const Value& value) const;

  void Call(const Operator& op, Arguments arguments, Value* results);

  // For an operator with one result. Trailing arguments that have defaults may be left out.
  Value Call(std::string_view name, std::vector<Value> arguments);

 private:
  // A storage whose elements depend on the inputs.
  struct Memory {
    Tensor whole;     // Covers every view of it.
    Tensor stand_in;  // For that, as it is now.
    int writes = 0;
  };

  struct Followed {
    Tensor tensor;  // Keeps its identity taken.
    Tensor stand_in;
    int writes;  // That its memory had seen.
  };

  bool ReadsFollowed(const Operator& op, Arguments arguments) const;
  Value StandIn(const Value& value);
  Tensor PlacesIn(const Memory& memory, const Tensor& view);
  void BeforeWrite(const Tensor& target);
  Tensor AfterWrite(const Tensor& target);
  bool RecordInParts(const Operator& op, Arguments arguments, std::span<const Value> results);
  Value FollowResult(const Value& result, const Tensor& written);

  megengine::Trace& trace_;
  OperatorSet& operators_;
  Context& context_;
  std::unordered_map<const Storage*, Memory> memories_;
  std::unordered_map<const HeapObject*, Followed> followed_;
  std::unordered_map<const HeapObject*, Followed> frozen_;
  std::vector<megengine::Trace::Call> write_backs_;  // They follow the call that writes.
};

}  // namespace mrt
