#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "cc/ops/context.h"
#include "cc/vm/code.h"

namespace mrt::vm {

// What the interpreter needs of the model and the session that it runs in.
class Host {
 public:
  // Throws if there is no such function.
  virtual const Code& FindCode(const std::string& function_name) = 0;

  // The session's own version of a constant, which differs if the constant holds state.
  virtual Value Localize(const Value& constant) = 0;

  virtual std::vector<std::string> Describe(ir::Location location) = 0;

  // Offers each value that outlives calls.
  virtual void ForEachState(FunctionRef<void(const Value&)> visit) const = 0;

 protected:
  ~Host() = default;
};

// An operator that has just run. Its times are on a steady clock.
struct Step {
  std::string ArgumentText() const;

  const ir::Node& node;
  Arguments arguments;
  std::span<const Value> results;
  std::chrono::nanoseconds start;
  std::chrono::nanoseconds end;
};

// Hears of every step, and may end the call by throwing. Only a session that is watched has one.
class Listener {
 public:
  virtual void Hear(const Step& step) = 0;

 protected:
  ~Listener() = default;
};

// Runs one call at a time. Frames live on the heap, so the depth of calls costs no stack.
class Interpreter final : Allocator::Census {
 public:
  Interpreter(Host& host, Context& context, int64_t max_call_depth);
  Interpreter(const Interpreter&) = delete;
  ~Interpreter();

  // After an error, which says where it arose, the interpreter is as good as before.
  Value Run(const Code& code, std::span<const Value> arguments);

  // Bounds the loop turns and calls of all later runs together.
  void LimitSteps(int64_t steps) { steps_left_ = steps; }

  void set_listener(Listener* listener) { listener_ = listener; }

  // Frames hold localized constants: call this when the host's state is reset.
  void DropFrames() { idle_.clear(); }

 private:
  struct Frame {
    const Code* code;
    std::vector<Value> registers;
    const Instruction* at;
  };

  void Enter(const Code& code, size_t argument_count);
  void EnterCall(const Site& site, const ir::Node& node);
  Value Leave(Register result);
  void Execute();
  void CallAloud(const ir::Node& node, Arguments arguments, Value* results);
  void CountStep();
  void Claim(const Value& value);
  void GuardStore(const Value& target, const Value& value, bool items_only);
  int64_t CountBytes() const override;
  void Explain(Error& error);

  Host& host_;
  Context& context_;
  const int64_t max_call_depth_;
  int64_t steps_left_ = INT64_MAX;
  int64_t unclaimed_bytes_ = 0;
  Listener* listener_ = nullptr;
  std::vector<Frame> stack_;

  // Registers that are free for the next call of their code, with the constants already in place.
  std::map<const Code*, std::vector<std::vector<Value>>> idle_;
};

}  // namespace mrt::vm
