#include "cc/runtime/model.h"

#include <algorithm>

#include "cc/runtime/diagnosis.h"
#include "cc/runtime/needs.h"
#include "cc/runtime/objects.h"
#include "cc/runtime/parts.h"

namespace mrt {

Model::Model(const Bytes& file, const LoadOptions& options)
    : Model([&](OperatorSet& operators) { return options.Open(file, operators); }, options) {}

Model::Model(Opener open, const LoadOptions& options)
    : limits_(options.limits),
      passes_(options.passes),
      own_log_(options.log),
      operators_(options.MakeOperatorSet()),
      program_(open(operators_)),
      context_(1, limits_.model_memory) {
  if (own_log_) context_.log = own_log_.get();
  if (options.operator_check == OperatorCheck::kEverything) {
    Missing missing;
    missing.AddAllOf(*program_, operators_, true);
    missing.ThrowIfAny();
  }
  RestoreObjects();
  passes::Mutability known;
  if (is_compiled()) {
    MRT_REQUIRE(!options.weight_callback && options.kept_attributes.empty(), kUnsupported,
                "the weights and attributes of a .mrt file are compiled into its code. Give the "
                "weight callback, or the attributes to keep, to the conversion that writes it");
    for (const Value& part : program_->recipe.changing) known.NoteChanging(part);
  } else {
    LinkedParts().adjust_attributes(root(), options, known);
  }
  methods_.emplace(compiler(), std::move(known));
  if (methods_->Has("forward")) CheckForward(options);
  for (const std::string& warning : facts().warnings)
    log().Write(LogLevel::kWarning, Printable(warning));
}

void Model::RestoreObjects() {
  try {
    if (is_compiled()) {
      RestorePackedObjects(program_->recipe, context_);
    } else {
      LinkedParts().build_objects(*program_, operators_, context_, limits_);
    }
  } catch (const Error& error) {
    // Without objects no branch can be pruned, but the user still wants the whole list at once.
    Missing missing;
    if (error.code() == ErrorCode::kMissingOperator) missing.AddAllOf(*program_, operators_);
    missing.ThrowIfAny();
    throw;
  }
  program_->recipe.steps.clear();
}

void Model::CheckForward(const LoadOptions& options) {
  methods_->Code("forward");
  const ir::Function& forward = methods_->Reachable("forward");
  if (options.operator_check == OperatorCheck::kForward) {
    Missing missing;
    missing.AddOperatorsOf(forward);
    missing.ThrowIfAny();
  }
  WarnOfTraining(*program_, forward, options.eval);
  if (const auto warn = LinkedParts().warn_of_faults) warn(*program_, forward);
}

Methods& Model::MethodsAssigning(const std::set<Slot>& slots) {
  const std::lock_guard lock(mutex_);
  for (const auto& [assigned, methods] : variants_) {
    if (assigned == slots) return *methods;
  }
  passes::Mutability known = methods_->mutability();
  for (const auto& [object, slot] : slots) known.NoteAssignment(Ref<Object>::Share(object), slot);
  return *variants_.emplace_back(slots, std::make_shared<Methods>(compiler(), std::move(known)))
              .second;
}

bool Model::IsAssignable(const Methods& methods, const Slot& slot) {
  const std::vector<Slot>& stored = program_->recipe.assignable;
  if (is_compiled()) return std::ranges::find(stored, slot) != stored.end();
  return methods.mutability().IsAssigned(*slot.first, slot.second);
}

bool Model::IsStable(const Methods& methods, const Value& value) {
  const std::lock_guard lock(mutex_);
  return methods.mutability().IsStable(value);
}

TypeRef Model::SlotType(const Slot& slot) {
  const std::lock_guard lock(mutex_);
  return program_->SlotType(slot.first->class_name(), slot.second);
}

const vm::Code& Model::FunctionCode(const std::string& qualified_name) {
  const std::lock_guard lock(mutex_);
  const ir::Function& function = RequireFunction(*program_, qualified_name);
  std::unique_ptr<const vm::Code>& code = functions_[qualified_name];
  if (!code) code = methods_->Publish(function);
  return *code;
}

std::vector<std::string> Model::Describe(ir::Location location) {
  const std::lock_guard lock(mutex_);
  return DescribeQuietly(*program_, location);
}

ir::Modules Model::ModulesOf(ir::Location location) {
  const std::lock_guard lock(mutex_);
  return program_->ModulesOf(location);
}

}  // namespace mrt
