#include "cc/convert/lasting_state.h"

#include "cc/ops/copy/copy.h"
#include "cc/vm/containers.h"

namespace mrt {
namespace {

// Equal for values with equal contents. What is frozen counts by its address.
std::string Fingerprint(Context& context, std::span<const Value> values) {
  std::string text;
  vm::Walk walk;
  walk.Add(values);
  while (const Value* value = walk.Next()) {
    if (value->is_container()) {
      for (const Value& item : value->AsContainer().items()) {
        const HeapObject* object = item.identity();
        text += object ? Concat(object->is_frozen() ? reinterpret_cast<uintptr_t>(object) : 0, ",")
                       : Concat(item, ",");
      }
    } else if (value->is(Value::kTensor)) {
      const Tensor tensor = ops::Contiguous(context, value->AsTensor());
      const std::string_view bytes(reinterpret_cast<const char*>(tensor.bytes()),
                                   tensor.numel() * tensor.element_size());
      text += Concat(tensor, std::hash<std::string_view>()(bytes));
    } else {
      text += value->is(Value::kString) ? value->AsString() : Concat(*value);
    }
    text += ';';
  }
  return text;
}

}  // namespace

void RequireNoLastingState(Context& context, const State& state, const Recorder& recorder,
                           const Value& result, FunctionRef<Value()> call_again) {
  constexpr const char* kRefusal =
      "the model keeps state between calls, which a MegEngine graph cannot";
  std::vector<Value> copies;
  state.ForEachCopy([&](const Value& copy) { copies.push_back(copy); });
  if (copies.empty()) return;
  vm::Walk walk;
  walk.Add(copies);
  while (const Value* part = walk.Next())
    MRT_REQUIRE(!recorder.IsFollowed(*part), kUnsupported, kRefusal);
  const auto outcome = [&](const Value& returned) {
    return Fingerprint(context, {&returned, 1}) + Fingerprint(context, copies);
  };
  const std::string first = outcome(result);
  MRT_REQUIRE(outcome(call_again()) == first, kUnsupported, kRefusal);
}

}  // namespace mrt
