#include "cc/vm/containers.h"

#include "cc/base/interrupt.h"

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
  struct Visit {
    Container* container;  // Gets its level last, so that an error leaves all levels in order.
    std::span<const Value> remaining;
  };
  if (!target.is_container()) return;
  const int64_t base = target.AsContainer().level;
  SmallVector<Visit, 8> path = {{&target.AsContainer(), values}};
  while (!path.empty()) {
    Visit& visit = path.back();
    const int64_t level = base + std::ssize(path) - 1;
    if (visit.remaining.empty()) {
      if (path.size() > 1) visit.container->level = level;
      path.pop_back();
      continue;
    }
    const Value& item = visit.remaining.front();
    visit.remaining = visit.remaining.subspan(1);
    if (!item.is_container() || item.identity()->is_frozen() || item.AsContainer().level > level)
      continue;
    MRT_REQUIRE(item.identity() != target.identity(), kUnsupported, "a ", KindName(target.kind()),
                " cannot be made to hold itself");
    Checkpoint();
    path.push_back({&item.AsContainer(), item.AsContainer().items()});
  }
}

}  // namespace mrt::vm
