#include "cc/runtime/model.h"

#include <algorithm>

#include "cc/passes/aliases.h"
#include "cc/runtime/needs.h"
#include "cc/runtime/objects.h"
#include "cc/runtime/parts.h"
#include "cc/vm/lower.h"

namespace mrt {
namespace {

constexpr std::string_view kForward = "forward";

// These make or save the object. As methods, they would make every attribute look mutable.
bool IsLifecycleMethod(std::string_view name) {
  return name == "__init__" || name == "__setstate__" || name == "__getstate__";
}

}  // namespace

Model::Model(const Bytes& file, const LoadOptions& options)
    : Model([&](OperatorSet& operators) { return options.Open(file, operators); }, options) {}

Model::Model(Opener open, const LoadOptions& options)
    : limits_(options.limits),
      passes_(options.passes),
      operators_(options.MakeOperatorSet()),
      program_(open(operators_)),
      context_(1, limits_.model_memory) {
  if (options.operator_check == OperatorCheck::kEverything) {
    Missing missing;
    missing.AddAllOf(*program_, operators_, true);
    missing.ThrowIfAny();
  }
  RestoreObjects();
  if (options.weight_callback) OfferWeights(options.weight_callback);
  ListMethods();
  if (program_->is_compiled) {
    for (const Value& part : program_->recipe.changing) mutability_.NoteChanging(part);
  } else {
    FreezeMethods();
  }
  mutability_.FreezeStableParts(root());
  if (!methods_.contains(kForward)) return;
  MethodCode(kForward);
  if (options.operator_check == OperatorCheck::kForward) CheckForward();
}

void Model::RestoreObjects() {
  try {
    BuildObjects(*program_, operators_, context_, limits_);
  } catch (const Error& error) {
    // Without objects no branch can be pruned, but the user still wants the whole list at once.
    Missing missing;
    if (error.code() == ErrorCode::kMissingOperator) missing.AddAllOf(*program_, operators_);
    missing.ThrowIfAny();
    throw;
  }
  program_->recipe.steps = {};
}

void Model::OfferWeights(const WeightCallback& callback) {
  MRT_REQUIRE(!program_->is_compiled, kUnsupported,
              "the weights of a .mrt file are compiled into its code. Give the weight callback to "
              "the conversion that writes it");
  ForEachWeight(root().AsObject(), [&](const std::string& name, Object& owner, size_t slot) {
    owner.SetSlot(slot, ChooseWeight(callback, name, owner.slot(slot).AsTensor()));
  });
}

void Model::ListMethods() {
  const std::string& class_name = root().AsObject().class_name();
  method_names_ = program_->MethodNames(class_name);
  std::erase_if(method_names_, IsLifecycleMethod);
  if (std::erase(method_names_, kForward) > 0)
    method_names_.emplace(method_names_.begin(), kForward);
  for (const std::string& name : method_names_) {
    Method& method = methods_[name];
    try {
      method.as_written = &RequireFunction(*program_, Concat(class_name, ".", name));
      MRT_CHECK_FILE(!method.as_written->parameters.empty(), "the method ", name, " has no self");
    } catch (const Error& error) {
      method.failure = error;
    }
  }
}

// Starts from the hope that nothing is ever written, which prunes the training branches that would
// write, and gives up only what the code that remains does write, until nothing new turns up.
void Model::FreezeMethods() {
  constexpr int kMostRounds = 16;
  bool news = true;
  for (int round = 0; news; ++round) {
    // Each round may uncover just one more write. Code like that gets no attribute folded.
    if (round == kMostRounds) mutability_.NoteWrites(root(), passes::kAllWrites);
    news = false;
    for (const std::string& name : method_names_) {
      Method& method = methods_[name];
      if (method.failure) continue;
      try {
        method.frozen = LinkedParts().freeze(environment(), *method.as_written, root());
        news |= LinkedParts().note_writes(method.frozen, mutability_);
      } catch (const Error& error) {
        method.failure = error;  // A method that can never run writes nothing.
      }
    }
  }
}

void Model::CheckForward() {
  Missing missing;
  const Method& forward = FindMethod(kForward);
  missing.AddOperatorsOf(RunsFrozen() || program_->is_compiled ? forward.owned_code->function
                                                               : forward.frozen);
  missing.ThrowIfAny();
}

const Model::Method& Model::FindMethod(std::string_view name) const {
  const auto found = methods_.find(name);
  MRT_REQUIRE(found != methods_.end(), kNotFound, "the model has no method named ", name,
              "; it has ", method_names_.empty() ? "none" : Join(method_names_));
  if (found->second.failure) throw *found->second.failure;
  return found->second;
}

const ir::Function& Model::MethodAsWritten(std::string_view name) const {
  return *FindMethod(name).as_written;
}

std::unique_ptr<const vm::Code> Model::Publish(ir::Function function) const {
  const std::vector<uint32_t> uses = ir::CountUses(function);
  for (size_t var = 0; var < uses.size(); ++var) {
    if (uses[var] == 0) function.variables[var].constant.reset();
  }
  std::unique_ptr<const vm::Code> code = vm::Lower(std::move(function));
  for (const auto& [home, constant] : code->constants) mutability_.FreezeStableParts(constant);
  return code;
}

const vm::Code& Model::MethodCode(std::string_view name) {
  auto& method = const_cast<Method&>(FindMethod(name));
  if (const vm::Code* code = method.code.load(std::memory_order_acquire)) return *code;

  const std::lock_guard lock(mutex_);
  if (!method.owned_code) {
    // A copy, so that a failure here leaves the method as it was.
    ir::Function function = RunsFrozen() ? method.frozen : *method.as_written;
    if (!program_->is_compiled) LinkedParts().optimize(environment(), passes_, function);
    method.owned_code = Publish(std::move(function));
    method.code.store(method.owned_code.get(), std::memory_order_release);
    if (RunsFrozen()) method.frozen = {};
    context_.allocator().Trim();
  }
  return *method.owned_code;
}

const vm::Code& Model::FunctionCode(const std::string& qualified_name) {
  const std::lock_guard lock(mutex_);
  const ir::Function& function = RequireFunction(*program_, qualified_name);
  std::unique_ptr<const vm::Code>& code = functions_[qualified_name];
  if (!code) code = Publish(function);
  return *code;
}

std::vector<std::string> Model::Describe(ir::Location location) {
  const std::lock_guard lock(mutex_);
  return DescribeQuietly(*program_, location);
}

}  // namespace mrt
