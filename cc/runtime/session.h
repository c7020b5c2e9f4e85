#pragma once

#include <chrono>
#include <memory>
#include <span>

#include "cc/runtime/model.h"
#include "cc/runtime/state.h"
#include "cc/vm/interpreter.h"

namespace mrt {

// All that changes as a model runs: its state, its memory, its threads and its random numbers.
// One thread at a time may use it, but any may cancel.
class Session final : vm::Host {
 public:
  // With zero threads, it takes one for each fast core.
  explicit Session(std::shared_ptr<Model> model, int threads = 0);

  // The result shares nothing with the session.
  Value Call(std::string_view method, std::span<const Value> arguments);

  // By dotted name. Both copy the value.
  Value GetAttribute(std::string_view name);
  void SetAttribute(std::string_view name, const Value& value);

  // Puts the model's attributes back to how the file has them.
  void Reset();

  // The state at one moment. It never changes, so any number of the model's sessions may take it up
  // at once. Neither step copies a tensor: the next write to it does.
  struct Snapshot {
    std::shared_ptr<Model> model;
    Methods* methods;
    std::set<Model::Slot> assigned;
    State state;
  };
  std::shared_ptr<const Snapshot> Save();
  void Restore(const Snapshot& snapshot);

  Context& context() { return context_; }
  void set_listener(vm::Listener* listener) { interpreter_.set_listener(listener); }

  std::chrono::nanoseconds timeout{0};
  bool keep_strides = false;

 private:
  class ActiveCall {
   public:
    ActiveCall(Context& context, std::chrono::nanoseconds timeout)
        : context_(context), scope_(context.interrupt()) {
      context_.BeginCall(timeout);
    }
    ActiveCall(const ActiveCall&) = delete;
    ~ActiveCall() { context_.EndCall(); }

   private:
    Context& context_;
    InterruptScope scope_;  // A method is compiled by its first call.
  };

  Model::Slot FindOwnAttribute(std::string_view name);
  void MakeAssignable(std::string_view name);

  const vm::Code& FindCode(const std::string& function_name) override {
    return model_->FunctionCode(function_name);
  }
  std::vector<std::string> Describe(ir::Location location) override {
    return model_->Describe(location);
  }
  void ForEachState(FunctionRef<void(const Value&)> visit) const override {
    state_.ForEachCopy(visit);
  }
  Value Localize(const Value& constant) override { return state_.Localize(constant); }

  std::shared_ptr<Model> model_;
  Methods* methods_;
  std::set<Model::Slot> assigned_;  // By SetAttribute alone.
  Context context_;
  vm::Interpreter interpreter_;
  State state_;
};

}  // namespace mrt
