#include "cc/vm/interpreter.h"

#include "cc/ir/instance.h"
#include "cc/ops/call.h"
#include "cc/vm/containers.h"

namespace mrt::vm {
namespace {

using ir::Node;

Arguments ArgumentsOf(const Code& code, const Site& site, const Value* registers) {
  return {registers, code.arguments.data() + site.first_argument, site.argument_count};
}

std::vector<Value> Collect(Arguments arguments) {
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) values.push_back(arguments[i]);
  return values;
}

Value NewDict(Arguments arguments, const TypeRef& type) {
  Ref<Dict> dict = Make<Dict>(type);
  for (size_t i = 0; i < arguments.size(); i += 2) dict->Set(arguments[i], arguments[i + 1]);
  return dict;
}

Value NewObject(const Node& node) {
  Ref<Object> object = Make<Object>(node.type);
  object->slot_names = node.type->fields;
  return object;
}

void Unpack(const Value& sequence, size_t count, Value* results) {
  const std::vector<Value>& items = sequence.AsSequence();
  MRT_CHECK(items.size() == count, "expected ", count, " values to unpack, but got ", sequence);
  std::copy(items.begin(), items.end(), results);
}

[[gnu::noinline]] void RunNode(const Node& node, Arguments arguments, Value* results) {
  switch (node.kind) {
    case Node::kGetAttribute:
      *results = arguments[0].AsObject().slot(node.slot);
      return;
    case Node::kSetAttribute:
      return arguments[0].AsObject().SetSlot(node.slot, arguments[1]);
    case Node::kNewObject:
      *results = NewObject(node);
      return;
    case Node::kNewTuple:
      *results = Value::NewTuple(Collect(arguments), node.type);
      return;
    case Node::kNewList:
      *results = Value::NewList(Collect(arguments), node.type);
      return;
    case Node::kNewDict:
      *results = NewDict(arguments, node.type);
      return;
    case Node::kUnpack:
      return Unpack(arguments[0], node.outputs.size(), results);
    case Node::kIsInstance:
      *results = ir::IsInstance(arguments[0], *node.type);
      return;
    default:
      Fail(ErrorCode::kInternal, "a node was lowered to the wrong instruction");
  }
}

}  // namespace

[[gnu::cold]] std::string Step::ArgumentText() const { return Join(Collect(arguments)); }

Interpreter::Interpreter(Host& host, Context& context, int64_t max_call_depth)
    : host_(host), context_(context), max_call_depth_(max_call_depth) {
  context_.allocator().SetCensus(this);
}

Interpreter::~Interpreter() { context_.allocator().SetCensus(nullptr); }

Value Interpreter::Run(const Code& code, std::span<const Value> arguments) {
  try {
    Enter(code, arguments.size());
    std::copy(arguments.begin(), arguments.end(), stack_.back().registers.begin());
    while (true) {
      Execute();
      const Frame& frame = stack_.back();
      if (frame.at->opcode == Opcode::kCall) {
        EnterCall(frame.code->sites[frame.at->a],
                  *frame.code->nodes[frame.at - frame.code->instructions.data()]);
        continue;
      }
      Value result = Leave(frame.at->b);
      if (stack_.empty()) return result;
      Frame& caller = stack_.back();
      caller.registers[caller.code->sites[caller.at++->a].first_result] = std::move(result);
    }
  } catch (Error& error) {
    Explain(error);
    throw;
  } catch (...) {
    stack_.clear();
    throw;
  }
}

void Interpreter::Enter(const Code& code, size_t argument_count) {
  MRT_CHECK(argument_count == code.function.parameters.size(), code.function.name, " takes ",
            code.function.parameters.size(), " arguments, not ", argument_count);
  MRT_REQUIRE(std::ssize(stack_) < max_call_depth_, kLimitExceeded, "calls are nested more than ",
              max_call_depth_, " deep");
  CountStep();
  std::vector<std::vector<Value>>& idle = idle_[&code];
  if (idle.empty()) {
    context_.allocator().CheckAffordable(
        CheckedMul(code.register_count * sizeof(Value), stack_.size() + 1));
    std::vector<Value> registers(code.register_count);
    for (const auto& [home, constant] : code.constants) registers[home] = host_.Localize(constant);
    idle.push_back(std::move(registers));
  }
  stack_.push_back({&code, {}, code.instructions.data()});
  stack_.back().registers = std::move(idle.back());
  idle.pop_back();
}

void Interpreter::EnterCall(const Site& site, const Node& node) {
  // Moving a frame does not move its registers.
  const Arguments arguments =
      ArgumentsOf(*stack_.back().code, site, stack_.back().registers.data());
  Enter(host_.FindCode(node.kind == Node::kCall
                           ? node.name
                           : Concat(arguments[0].AsObject().class_name(), ".", node.name)),
        arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) stack_.back().registers[i] = arguments[i];
}

Value Interpreter::Leave(Register result) {
  Frame& frame = stack_.back();
  Value value = std::move(frame.registers[result]);
  idle_[frame.code].push_back(std::move(frame.registers));
  stack_.pop_back();
  return value;
}

inline void Interpreter::CountStep() {
  MRT_REQUIRE(--steps_left_ >= 0, kLimitExceeded,
              "the model's code runs longer than the step limit allows");
  context_.CheckInterrupt();
}

// In batches, since the allocator takes a lock.
void Interpreter::Claim(const Value& value) {
  constexpr int64_t kBatch = 4096;
  unclaimed_bytes_ += ShallowBytes(value);
  if (unclaimed_bytes_ >= kBatch)
    context_.allocator().CheckAffordable(std::exchange(unclaimed_bytes_, 0));
}

