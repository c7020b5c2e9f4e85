#include "cc/runtime/weights.h"

#include <unordered_set>

#include "cc/base/limits.h"
#include "cc/ir/program.h"
#include "cc/ops/engine/copy.h"

namespace mrt {
namespace {

struct Walk {
  void Visit(Object& object, const std::string& prefix) {
    if (!ir::BuiltInClassConstructor(object.class_name()).empty() || !seen.insert(&object).second)
      return;
    const NestingGuard guard(depth, "a module");
    for (size_t slot = 0; slot < std::min(object.slot_names.size(), object.items().size());
         ++slot) {
      const Value& value = object.slot(slot);
      if (value.is(Value::kObject)) Visit(value.AsObject(), prefix + object.slot_names[slot] + ".");
      if (value.is(Value::kTensor)) visit(prefix + object.slot_names[slot], object, slot);
    }
  }

  FunctionRef<void(const std::string&, Object&, size_t)> visit;
  std::unordered_set<const Object*> seen;
  int depth = 0;
};

}  // namespace

Tensor ChooseWeight(const WeightCallback& callback, const std::string& name, const Tensor& weight) {
  const Tensor replacement = callback(name, weight);
  if (!replacement.defined()) return weight;
  MRT_CHECK(replacement.dtype() == weight.dtype() && replacement.sizes() == weight.sizes(),
            "the weight ", name, " is ", weight, ", and cannot be replaced by ", replacement);
  Context context;
  return ops::Clone(context, replacement, MemoryFormat::kRowMajor);
}

void ForEachWeight(Object& root, FunctionRef<void(const std::string&, Object&, size_t)> visit) {
  Walk{visit}.Visit(root, "");
}

}  // namespace mrt
