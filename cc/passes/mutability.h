#pragma once

#include <map>
#include <set>
#include <span>
#include <utility>

#include "cc/core/value.h"

namespace mrt::passes {

// Bits: what kinds of write may reach a value or its parts.
using Writes = uint8_t;
inline constexpr Writes kTensorWrites = 1;
inline constexpr Writes kContainerWrites = 2;
inline constexpr Writes kReshapes = 4;  // Those that change a tensor's sizes or storage.
inline constexpr Writes kAllWrites = kTensorWrites | kContainerWrites | kReshapes;

// Which of a model's attributes and constants some method may change. Those are each session's
// state; all the others are frozen, folded into the code and shared. Not thread-safe.
class Mutability {
 public:
  // Trusts no tensor, list, dict or object to stay as it is.
  static Mutability OfEverything();

  // Both return whether that was news. A tuple is none in itself, since it cannot change.
  bool NoteWrites(const Value& value, Writes writes);
  bool NoteAssignment(const Value& object, uint32_t slot);

  // For a verdict that is known already: the storage of this tensor, or this container itself.
  void NoteChanging(const Value& value);

  bool IsAssigned(const Object& object, uint32_t slot) const;

  // Whether nothing that can be reached from the value ever changes.
  bool IsStable(const Value& value) const;
  // Whether its sizes and strides stay as they are, even if its elements do not.
  bool KeepsShape(const Tensor& tensor) const;
  bool IsAllStable() const { return !anything_changes_; }

  // Freezes every stable part of the values.
  void FreezeStableParts(std::span<const Value> values) const;

 private:
  using Seen = std::set<const HeapObject*>;

  struct Verdict {
    Value container;  // Keeps its address from being used again.
    bool is_stable;
  };

  bool Note(const Value& value, Writes writes, int depth);
  void NoteNews();
  bool Judge(const Value& value, int depth, int64_t& work) const;
  bool Freeze(const Value& value, int depth, Seen& changing) const;
  bool ChangesItself(const Value& value) const;

  bool distrusts_all_ = false;
  bool anything_changes_ = false;
  std::map<const HeapObject*, Writes> writes_;  // Of storages and containers.
  std::set<std::pair<const HeapObject*, uint32_t>> assigned_;
  Seen assigned_objects_;
  std::vector<Value> noted_;  // Keeps the addresses above from being used again.
  mutable std::map<const HeapObject*, Verdict> verdicts_;  // Those that took long.
};

}  // namespace mrt::passes
