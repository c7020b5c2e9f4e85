#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "cc/runtime/load_options.h"
#include "cc/vm/code.h"

namespace mrt {

// A loaded file: all that sessions share. To them it is immutable, and any thread may use it;
// inside, methods besides `forward` are optimised under a lock when they are first called.
class Model {
 public:
  using Opener = FunctionRef<std::unique_ptr<ir::Program>(OperatorSet&)>;

  Model(const Bytes& file, const LoadOptions& options);
  Model(Opener open, const LoadOptions& options);

  const ir::FileFacts& facts() const { return program_->facts; }
  const Limits& limits() const { return limits_; }

  // Only for the one thread that has the model to itself.
  OperatorSet& operators() { return operators_; }
  const passes::Evaluator& evaluator() const { return evaluator_; }

  // The root module as it was loaded. Its parts that are not frozen are the sessions' first state.
  const Value& root() const { return program_->recipe.root; }

  // `forward` is first.
  const std::vector<std::string>& method_names() const { return method_names_; }

  // These throw if there is no such method, or if it could not be read.
  const ir::Function& MethodAsWritten(std::string_view name) const;
  const vm::Code& MethodCode(std::string_view name);

  // For the calls that could not be inlined.
  const vm::Code& FunctionCode(const std::string& qualified_name);

  std::vector<std::string> Describe(ir::Location location);

 private:
  struct Method {
    const ir::Function* as_written = nullptr;
    std::optional<Error> failure;
    ir::Function frozen;  // Until it is compiled.
    std::unique_ptr<const vm::Code> owned_code;
    std::atomic<const vm::Code*> code = nullptr;
  };

  passes::Environment environment() {
    return {*program_, operators_, limits_, mutability_, evaluator_};
  }

  bool RunsFrozen() const { return !program_->is_compiled && passes_.Has("freeze"); }
  void RestoreObjects();
  void OfferWeights(const WeightCallback& callback);
  void ListMethods();
  void FreezeMethods();
  void CheckForward();
  const Method& FindMethod(std::string_view name) const;
  std::unique_ptr<const vm::Code> Publish(ir::Function function) const;

  const Limits limits_;
  const passes::PassSet passes_;
  OperatorSet operators_;
  std::unique_ptr<ir::Program> program_;
  Context context_;
  passes::Evaluator evaluator_{context_, limits_.load_time()};
  passes::Mutability mutability_;
  std::vector<std::string> method_names_;
  std::map<std::string, Method, std::less<>> methods_;
  std::map<std::string, std::unique_ptr<const vm::Code>> functions_;
  std::mutex mutex_;  // For all that is made on demand.
};

}  // namespace mrt
