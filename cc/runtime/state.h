#pragma once

#include <functional>
#include <map>

#include "cc/base/function_ref.h"
#include "cc/core/value.h"

namespace mrt {

// One user's copies of what a model did not freeze.
class State {
 public:
  // The copy of a constant, or the constant itself if nothing in it can change.
  Value Localize(const Value& constant);

  void ForEachCopy(FunctionRef<void(const Value&)> visit) const {
    for (const auto& [original, copy] : values_) visit(copy);
  }

  // The same state, in which the frozen values that pass the test get copies too.
  using Test = std::function<bool(const Value&)>;
  State Thawed(Test is_thawed) const;

  // An equal state on the same bytes, which it copies before it writes. This one must not be
  // written while that lives.
  State Shared() const;

  // Copies the bytes that something outside the state could still change, as an app can those of
  // an argument that the model has stored.
  void Isolate();

 private:
  class Sharing;

  // Gives `next` new containers, whose tensors and frozen parts have passed through `change`.
  void CarryInto(State& next, FunctionRef<Value(const Value&)> change) const;

  Ref<Storage> Localize(const Ref<Storage>& storage);
  bool IsShared(const HeapObject& part, const Value& value) const {
    return part.is_frozen() && !(is_thawed_ && is_thawed_(value));
  }

  Test is_thawed_;
  std::map<const HeapObject*, Value> values_;
  std::map<const Storage*, Ref<Storage>> storages_;
};

}  // namespace mrt