void Interpreter::GuardStore(const Value& target, const Value& value, bool items_only) {
  if (!value.is_container()) return Claim(value);
  RefuseCycle(target, items_only ? std::span(value.AsContainer().items()) : std::span(&value, 1));
}

int64_t Interpreter::CountBytes() const {
  Walk walk;
  int64_t bytes = 0;
  for (const Frame& frame : stack_) walk.Add(frame.registers);
  host_.ForEachState([&](const Value& value) { walk.Add({&value, 1}); });
  while (const Value* value = walk.Next()) bytes += ShallowBytes(*value);
  return bytes;
}

[[gnu::cold]] void Interpreter::CallAloud(const Node& node, Arguments arguments, Value* results) {
  const auto now = [] { return Context::Clock::now().time_since_epoch(); };
  const auto start = now();
  Call(*node.op, context_, arguments, results);
  listener_->Hear({node, arguments, {results, node.outputs.size()}, start, now()});
}

// Runs the top frame up to a call or its return. Whatever can take long is preceded by a check for
// interrupts: each operator, and each backward jump.
void Interpreter::Execute() {
  Frame& frame = stack_.back();
  const Code& code = *frame.code;
  const Instruction* const start = code.instructions.data();
  Value* const registers = frame.registers.data();
  const Instruction* at = frame.at;

  // Each handler jumps straight to the next, so an instruction takes one branch and not a switch's
  // three.
  // clang-format off
#define MRT_LABEL(name, ...) &&name,  // NOLINT(bugprone-macro-parentheses)
  static const void* const kHandlers[] = {MRT_INSTRUCTIONS(MRT_LABEL)};
// NOLINTBEGIN(bugprone-macro-parentheses): it is a statement.
#define MRT_GO_TO(instruction) \
  goto* kHandlers[static_cast<int>((frame.at = at = (instruction))->opcode)]
  // NOLINTEND(bugprone-macro-parentheses)
  MRT_GO_TO(at);

Operator: {
  const Site& site = code.sites[at->a];
  context_.CheckInterrupt();
  if (listener_) [[unlikely]] {
    CallAloud(*code.nodes[at - start], ArgumentsOf(code, site, registers),
              registers + site.first_result);
  } else {
    Call(*site.op, context_, ArgumentsOf(code, site, registers), registers + site.first_result);
  }
  MRT_GO_TO(at + 1);
}
Node:
  RunNode(*code.nodes[at - start], ArgumentsOf(code, code.sites[at->a], registers),
          registers + code.sites[at->a].first_result);
  MRT_GO_TO(at + 1);
Call:
Return:
  return;
Copy:
  registers[at->a] = registers[at->b];
  MRT_GO_TO(at + 1);
Move:
  registers[at->a] = std::move(registers[at->b]);
  MRT_GO_TO(at + 1);
Clear:
  if (registers[at->a].is(Value::kTensor)) context_.Offer(registers[at->a].AsTensor());
  registers[at->a] = Value();
  MRT_GO_TO(at + 1);
Claim:
  Claim(registers[at->a]);
  MRT_GO_TO(at + 1);
Store:
  GuardStore(registers[at->a], registers[at->b], at->c != 0);
  MRT_GO_TO(at + 1);
Jump:
  MRT_GO_TO(start + at->a);
JumpUnless:
  if (registers[at->b].AsBool()) MRT_GO_TO(at + 1);
  MRT_GO_TO(start + at->a);
EnterLoop: {
  Value* const loop = registers + at->b;
  loop[0] = 0;
  if (loop[1].AsInt() > 0 && loop[2].AsBool()) MRT_GO_TO(at + 1);
  MRT_GO_TO(start + at->a);
}
NextTurn: {
  CountStep();
  Value* const loop = registers + at->b;
  const int64_t index = loop[0].AsInt() + 1;
  loop[0] = index;
  if (index < loop[1].AsInt() && loop[2].AsBool()) MRT_GO_TO(start + at->a);
  MRT_GO_TO(at + 1);
}
#define MRT_SCALAR_HANDLER(name, read, result) \
  name: {                                      \
    const auto x = registers[at->b].read();    \
    const auto y = registers[at->c].read();    \
    registers[at->a] = (result);               \
    MRT_GO_TO(at + 1);                         \
  }
#define MRT_INT_HANDLER(name, operator_name, result) MRT_SCALAR_HANDLER(name, AsInt, result)
#define MRT_FLOAT_HANDLER(name, operator_name, result) MRT_SCALAR_HANDLER(name, AsFloat, result)
  MRT_INT_INSTRUCTIONS(MRT_INT_HANDLER)
  MRT_FLOAT_INSTRUCTIONS(MRT_FLOAT_HANDLER)
  // clang-format on
}

[[gnu::cold]] void Interpreter::Explain(Error& error) {
  constexpr size_t kMostFrames = 8;
  const std::vector<Frame> stack = std::exchange(stack_, {});
  for (size_t depth = 0; depth < std::min(stack.size(), kMostFrames); ++depth) {
    const Frame& frame = stack[stack.size() - 1 - depth];
    const Node* node = frame.code->nodes[frame.at - frame.code->instructions.data()];
    if (!node) continue;
    if (frame.at->opcode == Opcode::kOperator && !node->Raises()) {
      const Arguments arguments =
          ArgumentsOf(*frame.code, frame.code->sites[frame.at->a], frame.registers.data());
      error.AddContext(Concat("in ", node->op->name(), "(", Join(Collect(arguments)), ")"));
    }
    for (const std::string& line : host_.Describe(node->location)) error.AddContext(line);
  }
}

}  // namespace mrt::vm
