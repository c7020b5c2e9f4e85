// What every file format yields. Nothing that uses a Program knows which format it came from.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cc/base/bytes.h"
#include "cc/ir/function.h"
#include "cc/ir/modules.h"

namespace mrt::ir {

// The model's objects, inert: building one may run code, which is the runtime's business.
struct Recipe {
  struct Step {
    Value object;  // Still without slots.
    Value state;

    // In a compiled program, the object has its slots, and this makes its native part from the
    // state's items.
    const Operator* restorer = nullptr;
  };

  using Slot = std::pair<Object*, uint32_t>;

  Value root;
  std::vector<Step> steps;  // Each object after all that its state refers to.

  // Of a compiled program: the tensors and containers that its methods may change, and the slots
  // that they read as they run.
  std::vector<Value> changing;
  std::vector<Slot> assignable;
};

struct FileFacts {
  std::string format;
  int64_t format_version = 0;    // Zero if the container has none of its own.
  int64_t bytecode_version = 0;  // Zero if the code is not bytecode.
  int64_t operator_version = 0;
  std::map<std::string, Bytes> extra_files;
  std::map<std::string, std::string> metadata;
  std::vector<std::string> warnings;  // Of what loads, but may not be understood in full.

  // For formats that name their inputs, outputs and variables: a dict that describes them.
  Value graph;
};

struct OperatorUse {
  static constexpr int64_t kAllArguments = -1;

  std::string name;                        // With the overload.
  int64_t argument_count = kAllArguments;  // How many are given; the others take their defaults.
};

// Not thread-safe: functions are made when they are first asked for.
class Program {
 public:
  virtual ~Program() = default;

  // Null if there is none of that qualified name. The function is verified, and stays valid.
  const Function* FindFunction(const std::string& name);

  virtual std::vector<std::string> FunctionNames() = 0;
  virtual std::vector<std::string> MethodNames(const std::string& class_name) = 0;

  // The file's own table of operators, if it has one. It may repeat names.
  virtual std::vector<OperatorUse> ListedOperators() { return {}; }

  // The order of a class's slots, if the format declares it. Otherwise an object's state gives it.
  virtual std::optional<std::vector<std::string>> SlotNames(const std::string& /*class_name*/) {
    return std::nullopt;
  }

  // Null unless the format declares it.
  virtual TypeRef SlotType(const std::string& /*class_name*/, uint32_t /*slot*/) { return nullptr; }

  // Lines for an error message, such as the module path and the user's source line. This may be
  // slow, and is empty if the file does not say.
  virtual std::vector<std::string> Describe(Location location) = 0;

  // Where a node belongs. ModulePath is the first of the layers: the name to show for it.
  Modules ModulesOf(Location location);
  std::string ModulePath(Location location) { return ModulesOf(location).layers[0]; }

  ModuleTable modules;
  FileFacts facts;
  Recipe recipe;

  // Whether the root's methods have been through the passes already, and are to run as they are.
  bool is_compiled = false;

 protected:
  // The result must have passed Verify.
  virtual std::optional<Function> MakeFunction(const std::string& name) = 0;

  // For a file that says itself where its nodes belong. There is at least one layer.
  virtual std::optional<Modules> RecordedModules(Location /*location*/) { return std::nullopt; }

  // How Describe begins: with a line for the module, unless that is the root.
  std::vector<std::string> DescribeModule(Location location);

 private:
  Modules ModulesOfPart(Location part);

  std::map<std::string, std::optional<Function>> functions_;
};

// The operator that builds an object of one of PyTorch's C++ classes from its state. Empty for
// any other class.
std::string BuiltInClassConstructor(std::string_view class_name);

}  // namespace mrt::ir
