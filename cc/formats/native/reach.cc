#include "cc/formats/native/reach.h"

#include <algorithm>

namespace mrt::native {
namespace {

// Takes roughly the value's bytes from `room`. An object never fits.
bool Fits(const Value& value, int64_t& room) {
  room -= sizeof value;
  if (value.is(Value::kString)) room -= std::ssize(value.AsString());
  if (value.is(Value::kTensor)) room -= value.AsTensor().storage()->size();
  if (room < 0 || value.is(Value::kObject)) return false;
  if (value.is(Value::kTensor))
    return !value.AsTensor().attachment() || IsQuantized(value.AsTensor().dtype());
  return !value.is_container() ||
         std::ranges::all_of(value.AsContainer().items(),
                             [&](const Value& item) { return Fits(item, room); });
}

// What its author put into a module, and not what PyTorch puts into every one.
bool IsSetting(const Object& module, uint32_t slot, bool is_root) {
  const std::string& name = module.slot_names[slot];
  if (name == "training") return is_root;
  int64_t room = 4096;
  return name != "_is_full_backward_hook" && !module.class_name().starts_with("__torch__.torch.") &&
         Fits(module.slot(slot), room);
}

}  // namespace

// Keeps the settings and the state of a module, and the way to those below. Returns whether it has
// any.
bool Reach::AddNamed(Object& module, bool is_root, SlotTest is_assignable) {
  const auto [verdict, is_new] = has_named_.try_emplace(&module, false);
  const size_t count = is_new ? std::min(module.slot_names.size(), module.items().size()) : 0;
  for (uint32_t slot = 0; slot < count; ++slot) {
    const Value& value = module.slot(slot);
    const bool is_module = value.is(Value::kObject);
    const bool is_state = !is_module && (value.is_container() || value.is(Value::kTensor)) &&
                          !value.identity()->is_frozen();
    if (is_state || is_assignable(module, slot) || IsSetting(module, slot, is_root)) {
      AddValue(value);
    } else if (!is_module || !AddNamed(value.AsObject(), false, is_assignable)) {
      continue;
    }
    slots_.emplace(&module, slot);
    verdict->second = true;
  }
  return verdict->second;
}

Reach::Reach(const Value& root, const std::vector<std::string>& methods, RoutineFinder find,
             SlotTest is_assignable) {
  for (const std::string& method : methods)
    wanted_.push_back(Concat(root.AsObject().class_name(), ".", method));
  AddNamed(root.AsObject(), true, is_assignable);
  for (size_t next = 0; next < wanted_.size(); ++next) {
    const std::string name = wanted_[next];
    std::optional<Routine> routine = routines_.contains(name) ? std::nullopt : find(name);
    if (!routine) continue;
    const ir::Function* function = routine->function;
    routines_.emplace(name, *std::move(routine));
    if (!function) continue;
    AddFunction(*function);
    // Only a method that was not frozen still reads its first parameter.
    const ir::Vars& parameters = function->body.parameters;
    if (next < methods.size() && !parameters.empty() && ir::CountUses(*function)[parameters[0]] > 0)
      AddValue(root);
  }
}

void Reach::AddFunction(const ir::Function& function) {
  for (const Parameter& parameter : function.parameters) {
    if (parameter.default_value) AddValue(*parameter.default_value);
    AddType(*parameter.type);
  }
  AddConstants(function, function.body.results);
  ir::ForEachNode(function.body, [&](const ir::Node& node) { AddNode(function, node); });
}

void Reach::AddNode(const ir::Function& function, const ir::Node& node) {
  const bool names_slot =
      node.kind == ir::Node::kGetAttribute || node.kind == ir::Node::kSetAttribute;
  const Value* owner = names_slot ? function.constant(node.inputs[0]) : nullptr;
  const bool is_known = owner && owner->is(Value::kObject);
  if (is_known && node.slot < owner->AsObject().items().size()) {
    slots_.emplace(owner->identity(), node.slot);
    AddValue(owner->AsObject().slot(node.slot));
  }
  AddConstants(function, node.inputs, is_known ? 1 : 0);
  for (const ir::Block& block : node.blocks) AddConstants(function, block.results);

  if (node.kind == ir::Node::kCall) wanted_.push_back(node.name);
  if (node.kind == ir::Node::kNewObject) AddClass(node.type->name);
  if (node.kind == ir::Node::kCallMethod && called_methods_.insert(node.name).second) {
    for (const std::string& name : classes_) wanted_.push_back(Concat(name, ".", node.name));
  }
}

void Reach::AddConstants(const ir::Function& function, const ir::Vars& vars, size_t first) {
  for (size_t i = first; i < vars.size(); ++i) {
    if (const Value* constant = function.constant(vars[i])) AddValue(*constant);
  }
}

// The model has walked each of its values when it froze them, so none nests too deeply.
void Reach::AddValue(const Value& value) {
  if (value.is(Value::kTensor)) whole_.insert(value.AsTensor().storage().get());
  if (!value.is_container() || !whole_.insert(value.identity()).second) return;
  if (value.is(Value::kObject)) AddClass(value.AsObject().class_name());
  for (const Value& item : value.AsContainer().items()) AddValue(item);
}

// A caller may pass an object of any class that a signature names.
void Reach::AddType(const Type& type) {
  if (type.kind == Type::kNamed) AddClass(type.name);
  for (const TypeRef& element : type.elements) AddType(*element);
}

void Reach::AddClass(const std::string& name) {
  if (!classes_.insert(name).second) return;
  for (const std::string& method : called_methods_) wanted_.push_back(Concat(name, ".", method));
}

}  // namespace mrt::native
