#include "cc/vm/containers.h"

namespace mrt::vm {

int64_t ShallowBytes(const Value& value) {
  constexpr int64_t kObjectBytes = 64, kTensorBytes = 192;
  if (value.is_container())
    return kObjectBytes + value.AsContainer().items().capacity() * sizeof(Value);
  if (value.is(Value::kString)) return kObjectBytes + value.AsString().capacity();
  return value.is(Value::kTensor) ? kTensorBytes : value.identity() ? kObjectBytes : 0;
}

void Walk::Add(std::span<const Value> values) {
  if (!values.empty()) pending_.push_back(values);
}

const Value* Walk::Next() {
  while (!pending_.empty()) {
    const Value& value = pending_.back().front();
    pending_.back() = pending_.back().subspan(1);
    if (pending_.back().empty()) pending_.pop_back();
    const HeapObject* object = value.identity();
    if (!object || object->is_frozen() || (!object->is_unique() && !seen_.insert(object).second))
      continue;
    if (value.is_container()) Add(value.AsContainer().items());
    return &value;
  }
  return nullptr;
}

void RefuseCycle(const Value& target, std::span<const Value> values) {
  Walk walk;
  for (const Value& value : values) {
    if (!value.is_container()) continue;
    walk.Add({&value, 1});
    while (const Value* part = walk.Next()) {
      MRT_REQUIRE(part->identity() != target.identity(), kUnsupported, "a ",
                  KindName(target.kind()), " cannot be made to hold itself");
    }
  }
}

}  // namespace mrt::vm
