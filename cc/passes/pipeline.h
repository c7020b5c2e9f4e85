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

  // Both throw for an unknown name. "all" names every pass but "halve" and "check_facts", which
  // start off.
  void Set(std::string_view name, bool enabled);
  bool Has(std::string_view name) const;

 private:
  uint32_t changed_ = 0;  // From the default.
};

// Runs the passes that come after Freeze. If they would have done better knowing the arguments'
// dtypes and ranks, it returns the function to run them on again once those are known.
std::optional<ir::Function> Optimize(const Environment& environment, const PassSet& passes,
                                     ir::Function& function);

}  // namespace mrt::passes
