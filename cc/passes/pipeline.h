#pragma once

#include <cstdint>
#include <string_view>

#include "cc/passes/passes.h"

namespace mrt::passes {

// Any set of passes gives the same results, up to rounding.
class PassSet {
 public:
  // "freeze" is first; the others follow in the order in which Optimize runs them.
  static std::vector<std::string_view> Names();

  // Both throw for an unknown name. "all" names every pass.
  void Set(std::string_view name, bool enabled);
  bool Has(std::string_view name) const;

 private:
  uint32_t disabled_ = 0;
};

// Runs the passes that come after Freeze.
void Optimize(const Environment& environment, const PassSet& passes, ir::Function& function);

}  // namespace mrt::passes
