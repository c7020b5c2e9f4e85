#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "cc/runtime/load_options.h"
#include "cc/runtime/methods.h"

namespace mrt {

// A loaded file: all that sessions share. To them it is immutable, and any thread may use it;
// inside, what is made on demand is made under a lock.
class Model {
 public:
  using Opener = FunctionRef<std::unique_ptr<ir::Program>(OperatorSet&)>;
  using Slot = ir::Recipe::Slot;

  Model(const Bytes& file, const LoadOptions& options);
  Model(Opener open, const LoadOptions& options);

  const ir::FileFacts& facts() const { return program_->facts; }
  const Limits& limits() const { return limits_; }
  const Log& log() const { return *context_.log; }
  bool is_compiled() const { return program_->is_compiled; }

  // Whether a call may leave anything behind for the next.
  bool has_state() const { return !methods_->mutability().IsAllStable(); }

  // Only for the one thread that has the model to itself.
  OperatorSet& operators() { return operators_; }
  const passes::Evaluator& evaluator() const { return evaluator_; }

  // The root module as it was loaded. Its parts that are not frozen are the sessions' first state.
  const Value& root() const { return program_->recipe.root; }

  // As Methods has them, for sessions whose attributes change only as the model changes them.
  const std::vector<std::string>& method_names() const { return methods_->names(); }
  const ir::Function& MethodAsWritten(std::string_view name) const {
    return methods_->AsWritten(name);
  }
  const vm::Code& MethodCode(std::string_view name) { return methods_->Code(name); }
  Methods& methods() { return *methods_; }

  // The methods compiled anew, for sessions that assign these attributes too.
  Methods& MethodsAssigning(const std::set<Slot>& slots);

  // Whether those methods read the slot as they run, and not as a constant.
  bool IsAssignable(const Methods& methods, const Slot& slot);
  bool IsStable(const Methods& methods, const Value& value);

  // Null if the file does not say.
  TypeRef SlotType(const Slot& slot);

  // For the calls that could not be inlined.
  const vm::Code& FunctionCode(const std::string& qualified_name);

  std::vector<std::string> Describe(ir::Location location);
  ir::Modules ModulesOf(ir::Location location);

 private:
  Methods::Compiler compiler() {
    return {*program_, operators_, limits_, passes_, evaluator_, mutex_};
  }

  void RestoreObjects();
  void CheckForward(const LoadOptions& options);

  const Limits limits_;
  const passes::PassSet passes_;
  const std::shared_ptr<const Log> own_log_;
  OperatorSet operators_;
  std::unique_ptr<ir::Program> program_;
  Context context_;
  passes::Evaluator evaluator_{context_};
  std::mutex mutex_;
  std::optional<Methods> methods_;
  std::vector<std::pair<std::set<Slot>, std::shared_ptr<Methods>>> variants_;
  std::map<std::string, std::unique_ptr<const vm::Code>> functions_;
};

}  // namespace mrt
