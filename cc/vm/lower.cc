#include "cc/vm/lower.h"

#include <algorithm>
#include <map>
#include "cc/ops/steps.h"

namespace mrt::vm {
namespace {

using ir::Block;
using ir::Node;
using ir::Var;

constexpr Register kNoRegister = UINT32_MAX;

std::optional<Opcode> ScalarOpcode(const Operator& op) {
#define MRT_MATCH(opcode, operator_name, ...) \
  if (op.name() == (operator_name)) return Opcode::k##opcode;
  MRT_INT_INSTRUCTIONS(MRT_MATCH)
  MRT_FLOAT_INSTRUCTIONS(MRT_MATCH)
#undef MRT_MATCH
  return std::nullopt;
}

bool IsScalar(const Type& type) { return type.kind >= Type::kNone && type.kind <= Type::kFloat; }

bool MakesContainer(const Node& node, size_t output) {
  if (!node.op) return node.kind >= Node::kNewObject && node.kind <= Node::kNewDict;
  const Type::Kind kind = node.op->signature.results[output]->kind;
  return (kind == Type::kString || kind == Type::kList || kind == Type::kDict) &&
         !node.op->signature.WritesArguments();
}

// For mrt::compose.
Value StepsOf(const ir::Function& function, const Block& block) {
  const Ref<Steps> steps = Make<Steps>();
  std::vector<Var> held(block.parameters.begin(), block.parameters.end());  // By each value.
  steps->values.resize(held.size());
  const auto add = [&](Var var, const Value& value) {
    held.push_back(var);
    steps->values.push_back(value);
    return held.size() - 1;
  };
  for (const Node& node : block.nodes) {
    Steps::Step& step = steps->steps.emplace_back();
    step.op = node.op;
    size_t output = 0;
    for (const Var input : node.inputs) {
      const Value* constant = function.constant(input);
      const size_t at =
          constant ? add(input, *constant) : std::ranges::find(held, input) - held.begin();
      MRT_CHECK_FILE(at < held.size(), "composed operators read a value that they are not given");
      step.inputs.push_back(at);
      const auto reads = [&](const Node& later) {
        return std::ranges::count(later.inputs, input) > 0;
      };
      if (!constant && at >= block.parameters.size() &&
          std::none_of(&node + 1, &block.nodes.back() + 1, reads))
        output = at;
    }
    step.output = output > 0 ? output : add(node.outputs[0], {});
    held[step.output] = node.outputs[0];
  }
  return Object::Wrap("mrt.Steps", steps);
}

class Lowering {
 public:
  explicit Lowering(Code& code)
      : code_(code), function_(code.function), slots_(function_.variables.size()) {}

  void Run() {
    const Block& body = function_.body;
    FindLastUses(body);
    for (size_t i = 0; i < body.parameters.size(); ++i) {
      slots_[body.parameters[i]].scalar = IsScalar(*function_.parameters[i].type);
      Define(body.parameters[i]);
    }
    LowerNodes(body);
    const Register result = NewRegisters(1);
    Transfer(body, body.results, {result});
    Emit(Opcode::kReturn, 0, result);
  }

 private:
  struct Slot {
    Register home = kNoRegister;
    const Block* block = nullptr;  // That defines it; null for a constant.
    size_t depth = 0;              // Of that block.
    // The node of that block in or inside which it is last used. It is the block's end for a
    // result, and null for a parameter that is never used.
    const void* last_user = nullptr;
    // A guess is enough: it only saves clearing a register that holds no memory.
    bool scalar = false;
  };

  void FindLastUses(const Block& block) {
    const size_t depth = current_.size();
    current_.push_back(nullptr);
    const auto define = [&](const ir::Vars& vars) {
      for (const Var var : vars)
        slots_[var] = {.block = &block, .depth = depth, .last_user = current_[depth]};
    };
    const auto use = [&](const ir::Vars& vars) {
      for (const Var var : vars) slots_[var].last_user = current_[slots_[var].depth];
    };
    define(block.parameters);
    for (const Node& node : block.nodes) {
      current_[depth] = &node;
      use(node.inputs);
      for (const Block& inner : node.blocks) FindLastUses(inner);
      define(node.outputs);
    }
    current_[depth] = &block.results;
    use(block.results);
    current_.pop_back();
  }

  Register NewRegisters(size_t count) {
    return std::exchange(code_.register_count, code_.register_count + count);
  }

