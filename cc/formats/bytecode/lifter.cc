#include "cc/formats/bytecode/lifter.h"

#include <algorithm>
#include <tuple>

#include "cc/base/limits.h"
#include "cc/ir/branches.h"

namespace mrt::bytecode {
namespace {

using ir::Block;
using ir::kNoVar;
using ir::Node;
using ir::Var;
using ir::Vars;

// No instruction moves more values than this: the flatbuffer holds most counts in 16 bits.
constexpr int64_t kMostValues = 1 << 16;
constexpr int64_t kMostRegisters = 1 << 22;

class Lifter {
 public:
  Lifter(const Code& code, const Dialect& dialect, OperatorSet& operators, int operator_version,
         uint32_t unit)
      : code_(code),
        dialect_(dialect),
        operators_(operators),
        unit_(unit),
        constants_(code.constants.size(), kNoVar) {
    resolved_.reserve(code.operators.size());
    for (size_t i = 0; i < code.operators.size(); ++i) {
      resolved_.push_back(operators.Find(
          dialect[i] ? dialect[i]->current_name() : code.operators[i].name, operator_version));
    }
  }

  ir::Function Run() {
    Check(!code_.instructions.empty() && code_.instructions.back().opcode == Opcode::kReturn,
          "it does not end by returning");
    function_.name = code_.name;
    function_.parameters = code_.parameters ? *code_.parameters : GuessParameters();
    function_.result_type = code_.result_type ? code_.result_type : Type::Of(Type::kAny);
    function_.body = LiftBlock(0, code_.instructions.size() - 1, function_.parameters.size());
    ir::NestBranches(function_);
    return std::move(function_);
  }

 private:
  void Check(bool condition, const char* fault) const {
    MRT_CHECK_FILE(condition, "the bytecode of ", code_.name, " is malformed at instruction ", at_,
                   ": ", fault);
  }

  template <typename T>
  const T& Entry(const std::vector<T>& table, int64_t index) const {
    Check(index >= 0 && index < std::ssize(table), "an index is outside its table");
    return table[index];
  }

  // Every function begins by storing its arguments.
  std::vector<Parameter> GuessParameters() const {
    const Instruction& first = code_.instructions[0];
    const int64_t count = first.opcode == Opcode::kStoreN ? first.n : 1;
    Check(count >= 0 && count <= kMostValues, "it has too many arguments");
    std::vector<Parameter> parameters;
    parameters.reserve(count);
    for (int64_t i = 0; i < count; ++i)
      parameters.push_back({i == 0 ? "self" : Concat("arg", i), Type::Of(Type::kAny)});
    return parameters;
  }

  // Values that the enclosing blocks have pushed are out of reach.
  int64_t Available() const { return stack_.size() - floor_; }

  Vars Pop(int64_t count) {
    Check(count >= 0 && count <= Available(), "it takes more values than the stack holds");
    Vars vars(stack_.end() - count, stack_.end());
    stack_.resize(stack_.size() - count);
    return vars;
  }

  Vars PushNew(int64_t count) {
    // Values must be stored or used, so a file cannot honestly make many more than it has code.
    Check(count >= 0 && count <= kMostValues && std::ssize(function_.variables) <= kMostRegisters,
          "it makes too many values");
    Vars vars;
    for (int64_t i = 0; i < count; ++i) vars.push_back(function_.NewVar());
    stack_.insert(stack_.end(), vars.begin(), vars.end());
    return vars;
  }

  void Store(int64_t first, int64_t count) {
    const Vars values = Pop(count);
    Check(first >= 0 && first + count <= kMostRegisters, "a register is out of range");
    if (first + count > std::ssize(registers_)) registers_.resize(first + count, kNoVar);
    for (const Var value : values) {
      Check(registers_[first] == kNoVar, "a register is stored twice");
      registers_[first++] = value;
    }
  }

  Var Constant(int64_t index) {
    const Value& value = Entry(code_.constants, index);
    if (constants_[index] == kNoVar) constants_[index] = function_.NewConstant(value);
    return constants_[index];
  }

  ir::Location Here() const { return {unit_, static_cast<uint32_t>(at_)}; }

