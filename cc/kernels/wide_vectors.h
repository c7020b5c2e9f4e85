// For plain loops that the compiler can vectorise by itself. On ARM it does so with all that the
// CPU has, but x86-64's baseline has short vectors and cannot round, blend or compare int64.
#pragma once

#include "cc/kernels/tier.h"

namespace mrt::kernels {

#if defined(__x86_64__)
template <typename Function, typename... Arguments>
[[gnu::target("avx2"), gnu::flatten]] void InlinedForAvx2(Function function,
                                                          Arguments... arguments) {
  function(arguments...);
}
#endif

// Calls a copy of the function that is compiled for the active tier. Results do not depend on the
// tier. What the function calls in turn gains only if it is inlined.
template <typename Function, typename... Arguments>
[[gnu::always_inline]] void WithWideVectors(Function function, Arguments... arguments) {
#if defined(__x86_64__)
  if (ActiveTier() >= Tier::kAvx2) return InlinedForAvx2(function, arguments...);
#endif
  function(arguments...);
}

}  // namespace mrt::kernels