  Register Define(Var var) {
    if (slots_[var].home == kNoRegister) slots_[var].home = NewRegisters(1);
    return slots_[var].home;
  }

  Register Read(Var var) {
    const Value* constant = function_.constant(var);
    if (constant && slots_[var].home == kNoRegister) {
      code_.constants.emplace_back(Define(var), *constant);
      slots_[var].scalar = constant->identity() == nullptr && !constant->is_none();
    }
    return slots_[var].home;
  }

  size_t Emit(Opcode opcode, uint32_t a, Register b = 0, Register c = 0) {
    code_.instructions.push_back({opcode, a, b, c});
    code_.nodes.push_back(node_);
    return code_.instructions.size() - 1;
  }

  void JumpHere(size_t jump) { code_.instructions[jump].a = code_.instructions.size(); }

  // Fills `targets` from results of `block`, as if all at once. The block's own values are moved.
  void Transfer(const Block& block, const ir::Vars& sources, const ir::Vars& targets) {
    std::map<Register, int> readers;
    for (const Var source : sources) ++readers[Read(source)];
    std::vector<std::pair<Register, Register>> delayed;
    for (size_t i = 0; i < sources.size(); ++i) {
      const Register from = Read(sources[i]);
      if (from == targets[i]) continue;  // It stays, so it keeps a reader and is never moved away.
      const bool moves = --readers[from] == 0 && slots_[sources[i]].block == &block;
      // A target that is still to be read, as in a swap, is written last.
      const Register to = readers[targets[i]] > 0 ? NewRegisters(1) : targets[i];
      Emit(moves && !slots_[sources[i]].scalar ? Opcode::kMove : Opcode::kCopy, to, from);
      if (to != targets[i]) delayed.emplace_back(targets[i], to);
    }
    for (const auto& [to, from] : delayed) Emit(Opcode::kMove, to, from);
  }

  // Lets a branch's own result be made right in the register that the whole `if` leaves it in.
  void Coalesce(const Block& block, const ir::Vars& targets) {
    for (const Node& node : block.nodes) {
      if (node.outputs.size() != 1 || node.kind == Node::kLoop) continue;
      const Var* result = std::find(block.results.begin(), block.results.end(), node.outputs[0]);
      if (result != block.results.end())
        slots_[*result].home = targets[result - block.results.begin()];
    }
  }

  void LowerIf(const Node& node) {
    ir::Vars targets;
    for (const Var output : node.outputs) targets.push_back(Define(output));
    const auto lower_branch = [&](const Block& block) {
      if (targets.size() <= kMostCoalesced) Coalesce(block, targets);
      LowerNodes(block);
      Transfer(block, block.results, targets);
    };
    const size_t to_else = Emit(Opcode::kJumpUnless, 0, Read(node.inputs[0]));
    lower_branch(node.blocks[0]);
    const bool has_else = !node.blocks[1].nodes.empty() || !targets.empty();
    const size_t to_end = has_else ? Emit(Opcode::kJump, 0) : to_else;
    JumpHere(to_else);
    lower_branch(node.blocks[1]);
    JumpHere(to_end);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      slots_[node.outputs[i]].scalar =
          slots_[node.blocks[0].results[i]].scalar && slots_[node.blocks[1].results[i]].scalar;
    }
  }

  // The carried values live in one set of registers: as the body's parameters, and then as outputs.
  void LowerLoop(const Node& node) {
    const Block& body = node.blocks[0];
    const Register index = NewRegisters(1 + node.inputs.size());
    for (size_t i = 0; i < node.inputs.size(); ++i)
      Emit(Opcode::kCopy, index + 1 + i, Read(node.inputs[i]));
    slots_[body.parameters[0]].home = index;
    slots_[body.parameters[0]].scalar = true;

    ir::Vars sources;
    ir::Vars targets;
    const Value* first = function_.constant(node.inputs[1]);
    const Value* next = function_.constant(body.results[0]);
    const auto is_true = [](const Value* value) {
      return value && value->is(Value::kBool) && value->AsBool();
    };
    for (size_t i = is_true(first) && is_true(next) ? 1 : 0; i < body.results.size(); ++i) {
      sources.push_back(body.results[i]);
      targets.push_back(index + 2 + i);
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      for (const Var var : {body.parameters[1 + i], node.outputs[i]}) {
        slots_[var].home = index + 3 + i;
        slots_[var].scalar = slots_[node.inputs[2 + i]].scalar;
      }
    }

    const size_t enter = Emit(Opcode::kEnterLoop, 0, index);
    LowerNodes(body);
    Transfer(body, sources, targets);
    node_ = &node;
    Emit(Opcode::kNextTurn, enter + 1, index);
    JumpHere(enter);
  }

