#pragma once

#include <set>
#include <unordered_map>

#include "cc/ir/function.h"
#include "cc/ops/context.h"

namespace mrt {

// Turns operator calls on tensors that view and overwrite one another into a function without
// writes.
class Recorder {
 public:
  Recorder(ir::Function& function, OperatorSet& operators, Context& context)
      : function_(function), operators_(operators), context_(context) {}

  // Follows the tensor from here on. Returns the variable that stands for it.
  ir::Var Follow(const Tensor& tensor);
  // What stands for the tensor's present elements.
  ir::Var StandIn(const Tensor& tensor);
  // Whether it is a tensor whose elements depend on the inputs.
  bool IsFollowed(const Value& value) const;

  void Call(const Operator& op, Arguments arguments, Value* results);

  std::set<std::string> value_readers;  // The operators that took a Python value out of a tensor.

 private:
  // A storage whose elements depend on the inputs.
  struct Memory {
    Tensor whole;      // Covers every view of it.
    ir::Var stand_in;  // For that, as it is now.
    int writes = 0;
  };

  struct Followed {
    Tensor tensor;  // Keeps its identity taken.
    ir::Var stand_in;
    int writes;  // That its memory had seen.
  };

  bool ReadsFollowed(const Operator& op, Arguments arguments) const;
  ir::Var StandIn(const Value& value);
  ir::Var PlacesIn(const Memory& memory, const Tensor& view);
  void Add(const char* name, const ir::Vars& inputs, ir::Var output);
  ir::Var NewVar(const Tensor& example);
  void BeforeWrite(const Tensor& target);
  void AfterWrite(const Tensor& target, ir::Var written);

  ir::Function& function_;
  OperatorSet& operators_;
  Context& context_;
  std::unordered_map<const Storage*, Memory> memories_;
  std::unordered_map<const HeapObject*, Followed> followed_;
};

}  // namespace mrt
