#include "cc/runtime/state.h"

#include "cc/base/limits.h"
#include "cc/core/rebuild.h"

namespace mrt {

// The bytes are copied only if a write really comes, so a cautious analysis costs no memory.
Ref<Storage> State::Localize(const Ref<Storage>& storage) {
  Ref<Storage>& copy = storages_[storage.get()];
  if (!copy)
    copy = Storage::CopyOnWrite(
        Bytes(storage->data(), storage->size(), std::make_shared<Ref<Storage>>(storage)));
  return copy;
}

// Freezing has walked every constant, so none nests too deeply.
Value State::Localize(const Value& constant) {
  if (!constant.is_container() && !constant.is(Value::kTensor)) return constant;
  if (const auto found = values_.find(constant.identity()); found != values_.end())
    return found->second;
  if (IsShared(*constant.identity(), constant)) return constant;
  Value copy;
  if (constant.is_container()) {
    copy = Rebuild(constant, [&](const Value& item) { return Localize(item); });
  } else {
    const Tensor& tensor = constant.AsTensor();
    const Ref<Storage>& storage = tensor.storage();
    copy = Tensor(IsShared(*storage, constant) ? storage : Localize(storage), tensor.dtype(),
                  tensor.sizes(), tensor.strides(), tensor.offset(), tensor.attachment());
  }
  return values_[constant.identity()] = copy;
}

void State::CarryInto(State& next, FunctionRef<Value(const Value&)> change) const {
  std::map<const HeapObject*, Value> carried;
  int depth = 0;
  const auto carry = [&](const auto& self, const Value& value) -> Value {
    if (!value.is_container() && !value.is(Value::kTensor)) return value;
    const NestingGuard guard(depth, "an attribute");
    if (const auto found = carried.find(value.identity()); found != carried.end())
      return found->second;
    Value copy = value.is_container() && !value.identity()->is_frozen()
                     ? Rebuild(value, [&](const Value& item) { return self(self, item); })
                     : change(value);
    return carried[value.identity()] = std::move(copy);
  };
  for (const auto& [original, copy] : values_) {
    Value value = carry(carry, copy);
    next.values_[original] = std::move(value);
  }
}

// The copies may hold frozen values that are thawed now, so their containers are made anew.
State State::Thawed(Test is_thawed) const {
  State next;
  next.is_thawed_ = std::move(is_thawed);
  next.storages_ = storages_;
  CarryInto(next, [&](const Value& value) {
    return value.identity()->is_frozen() ? next.Localize(value) : value;
  });
  return next;
}

}  // namespace mrt