  void GuardStores(const Node& node) {
    if (node.kind == Node::kSetAttribute)
      Emit(Opcode::kStore, Read(node.inputs[0]), Read(node.inputs[1]));
    if (!node.op) return;
    const std::vector<Parameter>& parameters = node.op->signature.parameters;
    for (size_t i = 1; i < parameters.size(); ++i) {
      if (parameters[i].access != Parameter::kStored) continue;
      const Type::Kind kind = parameters[i].type->kind;
      Emit(Opcode::kStore, Read(node.inputs[0]), Read(node.inputs[i]),
           kind == Type::kList || kind == Type::kDict ? 1 : 0);
    }
  }

  void LowerStraight(const Node& node) {
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      Define(node.outputs[i]);
      slots_[node.outputs[i]].scalar =
          node.op ? IsScalar(*node.op->signature.results[i]) : node.kind == Node::kIsInstance;
    }
    const Register result = node.outputs.empty() ? 0 : slots_[node.outputs[0]].home;
    if (node.op && node.inputs.size() == 2 && node.outputs.size() == 1 &&
        slots_[node.outputs[0]].scalar) {
      if (const std::optional<Opcode> opcode = ScalarOpcode(*node.op)) {
        Emit(*opcode, result, Read(node.inputs[0]), Read(node.inputs[1]));
        return;
      }
    }
    GuardStores(node);
    const bool is_call = node.kind == Node::kCall || node.kind == Node::kCallMethod;
    Emit(node.op ? Opcode::kOperator : is_call ? Opcode::kCall : Opcode::kNode, code_.sites.size());
    code_.sites.push_back({node.op, static_cast<uint32_t>(code_.arguments.size()),
                           static_cast<uint32_t>(node.inputs.size()), result});
    for (const Var input : node.inputs) code_.arguments.push_back(Read(input));
    for (const Block& block : node.blocks) {
      const Register steps = code_.arguments[code_.sites.back().first_argument] = NewRegisters(1);
      code_.constants.emplace_back(steps, StepsOf(function_, block));
      code_.constants.back().second.identity()->Freeze();
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (MakesContainer(node, i)) Emit(Opcode::kClaim, slots_[node.outputs[i]].home);
    }
  }

  void LowerNodes(const Block& block) {
    // By the node after which each is dropped; unused parameters go before the first.
    std::vector<std::pair<size_t, Var>> deaths;
    const auto note = [&](const ir::Vars& vars) {
      for (const Var var : vars) {
        const void* user = slots_[var].last_user;
        if (user == &block.results) continue;
        deaths.emplace_back(user ? 1 + (static_cast<const Node*>(user) - block.nodes.data()) : 0,
                            var);
      }
    };
    note(block.parameters);
    for (const Node& node : block.nodes) note(node.outputs);
    std::sort(deaths.begin(), deaths.end());

    auto death = deaths.begin();
    for (size_t done = 0;; ++done) {
      for (; death != deaths.end() && death->first == done; ++death) {
        if (!slots_[death->second].scalar) Emit(Opcode::kClear, slots_[death->second].home);
      }
      if (done == block.nodes.size()) return;
      const Node& node = *(node_ = &block.nodes[done]);
      if (node.kind == Node::kIf) {
        LowerIf(node);
      } else if (node.kind == Node::kLoop) {
        LowerLoop(node);
      } else {
        LowerStraight(node);
      }
    }
  }

  static constexpr size_t kMostCoalesced = 16;  // The search is linear.

  Code& code_;
  const ir::Function& function_;
  std::vector<Slot> slots_;
  std::vector<const void*> current_;  // For each open block, where the walk is in it.
  const Node* node_ = nullptr;
};

}  // namespace

std::unique_ptr<const Code> Lower(ir::Function function) {
  auto code = std::make_unique<Code>();
  code->function = std::move(function);
  Lowering(*code).Run();
  return code;
}

}  // namespace mrt::vm
