// Keeps a model's lists, dicts and objects within bounds. They are counted by reference and come
// from the C++ heap, so the allocator does not see them, and a cycle would never be freed.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "cc/core/value.h"

namespace mrt::vm {

// Roughly what the value itself takes: not its items' own memory, and not a tensor's elements.
int64_t ShallowBytes(const Value& value);

// Visits what can be reached from some values, once each and without recursion. It passes over
// what is frozen: that is the model's, and cannot lead to anything that changes.
class Walk {
 public:
  void Add(std::span<const Value> values);

  // Null at the end.
  const Value* Next();

 private:
  SmallVector<std::span<const Value>, 8> pending_;
  std::set<const HeapObject*> seen_;
};

// Throws if `target` would come to hold itself, were these put into it. Each container that was
// ever stored, or is inside one, has a level above those of its holders. A value that is above the
// target already cannot lead to it, so storing it again takes no walk.
void RefuseCycle(const Value& target, std::span<const Value> values);

}  // namespace mrt::vm
