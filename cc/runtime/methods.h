#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "cc/passes/find_state.h"
#include "cc/passes/pipeline.h"
#include "cc/vm/code.h"

namespace mrt {

// A model's methods, compiled for one verdict on which of its attributes may change. Any thread may
// use them: each is optimised under the model's lock when it is first called.
class Methods {
 public:
  // What all the verdicts of one model share.
  struct Compiler {
    ir::Program& program;
    OperatorSet& operators;
    const Limits& limits;
    const passes::PassSet& passes;
    passes::Evaluator& evaluator;
    std::mutex& mutex;
  };

  // Better code than a method's general one, for some arguments.
  class Choice {
   public:
    virtual ~Choice() = default;
    // Null if there is none. The arguments start with the object, and have been coerced.
    virtual const vm::Code* For(std::span<const Value> arguments) = 0;
  };

  // `known` is what changes even if no method changes it. The caller holds the lock.
  Methods(const Compiler& compiler, passes::Mutability known);

  // `forward` is first.
  const std::vector<std::string>& names() const { return names_; }
  bool Has(std::string_view name) const { return methods_.contains(name); }

  // These throw if there is no such method, or if it could not be read.
  const ir::Function& AsWritten(std::string_view name) const { return *Find(name).as_written; }
  const vm::Code& Code(std::string_view name);

  // After Code: that, or better code for these arguments.
  const vm::Code& CodeFor(std::string_view name, std::span<const Value> arguments) const;
  // With its calls inlined and its dead branches pruned, whichever passes are on.
  const ir::Function& Reachable(std::string_view name);

  const Compiler& compiler() const { return compiler_; }

  // These need the lock.
  passes::Environment environment() const {
    return {compiler_.program, compiler_.operators, compiler_.limits, mutability_,
            compiler_.evaluator};
  }
  const passes::Mutability& mutability() const { return mutability_; }
  std::unique_ptr<const vm::Code> Publish(ir::Function function) const;

 private:
  struct Method : passes::FrozenMethod {
    std::unique_ptr<const vm::Code> owned_code;
    std::unique_ptr<Choice> choice;
    std::atomic<const vm::Code*> code = nullptr;
  };

  bool RunsFrozen() const {
    return !compiler_.program.is_compiled && compiler_.passes.Has("freeze");
  }
  const Method& Find(std::string_view name) const;

  const Compiler compiler_;
  passes::Mutability mutability_;
  std::vector<std::string> names_;
  std::map<std::string, Method, std::less<>> methods_;
};

}  // namespace mrt
