#pragma once

#include <array>
#include <atomic>
#include <span>

#include "cc/runtime/methods.h"

namespace mrt {

// The code of one method for the first few combinations of dtypes and ranks that it is called with.
class Specializations final : public Methods::Choice {
 public:
  // Runs the passes. Returns null if knowing the arguments would not help them.
  static std::unique_ptr<Methods::Choice> Optimize(Methods& methods, ir::Function& function);

  Specializations(Methods& methods, ir::Function folded)
      : methods_(methods), folded_(std::move(folded)) {}

  const vm::Code* For(std::span<const Value> arguments) override;

 private:
  struct Variant {
    Dims key;
    std::unique_ptr<const vm::Code> code;  // Null if the general code is to serve.
  };

  std::unique_ptr<const vm::Code> Compile(std::span<const Value> arguments) const;

  Methods& methods_;
  const ir::Function folded_;
  const bool knows_sizes_ = methods_.compiler().passes.Has("check_facts");
  std::array<Variant, 4> variants_;
  std::atomic<size_t> count_ = 0;  // Those before it no longer change.
};

}  // namespace mrt
