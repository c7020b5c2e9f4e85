#include "cc/runtime/recording/recorder.h"

#include <algorithm>
#include <numeric>

#include "cc/ops/call.h"
#include "cc/ops/engine/copy.h"
#include "cc/runtime/recording/composite.h"

namespace mrt {
namespace {

// Another identity, which later changes to the tensor's shape do not reach.
Tensor Twin(const Tensor& tensor) {
  return tensor.View(tensor.sizes(), tensor.strides(), tensor.offset());
}

bool Coincide(const Tensor& a, const Tensor& b) {
  return a.sizes() == b.sizes() && a.strides() == b.strides() && a.offset() == b.offset();
}

bool IgnoresElements(const Signature& signature) {
  constexpr std::string_view kNames[] = {"aten::_shape_as_tensor",
                                         "aten::dim",
                                         "aten::empty_like",
                                         "aten::full_like",
                                         "aten::get_device",
                                         "aten::len",
                                         "aten::new_empty",
                                         "aten::new_full",
                                         "aten::new_ones",
                                         "aten::new_zeros",
                                         "aten::numel",
                                         "aten::ones_like",
                                         "aten::size",
                                         "aten::stride",
                                         "aten::zeros_like",
                                         "aten::is_complex",
                                         "aten::is_contiguous",
                                         "aten::is_floating_point",
                                         "prim::device",
                                         "prim::dtype",
                                         "prim::layout",
                                         "prim::requires_grad",
                                         "prim::shape"};
  const std::string_view name = signature.base_name();
  return name.starts_with("prim::is_") || std::ranges::count(kNames, name) > 0;
}

// MegEngine has nothing like these. StandIn finds any view's elements once they are read.
bool IsOddView(const Operator& op) {
  return op.name() == "aten::as_strided" || op.name() == "aten::diagonal" ||
         op.name() == "aten::unfold";
}

// Operators on containers take items of any type, and never look into a tensor.
bool IsGeneric(const Type& type) {
  return type.kind == Type::kAny || type.kind == Type::kVariable ||
         std::ranges::any_of(type.elements, [](const TypeRef& each) { return IsGeneric(*each); });
}

// The value, or the items of a list. No operator reads tensors that lie deeper.
std::span<const Value> Items(const Value& value) {
  return value.is(Value::kList) ? std::span(value.AsSequence()) : std::span(&value, 1);
}

}  // namespace

void Recorder::NameConstant(const Tensor& tensor, const std::string& name) {
  if (tensor.storage()->is_frozen())
    trace_.constant_names.emplace(StandIn(tensor).identity(), name);
}

Tensor Recorder::Follow(const Tensor& tensor) {
  Tensor stand_in = Twin(tensor);
  const Memory& memory =
      memories_.try_emplace(tensor.storage().get(), Memory{stand_in, stand_in}).first->second;
  followed_[tensor.identity()] = {tensor, stand_in, memory.writes};
  return stand_in;
}

bool Recorder::IsFollowed(const Value& value) const {
  return value.is(Value::kTensor) && memories_.contains(value.AsTensor().storage().get());
}

// Where each of the view's elements is in the row-major order of the whole.
Tensor Recorder::PlacesIn(const Memory& memory, const Tensor& view) {
  const Tensor& whole = memory.whole;
  const Tensor places =
      ops::Full(context_, DType::kInt64, {whole.storage()->size() / whole.element_size()}, 0);
  const Tensor counted = context_.Empty(DType::kInt64, whole.sizes());
  std::iota(counted.mutable_data<int64_t>(), counted.mutable_data<int64_t>() + counted.numel(), 0);
  ops::Copy(context_, counted, places.View(whole.sizes(), whole.strides(), whole.offset()));
  return ops::Clone(context_, places.View(view.sizes(), view.strides(), view.offset()),
                    MemoryFormat::kRowMajor);
}

Tensor Recorder::StandIn(const Tensor& tensor) {
  const auto in_memory = memories_.find(tensor.storage().get());
  if (in_memory == memories_.end()) {
    if (!tensor.storage()->is_frozen())
      return ops::Clone(context_, tensor, MemoryFormat::kRowMajor);
    const auto [known, is_new] = frozen_.try_emplace(tensor.identity());
    if (is_new) known->second = {tensor, Twin(ops::Contiguous(context_, tensor))};
    return known->second.stand_in;
  }
  const Memory& memory = in_memory->second;
  const auto known = followed_.find(tensor.identity());
  if (known != followed_.end() && known->second.writes == memory.writes)
    return known->second.stand_in;
  if (Coincide(tensor, memory.whole)) return memory.stand_in;
  // It is an odd view, or has been written through another.
  Tensor stand_in = Follow(tensor);
  trace_.calls.push_back(
      {operators_.Find("aten::take"), {memory.stand_in, PlacesIn(memory, tensor)}, {stand_in}});
  return stand_in;
}

Value Recorder::StandIn(const Value& value) {
  std::vector<Value> items;
  for (const Value& item : Items(value))
    items.push_back(item.is(Value::kTensor) ? StandIn(item.AsTensor()) : item);
  return value.is(Value::kList) ? Value::NewList(std::move(items)) : items[0];
}

// A constant, such as a tensor of zeros, stops being one.
void Recorder::BeforeWrite(const Tensor& target) {
  if (IsFollowed(target)) return;
  const Tensor whole = target.View({target.storage()->size() / target.element_size()}, {1}, 0);
  Memory memory = {whole, StandIn(whole)};
  memories_.emplace(target.storage().get(), std::move(memory));
}

Tensor Recorder::AfterWrite(const Tensor& target) {
  const auto found = memories_.find(target.storage().get());
  if (found == memories_.end()) return Follow(target);  // It was resized.
  Memory& memory = found->second;
  ++memory.writes;
  Tensor stand_in = Follow(target);
  if (Coincide(target, memory.whole)) return memory.stand_in = stand_in;
  const Tensor before = std::exchange(memory.stand_in, Twin(memory.whole));
  write_backs_.push_back({operators_.Find("aten::put"),
                          {before, PlacesIn(memory, target), stand_in, false},
                          {memory.stand_in}});
  return stand_in;
}

Value Recorder::FollowResult(const Value& result, const Tensor& written) {
  std::vector<Value> items;
  for (const Value& item : Items(result)) {
    const bool is_written = item.identity() && item.identity() == written.identity();
    items.push_back(is_written                ? AfterWrite(written)
                    : item.is(Value::kTensor) ? Follow(item.AsTensor())
                                              : item);
  }
  return result.is(Value::kList) ? Value::NewList(std::move(items)) : items[0];
}

bool Recorder::ReadsFollowed(const Operator& op, Arguments arguments) const {
  const Signature& signature = op.signature;
  if (IgnoresElements(signature)) return false;
  if (op.name() == "prim::tolist") return arguments.size() > 0 && IsFollowed(arguments[0]);
  const bool takes_only_kind =
      signature.base_name().ends_with("_as") || op.name() == "aten::to.other";
  for (size_t i = 0; i < (takes_only_kind ? 1 : signature.parameters.size()); ++i) {
    if (IsGeneric(*signature.parameters[i].type)) continue;
    if (std::ranges::any_of(Items(arguments[i]),
                            [&](const Value& item) { return IsFollowed(item); }))
      return true;
  }
  return false;
}

// The model goes on with the operator's own results, so that their strides are what it expects.
bool Recorder::RecordInParts(const Operator& op, Arguments arguments,
                             std::span<const Value> results) {
  const std::vector<Tensor> parts = Composite(*this, op, arguments).Decompose();
  for (size_t i = 0; i < parts.size(); ++i) {
    if (results[i].is_none()) continue;
    const Tensor& result = results[i].AsTensor();
    const Tensor part = StandIn(parts[i]);
    trace_.calls.push_back({operators_.Find("aten::reshape"),
                            {part, Value::NewIntList(result.sizes())},
                            {Follow(result)}});
  }
  return !parts.empty();
}

Value Recorder::Call(std::string_view name, std::vector<Value> arguments) {
  const Operator& op = *operators_.Find(name);
  AppendDefaults(op, arguments);
  Value result;
  Call(op, ArgumentList(std::move(arguments)).view(), &result);
  return result;
}

void Recorder::Call(const Operator& op, Arguments arguments, Value* results) {
  const Signature& signature = op.signature;
  if (IsOddView(op) || (!signature.random && !ReadsFollowed(op, arguments)))
    return mrt::Call(op, context_, arguments, results);

  megengine::Trace::Call call{&op};
  Tensor written;
  for (size_t i = 0; i < arguments.size(); ++i) {
    call.arguments.push_back(StandIn(arguments[i]));
    if (i < signature.parameters.size() && signature.parameters[i].access == Parameter::kWritten &&
        arguments[i].is(Value::kTensor) && !signature.reshapes) {
      MRT_REQUIRE(!written.defined(), kUnsupported, "a MegEngine graph cannot express ", op.name());
      written = arguments[i].AsTensor();
    }
  }
  if (written.defined()) BeforeWrite(written);
  mrt::Call(op, context_, arguments, results);
  const std::span<const Value> made(results, signature.results.size());
  if (RecordInParts(op, arguments, made)) return;
  for (const Value& result : made) call.results.push_back(FollowResult(result, written));
  trace_.calls.push_back(std::move(call));
  std::ranges::move(std::exchange(write_backs_, {}), std::back_inserter(trace_.calls));
}

}  // namespace mrt
