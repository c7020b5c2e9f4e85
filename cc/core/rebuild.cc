#include "cc/core/rebuild.h"

namespace mrt {

Value Rebuild(const Value& container, FunctionRef<Value(const Value&)> change) {
  const TypeRef& type = container.AsContainer().type();
  std::vector<Value> items;
  items.reserve(container.AsContainer().items().size());
  for (const Value& item : container.AsContainer().items()) items.push_back(change(item));

  if (container.is(Value::kList)) return Value::NewList(std::move(items), type);
  if (container.is(Value::kTuple)) return Value::NewTuple(std::move(items), type);
  if (container.is(Value::kEnum)) return Value::NewEnum(type, std::move(items[0]));
  if (container.is(Value::kDict)) {
    Ref<Dict> dict = Make<Dict>(type);
    for (size_t i = 0; i < items.size(); i += 2)
      dict->Set(std::move(items[i]), std::move(items[i + 1]));
    return dict;
  }
  Ref<Object> object = Make<Object>(type);
  object->slot_names = container.AsObject().slot_names;
  object->native = container.AsObject().native;
  for (size_t slot = 0; slot < items.size(); ++slot) object->SetSlot(slot, std::move(items[slot]));
  return object;
}

}  // namespace mrt