  Node& Emit(Node::Kind kind, int64_t inputs, int64_t outputs) {
    Node node{.kind = kind, .inputs = Pop(inputs), .location = Here()};
    node.outputs = PushNew(outputs);
    return block_->nodes.emplace_back(std::move(node));
  }

  void EmitCall(const Operator& op, Vars inputs) {
    const Node& node =
        block_->nodes.emplace_back(function_.MakeCall(op, std::move(inputs), Here()));
    stack_.insert(stack_.end(), node.outputs.begin(), node.outputs.end());
  }

  // For the operators that have opcodes of their own.
  void EmitCall(std::string_view name, int64_t count) {
    EmitCall(*operators_.Find(name), Pop(count));
  }

  // The class name came later than the message, and some files push it without counting it.
  void LiftRaise() { EmitCall("prim::RaiseException", std::min<int64_t>(2, Available())); }

  // Several results are always stored at once, by the next instruction.
  int64_t ResultsStoredNext() const {
    const bool stored = at_ + 1 < end_ && code_.instructions[at_ + 1].opcode == Opcode::kStoreN;
    const int64_t count = stored ? code_.instructions[at_ + 1].n : 1;
    Check(count >= 0 && count <= kMostValues, "it makes too many values");
    return count;
  }

  Var DefaultOf(const Parameter& parameter) {
    Check(parameter.default_value.has_value(), "an operator lacks an argument");
    return function_.NewConstant(*parameter.default_value);
  }

  // Defaults stand for the parameters that the operator has gained.
  Vars PopOldArguments(const Signature& signature, const OldOperator& old) {
    Vars arguments(signature.parameters.size());
    for (size_t i = arguments.size(); i-- > 0;)
      arguments[i] = old.Had(i) ? Pop(1)[0] : DefaultOf(signature.parameters[i]);
    return arguments;
  }

  // Defaults stand between the arguments that were pushed and the `out` arguments after them.
  Vars PopArguments(const Signature& signature, int64_t count) {
    const std::vector<Parameter>& parameters = signature.parameters;
    if (signature.variadic) return Pop(count);
    if (count < 0) count = std::ssize(parameters);
    MRT_REQUIRE(count <= std::ssize(parameters), kUnsupported, "the file calls ", signature.name,
                " with ", count, " arguments, and mrt knows only ", parameters.size(),
                "; it comes from a newer PyTorch");
    const int64_t outs = std::count_if(parameters.begin(), parameters.end(),
                                       [](const Parameter& p) { return p.is_out(); });
    const Vars out_arguments = Pop(outs);
    Vars arguments = Pop(count - outs);
    while (arguments.size() + outs < parameters.size())
      arguments.push_back(DefaultOf(parameters[arguments.size()]));
    arguments.append(out_arguments.begin(), out_arguments.end());
    return arguments;
  }

  void LiftOperator(const Instruction& instruction) {
    const OperatorUse& use = Entry(code_.operators, instruction.x);
    const Operator* op = resolved_[instruction.x];
    const int64_t count =
        instruction.opcode == Opcode::kVariadicOperator ? instruction.n : use.argument_count;
    if (const OldOperator* old = dialect_[instruction.x]; old && op && count < 0)
      return EmitCall(*op, PopOldArguments(op->signature, *old));
    if (use.name.starts_with("prim::")) {
      if (use.name == "prim::unchecked_cast" || use.name == "prim::unchecked_unwrap_optional")
        return;
      if (use.name == "prim::Uninitialized") return stack_.push_back(function_.NewConstant({}));
      if (use.name == "prim::TupleUnpack") return void(Emit(Node::kUnpack, 1, ResultsStoredNext()));
      if (use.name == "prim::RaiseException") return LiftRaise();
      if (use.name == "prim::tolist") return EmitCall(use.name, 3);
    }
    if (op) return EmitCall(*op, PopArguments(op->signature, count));
    // A guess at its operands lets the rest of the function be read, and the branch be pruned.
    EmitCall(*operators_.Unknown(use.name, ResultsStoredNext()),
             Pop(count < 0 ? Available() : count));
  }

