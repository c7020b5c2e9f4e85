#include "cc/runtime/attributes.h"

#include <algorithm>
#include <unordered_set>

#include "cc/base/limits.h"
#include "cc/ops/copy/copy.h"

namespace mrt {
namespace {

std::span<const std::string> NamedSlots(const Object& object) {
  return std::span(object.slot_names)
      .first(std::min(object.slot_names.size(), object.items().size()));
}

struct AttributeWalk {
  void Visit(Object& object, const std::string& prefix) {
    if (!ir::BuiltInClassConstructor(object.class_name()).empty() || !seen.insert(&object).second)
      return;
    const NestingGuard guard(depth, "a module");
    Checkpoint();
    for (size_t slot = 0; slot < NamedSlots(object).size(); ++slot) {
      const std::string name = prefix + object.slot_names[slot];
      if (object.slot(slot).is(Value::kObject)) Visit(object.slot(slot).AsObject(), name + ".");
      visit(name, object, slot);
    }
  }

  FunctionRef<void(const std::string&, Object&, size_t)> visit;
  std::unordered_set<const Object*> seen;
  int depth = 0;
};

}  // namespace

std::vector<ir::Recipe::Slot> FindAttribute(const Value& root, std::string_view name) {
  std::vector<ir::Recipe::Slot> path;
  const Value* owner = &root;
  for (size_t start = 0; start <= name.size();) {
    const std::string_view part = name.substr(start, name.find('.', start) - start);
    const std::string_view owner_name = start == 0 ? "the model" : name.substr(0, start - 1);
    MRT_REQUIRE(owner->is(Value::kObject), kNotFound, owner_name, " is ", *owner,
                ", and has no attributes");
    const std::span<const std::string> names = NamedSlots(owner->AsObject());
    const size_t slot = std::ranges::find(names, part) - names.begin();
    if (part.empty() || slot == names.size()) {
      std::vector<std::string> known(names.begin(), names.end());
      std::erase(known, "");  // What a .mrt file has left out.
      Fail(ErrorCode::kNotFound, owner_name, " has no attribute named \"", part, "\"; it has ",
           known.empty() ? "none" : Join(known));
    }
    path.emplace_back(&owner->AsObject(), slot);
    owner = &owner->AsObject().slot(slot);
    start += part.size() + 1;
  }
  return path;
}

void ForEachWeight(Object& root, FunctionRef<void(const std::string&, Object&, size_t)> visit) {
  const auto if_tensor = [&](const std::string& name, Object& owner, size_t slot) {
    if (owner.slot(slot).is(Value::kTensor)) visit(name, owner, slot);
  };
  AttributeWalk{if_tensor}.Visit(root, "");
}

Tensor ChooseWeight(const WeightCallback& callback, const std::string& name, const Tensor& weight) {
  const Tensor replacement = callback(name, weight);
  if (!replacement.defined()) return weight;
  MRT_CHECK(replacement.dtype() == weight.dtype() && replacement.sizes() == weight.sizes(),
            "the weight ", name, " is ", weight, ", and cannot be replaced by ", replacement);
  Context context;
  return ops::Clone(context, replacement, MemoryFormat::kRowMajor);
}

void AdjustAttributes(const Value& root, const LoadOptions& options, passes::Mutability& known) {
  const auto adjust = [&](const std::string& name, Object& owner, size_t slot) {
    const Value& value = owner.slot(slot);
    if (options.weight_callback && value.is(Value::kTensor))
      owner.SetSlot(slot, ChooseWeight(options.weight_callback, name, value.AsTensor()));
    if (options.eval && value.is(Value::kBool) && owner.slot_names[slot] == "training")
      owner.SetSlot(slot, false);
  };
  if (options.weight_callback || options.eval) AttributeWalk{adjust}.Visit(root.AsObject(), "");
  for (const std::string& name : options.kept_attributes) {
    const auto [object, slot] = FindAttribute(root, name).back();
    known.NoteAssignment(Ref<Object>::Share(object), slot);
  }
}

}  // namespace mrt
