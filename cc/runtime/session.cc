#include "cc/runtime/session.h"

#include "cc/runtime/arguments.h"
#include "cc/runtime/needs.h"
#include "cc/runtime/parts.h"
#include "cc/runtime/results.h"

namespace mrt {

Session::Session(std::shared_ptr<Model> model, int threads)
    : model_(std::move(model)),
      methods_(&model_->methods()),
      context_(threads > 0 ? threads : FastCoreCount(), model_->limits().session_memory),
      interpreter_(*this, context_, model_->limits().call_depth) {
  context_.log = &model_->log();
}

Value Session::Call(std::string_view method, std::span<const Value> arguments) {
  const ActiveCall call(context_, timeout);
  const vm::Code& code = methods_->Code(method);
  std::vector<Value> bound;
  bound.reserve(code.function.parameters.size());
  bound.push_back(Localize(model_->root()));
  BindArguments(code.function, arguments, bound);
  // A default is the model's, and the method may write to it.
  for (size_t i = 1 + arguments.size(); i < bound.size(); ++i)
    bound[i] = Detach(context_, Value(bound[i]), true);
  try {
    return Detach(context_, interpreter_.Run(methods_->CodeFor(method, bound), bound),
                  keep_strides);
  } catch (const Error& error) {
    // A selection that left out a whole method is best mended at one go.
    Missing missing;
    if (error.code() == ErrorCode::kMissingOperator && LinkedParts().is_selection)
      missing.AddOperatorsOf(code.function);
    missing.ThrowIfAny();
    throw;
  }
}

void Session::Reset() {
  interpreter_.DropFrames();
  state_ = {};
  methods_ = &model_->methods();
  assigned_.clear();
}

}  // namespace mrt
