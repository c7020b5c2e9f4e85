#include "cc/runtime/state.h"

#include "cc/core/rebuild.h"

namespace mrt {

// The bytes are copied only if a write really comes, so a cautious analysis costs no memory.
Ref<Storage> State::Localize(const Ref<Storage>& storage) {
  if (storage->is_frozen()) return storage;
  Ref<Storage>& copy = storages_[storage.get()];
  if (!copy)
    copy = Storage::CopyOnWrite(
        Bytes(storage->data(), storage->size(), std::make_shared<Ref<Storage>>(storage)));
  return copy;
}

// Freezing has walked every constant, so none nests too deeply.
Value State::Localize(const Value& constant) {
  if ((!constant.is_container() && !constant.is(Value::kTensor)) ||
      constant.identity()->is_frozen())
    return constant;
  if (const auto found = values_.find(constant.identity()); found != values_.end())
    return found->second;
  Value copy;
  if (constant.is_container()) {
    copy = Rebuild(constant, [&](const Value& item) { return Localize(item); });
  } else {
    const Tensor& tensor = constant.AsTensor();
    copy = Tensor(Localize(tensor.storage()), tensor.dtype(), tensor.sizes(), tensor.strides(),
                  tensor.offset(), tensor.attachment());
  }
  return values_[constant.identity()] = copy;
}

}  // namespace mrt
