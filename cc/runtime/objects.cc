#include "cc/runtime/objects.h"

#include "cc/ops/call.h"
#include "cc/vm/interpreter.h"
#include "cc/vm/lower.h"

namespace mrt {
namespace {

class Builder final : vm::Host {
 public:
  Builder(ir::Program& program, OperatorSet& operators, Context& context, const Limits& limits)
      : program_(program),
        operators_(operators),
        context_(context),
        time_left_(limits.load_time()),
        interpreter_(*this, context, limits.call_depth) {
    interpreter_.LimitSteps(limits.load_steps);
  }

  void Build(const ir::Recipe::Step& step) {
    Object& object = step.object.AsObject();
    const std::string constructor = ir::BuiltInClassConstructor(object.class_name());
    if (!constructor.empty()) {
      const Operator* op = operators_.FindImplemented(constructor);
      MRT_REQUIRE(op, kMissingOperator, "this build of mrt lacks the class ", object.class_name());
      Call(*op, context_, {step.object, step.state});
      return;
    }
    const std::optional<std::vector<std::string>> declared =
        program_.SlotNames(object.class_name());
    if (declared) object.slot_names = *declared;
    const std::string setstate = object.class_name() + ".__setstate__";
    if (program_.FindFunction(setstate)) return RunSetState(FindCode(setstate), step);
    MRT_CHECK_FILE(step.state.is(Value::kDict), "the state is ", step.state,
                   ", and the class has no __setstate__");
    const Dict& attributes = step.state.AsDict();
    for (size_t i = 0; !declared && i < attributes.size(); ++i)
      object.slot_names.push_back(attributes.key(i).AsString());
    for (size_t slot = 0; slot < object.slot_names.size(); ++slot) {
      // A class may declare what older writers left out, such as `training`.
      const Value* value =
          declared ? attributes.Find(object.slot_names[slot]) : &attributes.value(slot);
      object.SetSlot(slot, value ? *value : Value());
    }
  }

 private:
  // Steps alone would let a loop of large products run for days.
  void RunSetState(const vm::Code& code, const ir::Recipe::Step& step) {
    const Value arguments[] = {step.object, step.state};
    const auto start = Context::Clock::now();
    context_.BeginCall(std::max(time_left_, std::chrono::nanoseconds(1)),
                       InterruptScope::current());
    try {
      interpreter_.Run(code, arguments);
    } catch (const Error& error) {
      Checkpoint();
      MRT_REQUIRE(error.code() != ErrorCode::kDeadlineExceeded, kLimitExceeded,
                  "the model's code runs longer than the time limit of a load allows");
      throw;
    }
    context_.BeginCall({});
    time_left_ -= Context::Clock::now() - start;
  }

  const vm::Code& FindCode(const std::string& function_name) override {
    std::unique_ptr<const vm::Code>& code = codes_[function_name];
    if (!code) code = vm::Lower(RequireFunction(program_, function_name));
    return *code;
  }

  void ForEachState(FunctionRef<void(const Value&)> visit) const override {
    for (const ir::Recipe::Step& step : program_.recipe.steps) visit(step.object);
  }
  Value Localize(const Value& constant) override { return constant; }
  std::vector<std::string> Describe(ir::Location location) override {
    return DescribeQuietly(program_, location);
  }

  ir::Program& program_;
  OperatorSet& operators_;
  Context& context_;
  std::chrono::nanoseconds time_left_;
  std::map<std::string, std::unique_ptr<const vm::Code>> codes_;
  vm::Interpreter interpreter_;
};

void FollowRecipe(const ir::Recipe& recipe, FunctionRef<void(const ir::Recipe::Step&)> follow) {
  for (const ir::Recipe::Step& step : recipe.steps) {
    try {
      Checkpoint();
      follow(step);
    } catch (const Error& cause) {
      Error error(
          cause.code() == ErrorCode::kInvalidArgument ? ErrorCode::kMalformedFile : cause.code(),
          cause.what());
      error.AddContext("while restoring an object of class " + step.object.AsObject().class_name());
      throw error;
    }
  }
}

}  // namespace

std::vector<std::string> DescribeQuietly(ir::Program& program, ir::Location location) {
  try {
    return location.unit == 0 ? std::vector<std::string>() : program.Describe(location);
  } catch (const Error&) {
    return {};
  }
}

const ir::Function& RequireFunction(ir::Program& program, const std::string& name) {
  const ir::Function* function = program.FindFunction(name);
  MRT_REQUIRE(function, kNotFound, "the model calls ", name, ", which its file does not define");
  return *function;
}

void BuildObjects(ir::Program& program, OperatorSet& operators, Context& context,
                  const Limits& limits) {
  Builder builder(program, operators, context, limits);
  FollowRecipe(program.recipe, [&](const ir::Recipe::Step& step) { builder.Build(step); });
}

void RestorePackedObjects(const ir::Recipe& recipe, Context& context) {
  FollowRecipe(recipe, [&](const ir::Recipe::Step& step) {
    step.object.AsObject().native =
        Call(*step.restorer, context, step.state.AsTuple()).at(0).AsObject().native;
  });
}

}  // namespace mrt
