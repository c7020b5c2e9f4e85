#include "cc/ops/call.h"

#include "cc/ops/engine/copy.h"

namespace mrt {
namespace {

void Invoke(const Operator& op, Context& context, Arguments arguments, Value* results) {
  op.implementation->Invoke(context, arguments, results);
}

void CheckFits(const Tensor& result, const Tensor& target) {
  MRT_CHECK(result.sizes() == target.sizes() && CanCast(result.dtype(), target.dtype()),
            "a result of ", result, " cannot be written to ", target);
}

void WriteBack(Context& context, const Tensor& result, const Tensor& target) {
  if (result.Is(target)) return;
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
  // PyTorch gives these a row-major result, and the others the layout of their input.
  const std::string_view name = op.signature.base_name();
  const bool row_major = name.starts_with("aten::scatter") || name == "aten::index_add" ||
                         name == "aten::index_copy" || name == "aten::index_reduce";
  ArgumentList on_copy(arguments);
  on_copy.values()[0] = ops::Clone(context, arguments[0].AsTensor(),
                                   row_major ? MemoryFormat::kRowMajor : MemoryFormat::kPreserve);
  Invoke(op, context, on_copy.view(), results);
}

void CallOut(const Operator& op, Context& context, Arguments arguments, Value* results) {
  const size_t count = op.signature.results.size();
  const size_t first_out = arguments.size() - count;
  if (op.form == Form::kOutAsDType) {
    ArgumentList with_options(arguments.First(first_out));
    with_options.values().emplace_back(static_cast<int>(arguments[first_out].AsTensor().dtype()));
    with_options.values().resize(first_out + 4);  // No layout, device or pinning.
    Invoke(op, context, with_options.view(), results);
  } else {
    (op.form == Form::kOnCopy ? CallOnCopy : Invoke)(op, context, arguments.First(first_out),
                                                     results);
  }
  for (size_t i = 0; i < count; ++i) {
    const Tensor& result = results[i].AsTensor();
    const Tensor& out = arguments[first_out + i].AsTensor();
    ops::CheckNoSelfOverlap(out);
    if (out.sizes() != result.sizes()) out.Rebind(context.EmptyLike(result, out.dtype()));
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
  MRT_REQUIRE(op.implementation, kMissingOperator, "this build of mrt lacks the operator ",
              op.name());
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
      Invoke(op, context, arguments, results);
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
