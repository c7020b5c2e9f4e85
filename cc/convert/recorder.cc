#include "cc/convert/recorder.h"

#include <algorithm>
#include <numeric>

#include "cc/ops/call.h"
#include "cc/ops/copy/copy.h"

namespace mrt {
namespace {

// Another identity, which later changes to the tensor's shape do not reach.
Tensor Twin(const Tensor& tensor) {
  return tensor.View(tensor.sizes(), tensor.strides(), tensor.offset());
}

bool Coincide(const Tensor& a, const Tensor& b) {
  return a.sizes() == b.sizes() && a.strides() == b.strides() && a.offset() == b.offset();
}

// What a call that writes would leave in its target, as another operator's result.
const Operator& WithoutWrite(OperatorSet& operators, const Operator& op) {
  std::string name(op.signature.base_name());
  if (name.starts_with("aten::__i")) name.erase(8, 1);
  if (name.ends_with('_') && !name.ends_with("__")) name.pop_back();
  const std::vector<Parameter>& all = op.signature.parameters;
  const std::span inputs(all.begin(), std::ranges::find_if(all, &Parameter::is_out));
  const auto same_type = [](const Parameter& a, const Parameter& b) { return *a.type == *b.type; };
  for (const Operator* other : operators.Overloads(name)) {
    if (!other->signature.WritesArguments() &&
        std::ranges::equal(other->signature.parameters, inputs, same_type))
      return *other;
  }
  return op;
}

// A graph has nothing like these. StandIn finds any view's elements once they are read.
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

ir::Var Recorder::NewVar(const Tensor& example) {
  const ir::Var var = function_.NewVar();
  function_.variables[var].facts =
      std::make_shared<Facts>(Facts::OfTensor(example.dtype(), example.sizes()));
  return var;
}

void Recorder::Add(const char* name, const ir::Vars& inputs, ir::Var output) {
  function_.body.nodes.push_back(function_.MakeCall(*operators_.Find(name), inputs, {}));
  function_.body.nodes.back().outputs = {output};
}

ir::Var Recorder::Follow(const Tensor& tensor) {
  const ir::Var stand_in = NewVar(tensor);
  const Memory& memory =
      memories_.try_emplace(tensor.storage().get(), Memory{Twin(tensor), stand_in}).first->second;
  followed_[tensor.identity()] = {tensor, stand_in, memory.writes};
  return stand_in;
}

bool Recorder::IsFollowed(const Value& value) const {
  return value.is(Value::kTensor) && memories_.contains(value.AsTensor().storage().get());
}

// Where each of the view's elements is in the row-major order of the whole.
ir::Var Recorder::PlacesIn(const Memory& memory, const Tensor& view) {
  const Tensor& whole = memory.whole;
  const Tensor places =
      ops::Full(context_, DType::kInt64, {whole.storage()->size() / whole.element_size()}, 0);
  const Tensor counted = context_.Empty(DType::kInt64, whole.sizes());
  std::iota(counted.mutable_data<int64_t>(), counted.mutable_data<int64_t>() + counted.numel(), 0);
  ops::Copy(context_, counted, places.View(whole.sizes(), whole.strides(), whole.offset()));
  return function_.NewConstant(ops::Clone(
      context_, places.View(view.sizes(), view.strides(), view.offset()), MemoryFormat::kRowMajor));
}

ir::Var Recorder::StandIn(const Tensor& tensor) {
  const auto in_memory = memories_.find(tensor.storage().get());
  if (in_memory == memories_.end())
    return function_.NewConstant(tensor.storage()->is_frozen() ? Twin(tensor)
                                                               : ops::Clone(context_, tensor));
  const Memory& memory = in_memory->second;
  const auto known = followed_.find(tensor.identity());
  if (known != followed_.end() && known->second.writes == memory.writes)
    return known->second.stand_in;
  if (Coincide(tensor, memory.whole)) return memory.stand_in;
  // It is an odd view, or has been written through another.
  const ir::Var stand_in = Follow(tensor);
  Add("aten::take", {memory.stand_in, PlacesIn(memory, tensor)}, stand_in);
  return stand_in;
}

ir::Var Recorder::StandIn(const Value& value) {
  if (value.is(Value::kTensor)) return StandIn(value.AsTensor());
  if (!value.is(Value::kList)) return function_.NewConstant(value);
  if (std::ranges::none_of(Items(value), [](const Value& item) { return item.is(Value::kTensor); }))
    return function_.NewConstant(Value::NewList(value.AsSequence()));
  ir::Node list = {.kind = ir::Node::kNewList};
  for (const Value& item : Items(value)) list.inputs.push_back(StandIn(item));
  list.outputs = {function_.NewVar()};
  return function_.body.nodes.emplace_back(std::move(list)).outputs[0];
}

// A constant, such as a tensor of zeros, stops being one.
void Recorder::BeforeWrite(const Tensor& target) {
  if (IsFollowed(target)) return;
  const Tensor whole = target.View({target.storage()->size() / target.element_size()}, {1}, 0);
  Memory memory = {whole, StandIn(whole)};
  memories_.emplace(target.storage().get(), std::move(memory));
}

// `written` may have another dtype.
void Recorder::AfterWrite(const Tensor& target, ir::Var written) {
  const auto found = memories_.find(target.storage().get());
  const bool was_resized = found == memories_.end();
  Memory* const memory = was_resized ? nullptr : &found->second;
  if (memory) ++memory->writes;
  const ir::Var stand_in = Follow(target);
  Add("aten::to.dtype", {written, function_.NewConstant(static_cast<int>(target.dtype()))},
      stand_in);
  if (!memory) return;
  const bool is_whole = Coincide(target, memory->whole);
  const ir::Var before =
      std::exchange(memory->stand_in, is_whole ? stand_in : NewVar(memory->whole));
  if (!is_whole) Add("aten::put", {before, PlacesIn(*memory, target), stand_in}, memory->stand_in);
}

bool Recorder::ReadsFollowed(const Operator& op, Arguments arguments) const {
  const Signature& signature = op.signature;
  if (op.name() == "prim::tolist") return arguments.size() > 0 && IsFollowed(arguments[0]);
  size_t count = signature.parameters.size();
  for (size_t i = 0; signature.outline && i < signature.parameters.size(); ++i) {
    if (i == 0 || signature.parameters[i].type->kind == Type::kTensor) count = i;
  }
  for (size_t i = 0; i < count; ++i) {
    if (IsGeneric(*signature.parameters[i].type)) continue;
    if (std::ranges::any_of(Items(arguments[i]),
                            [&](const Value& item) { return IsFollowed(item); }))
      return true;
  }
  return false;
}

void Recorder::Call(const Operator& op, Arguments arguments, Value* results) {
  const Signature& signature = op.signature;
  if (IsOddView(op) || (!signature.random && !ReadsFollowed(op, arguments)))
    return mrt::Call(op, context_, arguments, results);
  ir::Node node = {.op = signature.WritesArguments() ? &WithoutWrite(operators_, op) : &op};
  Tensor written;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (signature.variadic || i < node.op->signature.parameters.size())
      node.inputs.push_back(StandIn(arguments[i]));
    if (i < signature.parameters.size() && signature.parameters[i].access == Parameter::kWritten &&
        arguments[i].is(Value::kTensor) && !signature.reshapes) {
      MRT_REQUIRE(!written.defined(), kUnsupported, "a graph cannot express ", op.name());
      written = arguments[i].AsTensor();
    }
  }
  if (written.defined()) BeforeWrite(written);
  mrt::Call(op, context_, arguments, results);

  const auto follow = [&](const Value& result) {
    return result.is(Value::kTensor) ? Follow(result.AsTensor()) : function_.NewVar();
  };
  if (signature.results.empty() || std::ranges::none_of(Items(results[0]), [](const Value& item) {
        return item.is(Value::kTensor);
      })) {
    value_readers.insert(op.name());
    return;
  }
  for (const Value& result : std::span(results, signature.results.size()))
    node.outputs.push_back(written.defined() ? function_.NewVar() : follow(result));
  const ir::Var first = function_.body.nodes.emplace_back(std::move(node)).outputs[0];
  if (written.defined()) AfterWrite(written, first);
  if (!results[0].is(Value::kList)) return;
  ir::Node unpack = {.kind = ir::Node::kUnpack, .inputs = {first}};
  for (const Value& item : Items(results[0])) unpack.outputs.push_back(follow(item));
  function_.body.nodes.push_back(std::move(unpack));
}

}  // namespace mrt
