// What compiled methods can still get at. Their weights are folded and packed, so the module's own
// attributes, which hold the originals, are mostly dead. Apps may ask for the small ones by name.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>

#include "cc/ir/function.h"

namespace mrt::native {

// The code of a function, or why it has none.
struct Routine {
  const ir::Function* function = nullptr;
  std::optional<Error> failure;
};

// Returns nothing if there is no function of that qualified name.
using RoutineFinder = FunctionRef<std::optional<Routine>(const std::string& name)>;

using SlotTest = FunctionRef<bool(Object& object, uint32_t slot)>;

class Reach {
 public:
  // `methods` are the root's.
  Reach(const Value& root, const std::vector<std::string>& methods, RoutineFinder find,
        SlotTest is_assignable);

  const std::map<std::string, Routine>& routines() const { return routines_; }

  // Whether code holds the object as a value, and not only some of its slots.
  bool IsWhole(const Object& object) const { return whole_.contains(&object); }
  bool HasSlot(const Object& object, uint32_t slot) const {
    return IsWhole(object) || slots_.contains({&object, slot});
  }

  // Whether code sees a tensor in that storage.
  bool HasStorage(const Storage& storage) const { return whole_.contains(&storage); }

 private:
  bool AddNamed(Object& module, bool is_root, SlotTest is_assignable);
  void AddFunction(const ir::Function& function);
  void AddNode(const ir::Function& function, const ir::Node& node);
  void AddConstants(const ir::Function& function, const ir::Vars& vars, size_t first = 0);
  void AddValue(const Value& value);
  void AddType(const Type& type);
  void AddClass(const std::string& name);

  std::map<std::string, Routine> routines_;
  std::vector<std::string> wanted_;
  std::unordered_set<const HeapObject*> whole_;
  std::set<std::pair<const HeapObject*, uint32_t>> slots_;
  std::map<const Object*, bool> has_named_;

  // A call of a method may go to any of these classes.
  std::set<std::string> classes_;
  std::set<std::string> called_methods_;
};

}  // namespace mrt::native
