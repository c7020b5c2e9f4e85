#include "cc/runtime/methods.h"

#include "cc/runtime/objects.h"
#include "cc/runtime/parts.h"
#include "cc/vm/lower.h"

namespace mrt {
namespace {

// These make or save the object. As methods, they would make every attribute look mutable.
bool IsLifecycleMethod(std::string_view name) {
  return name == "__init__" || name == "__setstate__" || name == "__getstate__";
}

}  // namespace

Methods::Methods(const Compiler& compiler, passes::Mutability known)
    : compiler_(compiler), mutability_(std::move(known)) {
  ir::Program& program = compiler.program;
  const Value& root = program.recipe.root;
  const std::string& class_name = root.AsObject().class_name();
  names_ = program.MethodNames(class_name);
  std::erase_if(names_, IsLifecycleMethod);
  if (std::erase(names_, "forward") > 0) names_.emplace(names_.begin(), "forward");

  std::vector<passes::FrozenMethod*> methods;
  for (const std::string& name : names_) {
    Method& method = methods_[name];
    methods.push_back(&method);
    try {
      method.as_written = &RequireFunction(program, Concat(class_name, ".", name));
      MRT_CHECK_FILE(!method.as_written->parameters.empty(), "the method ", name, " has no self");
    } catch (const Error& error) {
      Checkpoint();
      method.failure = error;
    }
  }
  if (!program.is_compiled) LinkedParts().find_state(environment(), root, methods, mutability_);
  mutability_.FreezeStableParts({&root, 1});
}

const Methods::Method& Methods::Find(std::string_view name) const {
  const auto found = methods_.find(name);
  MRT_REQUIRE(found != methods_.end(), kNotFound, "the model has no method named ", name,
              "; it has ", names_.empty() ? "none" : Join(names_));
  if (found->second.failure) throw *found->second.failure;
  return found->second;
}

const ir::Function& Methods::Reachable(std::string_view name) {
  return RunsFrozen() || compiler_.program.is_compiled ? Code(name).function : Find(name).frozen;
}

std::unique_ptr<const vm::Code> Methods::Publish(ir::Function function) const {
  const std::vector<uint32_t> uses = ir::CountUses(function);
  std::vector<Value> constants;
  for (size_t var = 0; var < uses.size(); ++var) {
    std::optional<Value>& constant = function.variables[var].constant;
    if (uses[var] == 0) constant.reset();
    if (constant) constants.push_back(*constant);
  }
  mutability_.FreezeStableParts(constants);
  return vm::Lower(std::move(function));
}

const vm::Code& Methods::Code(std::string_view name) {
  auto& method = const_cast<Method&>(Find(name));
  if (const vm::Code* code = method.code.load(std::memory_order_acquire)) return *code;

  const std::lock_guard lock(compiler_.mutex);
  if (!method.owned_code) {
    // A copy, so that a failure here leaves the method as it was.
    ir::Function function = RunsFrozen() ? method.frozen : *method.as_written;
    if (!compiler_.program.is_compiled) method.choice = LinkedParts().optimize(*this, function);
    method.owned_code = Publish(std::move(function));
    method.code.store(method.owned_code.get(), std::memory_order_release);
    if (RunsFrozen()) method.frozen = {};
    compiler_.evaluator.context().allocator().Trim();
  }
  return *method.owned_code;
}

const vm::Code& Methods::CodeFor(std::string_view name, std::span<const Value> arguments) const {
  const Method& method = Find(name);
  const vm::Code* better = method.choice ? method.choice->For(arguments) : nullptr;
  return better ? *better : *method.owned_code;
}

}  // namespace mrt
