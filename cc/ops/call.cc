#include "cc/ops/call.h"

#include <algorithm>
#include <optional>
#include "cc/ops/copy/copy.h"

namespace mrt {
namespace {

void Invoke(const Operator& op, Context& context, Arguments arguments, Value* results) {
  op.implementation->Invoke(context, arguments, results);
}

void CheckFits(const Tensor& result, const Tensor& target) {
  MRT_CHECK(result.sizes() == target.sizes() && CanCast(result.dtype(), target.dtype()),
            "a result of ", result, " cannot be written to ", target);
}

// Whether the operator could read from `target` what it has written there already.
bool ReadsBehind(const Operator& op, const Value& argument, const Tensor& target) {
  if (argument.is(Value::kList)) {
    return std::ranges::any_of(argument.AsSequence(), [&](const Value& item) {
      return item.is(Value::kTensor) && ops::MayOverlap(item.AsTensor(), target);
    });
  }
  return argument.is(Value::kTensor) && ops::MayOverlap(argument.AsTensor(), target) &&
         !(op.signature.elementwise && ops::IsSameView(argument.AsTensor(), target));
}

// Lets `run` make its result in `target`, where that is safe.
template <typename Run>
void RunInto(const Operator& op, Context& context, Arguments inputs, const Tensor& target,
             Run run) {
  bool is_safe = target.IsDense() && !target.attachment() && target.numel() > 0;
  for (size_t i = 0; is_safe && i < inputs.size(); ++i)
    is_safe = !ReadsBehind(op, inputs[i], target);
  std::optional<Context::Destination> destination;
  if (is_safe) destination.emplace(context, target, op.signature.elementwise);
  run();
}

void WriteBack(Context& context, const Tensor& result, const Tensor& target) {
  if (result.Is(target) || (ops::IsSameView(result, target) && !result.attachment())) return;
  CheckFits(result, target);
  // A quantized result brings its own scale.
  if (IsQuantized(result.dtype()) && result.dtype() == target.dtype()) {
    target.Rebind({target.storage(), target.dtype(), target.sizes(), target.strides(),
                   target.offset(), result.attachment()});
  }
  ops::Copy(context, result, target);
}

// What `target` would hold after WriteBack, in the same layout, with `target` left alone.
Tensor Conform(Context& context, const Tensor& result, const Tensor& target) {
  if (result.Is(target)) return ops::Clone(context, result);
  CheckFits(result, target);
  if (result.dtype() == target.dtype() &&
      (result.strides() == target.strides() || IsQuantized(result.dtype()))) {
    return result;
  }
  Tensor conformed = context.EmptyLike(target, target.dtype());
  ops::Copy(context, result, conformed);
  return conformed;
}

void CallOnCopy(const Operator& op, Context& context, Arguments arguments, Value* results) {
  ArgumentList on_copy(arguments);
  on_copy.values()[0] =
      ops::Clone(context, arguments[0].AsTensor(),
                 op.signature.blind ? MemoryFormat::kRowMajor : MemoryFormat::kPreserve);
  Invoke(op, context, on_copy.view(), results);
}

void CallOut(const Operator& op, Context& context, Arguments arguments, Value* results) {
  const size_t count = op.signature.results.size();
  const size_t first_out = arguments.size() - count;
  const Arguments inputs = arguments.First(first_out);
  const auto run = [&] {
    if (op.form != Form::kOutAsDType)
      return (op.form == Form::kOnCopy ? CallOnCopy : Invoke)(op, context, inputs, results);
    ArgumentList with_options(inputs);
    with_options.values().emplace_back(static_cast<int>(arguments[first_out].AsTensor().dtype()));
    with_options.values().resize(first_out + 4);  // No layout, device or pinning.
    Invoke(op, context, with_options.view(), results);
  };
  // One of several results could be made where another is to go.
  count == 1 ? RunInto(op, context, inputs, arguments[first_out].AsTensor(), run) : run();
  for (size_t i = 0; i < count; ++i) {
    const Tensor& result = results[i].AsTensor();
    const Tensor& out = arguments[first_out + i].AsTensor();
    ops::CheckNoSelfOverlap(out);
    if (out.sizes() != result.sizes()) {
      const bool is_spare = result.dtype() == out.dtype() && result.IsDense() &&
                            result.identity()->is_unique() && result.storage()->is_unique() &&
                            result.storage()->is_allocated();
      out.Rebind(is_spare ? result : context.EmptyLike(result, out.dtype()));
    }
    WriteBack(context, result, out);
    results[i] = out;
  }
}

Value CopyOfViews(Context& context, const Value& views) {
  const auto copy = [&](const Value& view) {
    return ops::Clone(context, view.AsTensor(), MemoryFormat::kRowMajor);
  };
  if (!views.is(Value::kList)) return copy(views);
  std::vector<Value> copies;
  for (const Value& view : views.AsList().items()) copies.emplace_back(copy(view));
  return Value::NewList(std::move(copies));
}

}  // namespace

void CallDerived(const Operator& op, Context& context, Arguments arguments, Value* results) {
  switch (op.form) {
    case Form::kDirect:
      return Invoke(op, context, arguments, results);
    case Form::kOut:
    case Form::kOutAsDType:
      return CallOut(op, context, arguments, results);
    case Form::kOnCopy:
      // It has an `out` form too: scatter.src_out is made from scatter_.src.
      return (op.signature.parameters.back().is_out() ? CallOut : CallOnCopy)(op, context,
                                                                              arguments, results);
    case Form::kCopyOfView:
      Invoke(op, context, arguments, results);
      *results = CopyOfViews(context, *results);
      return;
    case Form::kInPlaceAvoided:
      Invoke(op, context, arguments, results);
      *results = Conform(context, results->AsTensor(), arguments[0].AsTensor());
      return;
    case Form::kInPlace:
      RunInto(op, context, arguments, arguments[0].AsTensor(),
              [&] { Invoke(op, context, arguments, results); });
      WriteBack(context, results->AsTensor(), arguments[0].AsTensor());
      *results = arguments[0];
      return;
    case Form::kInPlaceView:
      Invoke(op, context, arguments, results);
      arguments[0].AsTensor().Rebind(results->AsTensor());
      *results = arguments[0];
      return;
  }
}

void FailMissing(const Operator& op) {
  Fail(ErrorCode::kMissingOperator, "this build of mrt lacks the operator ", op.name());
}

void AppendDefaults(const Operator& op, std::vector<Value>& arguments) {
  const Signature& signature = op.signature;
  for (size_t i = arguments.size(); i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    MRT_CHECK(parameter.default_value, op.name(), " needs the argument ", parameter.name);
    arguments.push_back(*parameter.default_value);
  }
  MRT_CHECK(signature.variadic || arguments.size() == signature.parameters.size(), op.name(),
            " takes ", signature.parameters.size(), " arguments, not ", arguments.size());
}

std::vector<Value> Call(const Operator& op, Context& context, std::vector<Value> arguments) {
  AppendDefaults(op, arguments);
  std::vector<Value> results(op.signature.results.size());
  Call(op, context, ArgumentList(std::move(arguments)).view(), results.data());
  return results;
}

}  // namespace mrt