  void LiftTupleSlice(int64_t first, int64_t count) {
    Check(count <= kMostValues, "it makes too many values");
    const Var tuple = Pop(1)[0];
    for (int64_t i = 0; i < count; ++i) {
      EmitCall(*operators_.Find("prim::TupleIndex"), {tuple, function_.NewConstant(first + i)});
    }
    Emit(Node::kNewTuple, count, 1);
  }

  void LiftIsInstance(int64_t first, int64_t count) {
    Check(first >= 0 && count >= 0 && first + count <= std::ssize(code_.types),
          "an index is outside its table");
    std::vector<TypeRef> choices(code_.types.begin() + first, code_.types.begin() + first + count);
    Emit(Node::kIsInstance, 1, 1).type = Type::Of(Type::kUnion, std::move(choices));
  }

  // Where the jump that closes a branch or a loop's body goes.
  int64_t JumpTarget(int64_t index) const {
    Check(index > at_ && index < end_ && code_.instructions[index].opcode == Opcode::kJump,
          "a branch or a loop is not closed");
    return index + code_.instructions[index].x;
  }

  struct OpenBranch {
    int64_t end;
    int64_t outer_end;
    size_t outer_floor;
    std::optional<Vars> then_results;
  };

  // JF else; then...; JMP end; else...
  OpenBranch BeginIf(int64_t distance) {
    const int64_t jump = at_ + distance - 1;
    const int64_t end = JumpTarget(jump);
    Check(end > jump && end <= end_, "a branch leaves its block");
    block_->nodes.push_back(ir::MarkIf(Pop(1)[0], Here()));
    return {end, std::exchange(end_, jump), std::exchange(floor_, stack_.size())};
  }

  // Returns whether that was the second side.
  bool EndSide(OpenBranch& branch) {
    const Vars results = Pop(Available());
    if (!branch.then_results) {
      branch.then_results = results;
      block_->nodes.push_back(ir::MarkElse());
      ++at_;
      end_ = branch.end;
      return false;
    }
    std::tie(end_, floor_) = std::tuple(branch.outer_end, branch.outer_floor);
    block_->nodes.push_back(ir::MarkEndIf(*branch.then_results, results, PushNew(results.size())));
    return true;
  }

  // counter, limit, condition, carried...; LOOP end; body...; JMP back
  void LiftLoop(int64_t distance, int64_t inputs) {
    const int64_t jump = at_ + distance - 1;
    Check(JumpTarget(jump) == at_ && inputs >= 2, "a loop does not return to its start");
    Node& node = Emit(Node::kLoop, inputs, 0);
    const Value* counter = function_.constant(Pop(1)[0]);
    Check(counter && counter->is(Value::kInt) && counter->AsInt() == 0,
          "a loop does not count from 0");
    node.blocks.push_back(LiftBlock(at_ + 1, jump, inputs - 1));
    node.outputs = PushNew(inputs - 2);
    at_ = jump;
  }

