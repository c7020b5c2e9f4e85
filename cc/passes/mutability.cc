#include "cc/passes/mutability.h"

#include "cc/base/interrupt.h"
#include "cc/base/limits.h"

namespace mrt::passes {
namespace {

bool IsImmutableContainer(const Value& value) {
  return value.is(Value::kTuple) || value.is(Value::kEnum);
}

// What a write changes: a tensor's storage, or a container itself.
const HeapObject* Written(const Value& value) {
  return value.is(Value::kTensor) ? value.AsTensor().storage().get() : value.identity();
}

}  // namespace

Mutability Mutability::OfEverything() {
  Mutability all;
  all.distrusts_all_ = all.anything_changes_ = true;
  return all;
}

void Mutability::NoteNews() {
  anything_changes_ = true;
  if (!verdicts_.empty()) verdicts_.clear();
}

bool Mutability::NoteWrites(const Value& value, Writes writes) {
  const size_t known = writes_.size();
  const bool news = Note(value, writes, 0);
  if (writes_.size() > known) noted_.push_back(value);
  if (news) NoteNews();
  return news;
}

bool Mutability::Note(const Value& value, Writes writes, int depth) {
  CheckNesting(depth, "an attribute");
  if (value.is(Value::kTensor) && (writes & kTensorWrites) != 0) {
    Writes& known = writes_[Written(value)];
    const Writes now = known | (writes & ~kContainerWrites);
    return std::exchange(known, now) != now;
  }
  if (!value.is_container()) return false;
  Checkpoint();
  const Writes known = writes_[value.identity()];
  if ((known | writes) == known) return false;
  writes_[value.identity()] |= writes;
  bool news = !IsImmutableContainer(value) && (writes & ~known & kContainerWrites) != 0;
  for (const Value& item : value.AsContainer().items()) news |= Note(item, writes, depth + 1);
  return news;
}

bool Mutability::NoteAssignment(const Value& object, uint32_t slot) {
  if (!assigned_.emplace(object.identity(), slot).second) return false;
  assigned_objects_.insert(object.identity());
  noted_.push_back(object);
  NoteNews();
  // Code that reads the slot may get this first value, and write to it.
  if (slot < object.AsObject().items().size()) NoteWrites(object.AsObject().slot(slot), kAllWrites);
  return true;
}

void Mutability::NoteChanging(const Value& value) {
  writes_[Written(value)] = kAllWrites;
  noted_.push_back(value);
  NoteNews();
}

bool Mutability::IsAssigned(const Object& object, uint32_t slot) const {
  const auto found = writes_.find(&object);
  return distrusts_all_ || assigned_.contains({&object, slot}) ||
         (found != writes_.end() && (found->second & kContainerWrites) != 0);
}

bool Mutability::KeepsShape(const Tensor& tensor) const {
  const auto found = writes_.find(tensor.storage().get());
  return !distrusts_all_ && (found == writes_.end() || (found->second & kReshapes) == 0);
}

bool Mutability::ChangesItself(const Value& value) const {
  if (!anything_changes_ || IsImmutableContainer(value)) return false;
  const auto found = writes_.find(Written(value));
  return distrusts_all_ || assigned_objects_.contains(value.identity()) ||
         (found != writes_.end() &&
          (value.is(Value::kTensor) || (found->second & kContainerWrites) != 0));
}

// Code may ask about one large table at each of its uses, so long walks are made only once.
bool Mutability::Judge(const Value& value, int depth, int64_t& work) const {
  constexpr int64_t kLongWalk = 32;
  const int64_t start = work++;
  if (!value.is_container()) return !value.is(Value::kTensor) || !ChangesItself(value);
  if (ChangesItself(value)) return false;
  if (const auto found = verdicts_.find(value.identity()); found != verdicts_.end())
    return found->second.is_stable;
  CheckNesting(depth, "an attribute");
  Checkpoint();
  bool stable = true;
  for (const Value& item : value.AsContainer().items())
    stable = stable && Judge(item, depth + 1, work);
  if (work - start > kLongWalk) verdicts_.emplace(value.identity(), Verdict{value, stable});
  return stable;
}

bool Mutability::IsStable(const Value& value) const {
  int64_t work = 0;
  return !anything_changes_ || Judge(value, 0, work);
}

// Returns whether the value is frozen now.
bool Mutability::Freeze(const Value& value, int depth, Seen& changing) const {
  CheckNesting(depth, "an attribute");
  const HeapObject* identity = value.identity();
  if ((!value.is_container() && !value.is(Value::kTensor)) || identity->is_frozen()) return true;
  if (changing.contains(identity)) return false;
  bool stable = !ChangesItself(value);
  if (value.is_container()) {
    Checkpoint();
    for (const Value& item : value.AsContainer().items())
      stable &= Freeze(item, depth + 1, changing);
  }
  if (!stable) {
    changing.insert(identity);
    return false;
  }
  Written(value)->Freeze();
  identity->Freeze();
  return true;
}

void Mutability::FreezeStableParts(std::span<const Value> values) const {
  Seen changing;
  for (const Value& value : values) Freeze(value, 0, changing);
}

}  // namespace mrt::passes
