#pragma once

#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "cc/core/value.h"

namespace mrt::passes {

// Bits: what kinds of write may reach a value or its parts.
using Writes = uint8_t;
inline constexpr Writes kTensorWrites = 1;
inline constexpr Writes kContainerWrites = 2;
inline constexpr Writes kAllWrites = kTensorWrites | kContainerWrites;

// Which of a model's attributes and constants some method may change. Those are each session's
// state; all the others are frozen, folded into the code and shared.
class Mutability {
 public:
  // Both return whether that was news.
  bool NoteWrites(const Value& value, Writes writes);
  bool NoteAssignment(const Value& object, uint32_t slot);

  // For a verdict that is known already: the storage of this tensor, or this container itself.
  void NoteChanging(const Value& value);

  bool IsAssigned(const Object& object, uint32_t slot) const;

  // Whether nothing that can be reached from the value ever changes.
  bool IsStable(const Value& value) const;

  // Freezes every stable part of the value.
  void FreezeStableParts(const Value& value) const;

 private:
  using Verdicts = std::unordered_map<const HeapObject*, bool>;

  bool NoteWrites(const Value& value, Writes writes, int depth);
  bool Judge(const Value& value, bool freeze, Verdicts& verdicts, int depth) const;

  std::unordered_map<const HeapObject*, Writes> writes_;  // Of storages and containers.
  std::set<std::pair<const HeapObject*, uint32_t>> assigned_;
  std::unordered_set<const HeapObject*> assigned_objects_;
  std::vector<Value> noted_;  // Keeps the addresses above from being used again.
};

}  // namespace mrt::passes
