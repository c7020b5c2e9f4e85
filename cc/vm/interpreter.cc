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
  if ((unclaimed_bytes_ += ShallowBytes(value)) >= kBatch)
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

void Interpreter::CallProfiled(const Operator& op, Arguments arguments, Value* results) {
  const auto start = Context::Clock::now();
  Call(op, context_, arguments, results);
  profiler_->Record(op, arguments, start, Context::Clock::now());
}

// Runs the top frame up to a call or its return. Whatever can take long is preceded by a check for
// interrupts: each operator, and each backward jump.
void Interpreter::Execute() {
  Frame& frame = stack_.back();
  const Code& code = *frame.code;
  const Instruction* const start = code.instructions.data();
  Value* const registers = frame.registers.data();
  for (const Instruction* next = frame.at;;) {
    frame.at = next;
    const auto [opcode, a, b, c] = *next++;
    switch (opcode) {
      case Opcode::kOperator: {
        const Site& site = code.sites[a];
        context_.CheckInterrupt();
        if (profiler_) [[unlikely]] {
          CallProfiled(*site.op, ArgumentsOf(code, site, registers), registers + site.first_result);
        } else {
          Call(*site.op, context_, ArgumentsOf(code, site, registers),
               registers + site.first_result);
        }
        break;
      }
      case Opcode::kNode:
        RunNode(*code.nodes[frame.at - start], ArgumentsOf(code, code.sites[a], registers),
                registers + code.sites[a].first_result);
        break;
      case Opcode::kCall:
      case Opcode::kReturn:
        return;
      case Opcode::kCopy:
        registers[a] = registers[b];
        break;
      case Opcode::kMove:
        registers[a] = std::move(registers[b]);
        break;
      case Opcode::kClear:
        if (registers[a].is(Value::kTensor)) context_.Offer(registers[a].AsTensor());
        registers[a] = Value();
        break;
      case Opcode::kClaim:
        Claim(registers[a]);
        break;
      case Opcode::kStore:
        GuardStore(registers[a], registers[b], c != 0);
        break;
      case Opcode::kJump:
        next = start + a;
        break;
      case Opcode::kJumpUnless:
        if (!registers[b].AsBool()) next = start + a;
        break;
      case Opcode::kEnterLoop:
        registers[b] = 0;
        if (registers[b + 1].AsInt() <= 0 || !registers[b + 2].AsBool()) next = start + a;
        break;
      case Opcode::kNextTurn: {
        CountStep();
        const int64_t index = registers[b].AsInt() + 1;
        registers[b] = index;
        if (index < registers[b + 1].AsInt() && registers[b + 2].AsBool()) next = start + a;
        break;
      }
#define MRT_SCALAR_CASE(name, read, result) \
  case Opcode::k##name: {                   \
    const auto x = registers[b].read();     \
    const auto y = registers[c].read();     \
    registers[a] = (result);                \
    break;                                  \
  }
#define MRT_INT_CASE(name, operator_name, result) MRT_SCALAR_CASE(name, AsInt, result)
#define MRT_FLOAT_CASE(name, operator_name, result) MRT_SCALAR_CASE(name, AsFloat, result)
        MRT_INT_INSTRUCTIONS(MRT_INT_CASE)
        MRT_FLOAT_INSTRUCTIONS(MRT_FLOAT_CASE)
      default:
        __builtin_unreachable();
    }
  }
}

void Interpreter::Explain(Error& error) {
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