  // Out of line, so that its many temporaries stay out of the frames that nest.
  [[gnu::noinline]] void LiftStraight(const Instruction& instruction) {
    const int64_t x = instruction.x;
    const int64_t n = instruction.n;
    using enum Opcode;
    switch (instruction.opcode) {
      case kOperator:
      case kVariadicOperator:
        return LiftOperator(instruction);
      case kLoad:
      case kMove:
        return stack_.push_back(Entry(registers_, x));
      case kStore:
      case kStoreN:
        return Store(x, instruction.opcode == kStore ? 1 : n);
      case kLoadConstant:
        return stack_.push_back(Constant(x));
      case kUninitialized:
        return stack_.push_back(function_.NewConstant({}));
      case kDropRegister:
      case kUncheckedCast:
        return;
      case kDrop:
        return void(Pop(1));
      case kWarn:
        return void(Pop(std::min<int64_t>(2, Available())));
      case kInterfaceCall:
        Check(Entry(code_.constants, x).is(Value::kString), "a method's name is not a string");
        return void(Emit(Node::kCallMethod, n, 1).name = code_.constants[x].AsString());
      case kGetAttribute:
        return void(Emit(Node::kGetAttribute, 1, 1).slot = x);
      case kSetAttribute:
        return void(Emit(Node::kSetAttribute, 2, 0).slot = x);
      case kListUnpack:
        return void(Emit(Node::kUnpack, 1, x));
      case kTupleConstruct:
        return void(Emit(Node::kNewTuple, x, 1));
      case kNamedTupleConstruct:
        return void(Emit(Node::kNewTuple, n, 1).type = Entry(code_.types, x));
      case kListConstruct:
        return void(Emit(Node::kNewList, n, 1).type = Entry(code_.types, x));
      case kDictConstruct:
        return void(Emit(Node::kNewDict, n, 1).type = Entry(code_.types, x));
      case kCreateObject:
        return void(Emit(Node::kNewObject, 0, 1).type = Entry(code_.types, x));
      case kIsInstance:
        return LiftIsInstance(x, n);
      case kTupleSlice:
        return LiftTupleSlice(x, n);
      case kTupleIndex:
        return EmitCall("prim::TupleIndex", 2);
      case kRaiseException:
        return LiftRaise();
      case kDictIndex:
        return EmitCall("aten::__getitem__.Dict_str", 2);  // It takes any key.
      case kIs:
        return EmitCall("aten::__is__", 2);
      case kIsNot:
        return EmitCall("aten::__isnot__", 2);
      case kFormat:
        return EmitCall("aten::format", x);
      case kDevice:
        return EmitCall("prim::device", 1);
      case kDType:
        return EmitCall("prim::dtype", 1);
      case kDim:
        return EmitCall("aten::dim", 1);
      case kNot:
        return EmitCall("aten::__not__", 1);
      case kToList:
        return EmitCall("prim::tolist", 3);
      case kNumToTensor:
        return EmitCall("prim::NumToTensor.Scalar", 1);
      case kIsCuda:
        return EmitCall("prim::is_cuda", 1);
      default:
        Check(false, "the opcode is unknown, or out of place");
    }
  }

  // The block's parameters start on the stack, and what it leaves there are its results.
  Block LiftBlock(int64_t begin, int64_t end, int64_t parameter_count) {
    const NestingGuard guard(depth_, "a loop");
    Block block;
    if (begin == 0) block.nodes.reserve(end / 2);  // Most instructions only move values.
    const auto outer = std::tuple(block_, floor_, end_);
    std::tie(block_, floor_, end_) = std::tuple(&block, stack_.size(), end);
    block.parameters = PushNew(parameter_count);
    std::vector<OpenBranch> open;
    for (at_ = begin; at_ < end_ || !open.empty();) {
      if (at_ == end_) {
        if (EndSide(open.back())) open.pop_back();
        continue;
      }
      const Instruction& instruction = code_.instructions[at_];
      if (instruction.opcode == Opcode::kJumpIfFalse) {
        MRT_REQUIRE(open.size() < ir::kMostOpenBranches, kLimitExceeded,
                    "branches are nested more than ", ir::kMostOpenBranches, " deep");
        open.push_back(BeginIf(instruction.x));
      } else if (instruction.opcode == Opcode::kLoop) {
        LiftLoop(instruction.x, instruction.n);
      } else {
        LiftStraight(instruction);
      }
      ++at_;
    }
    block.results = Pop(Available());
    std::tie(block_, floor_, end_) = outer;
    return block;
  }

  const Code& code_;
  const Dialect& dialect_;
  OperatorSet& operators_;
  uint32_t unit_;
  std::vector<const Operator*> resolved_;
  std::vector<Var> constants_;
  std::vector<Var> registers_;
  std::vector<Var> stack_;
  ir::Function function_;

  Block* block_ = nullptr;
  size_t floor_ = 0;
  int64_t at_ = 0;
  int64_t end_ = 0;
  int depth_ = 0;
};

}  // namespace

ir::Function Lift(const Code& code, const Dialect& dialect, OperatorSet& operators,
                  int operator_version, uint32_t unit) {
  return Lifter(code, dialect, operators, operator_version, unit).Run();
}

}  // namespace mrt::bytecode
