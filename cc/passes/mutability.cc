#include "cc/passes/mutability.h"

#include "cc/base/limits.h"

namespace mrt::passes {

bool Mutability::NoteWrites(const Value& value, Writes writes) {
  if (!NoteWrites(value, writes, 0)) return false;
  noted_.push_back(value);
  return true;
}

bool Mutability::NoteWrites(const Value& value, Writes writes, int depth) {
  CheckNesting(depth, "an attribute");
  if (value.is(Value::kTensor)) {
    return (writes & kTensorWrites) != 0 &&
           writes_.emplace(value.AsTensor().storage().get(), kTensorWrites).second;
  }
  if (!value.is_container()) return false;
  Writes& known = writes_[value.identity()];
  if ((known | writes) == known) return false;
  known |= writes;
  for (const Value& item : value.AsContainer().items()) NoteWrites(item, writes, depth + 1);
  return true;
}

bool Mutability::NoteAssignment(const Value& object, uint32_t slot) {
  if (!assigned_.emplace(object.identity(), slot).second) return false;
  assigned_objects_.insert(object.identity());
  noted_.push_back(object);
  // Code that reads the slot may get this first value, and write to it.
  if (slot < object.AsObject().items().size()) NoteWrites(object.AsObject().slot(slot), kAllWrites);
  return true;
}

void Mutability::NoteChanging(const Value& value) {
  writes_[value.is(Value::kTensor) ? value.AsTensor().storage().get() : value.identity()] =
      kAllWrites;
  noted_.push_back(value);
}

bool Mutability::IsAssigned(const Object& object, uint32_t slot) const {
  const auto found = writes_.find(&object);
  return assigned_.contains({&object, slot}) ||
         (found != writes_.end() && (found->second & kContainerWrites) != 0);
}

bool Mutability::Judge(const Value& value, bool freeze, Verdicts& verdicts, int depth) const {
  CheckNesting(depth, "an attribute");
  const HeapObject* identity = value.identity();
  if ((!value.is_container() && !value.is(Value::kTensor)) || identity->is_frozen()) return true;
  bool stable;
  if (value.is(Value::kTensor)) {
    const Storage* storage = value.AsTensor().storage().get();
    stable = !writes_.contains(storage);
    if (stable && freeze) storage->Freeze();
  } else {
    if (const auto found = verdicts.find(identity); found != verdicts.end()) return found->second;
    const auto writes = writes_.find(identity);
    const bool can_change = !value.is(Value::kTuple) && !value.is(Value::kEnum);
    stable = !assigned_objects_.contains(identity) &&
             !(can_change && writes != writes_.end() && (writes->second & kContainerWrites) != 0);
    for (const Value& item : value.AsContainer().items())
      stable &= Judge(item, freeze, verdicts, depth + 1);
    verdicts.emplace(identity, stable);
  }
  if (stable && freeze) identity->Freeze();
  return stable;
}

bool Mutability::IsStable(const Value& value) const {
  Verdicts verdicts;
  return noted_.empty() || Judge(value, false, verdicts, 0);
}

void Mutability::FreezeStableParts(const Value& value) const {
  Verdicts verdicts;
  Judge(value, true, verdicts, 0);
}

}  // namespace mrt::passes
