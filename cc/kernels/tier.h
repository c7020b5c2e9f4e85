// Choosing at run time among the builds of a kernel for different CPUs.
#pragma once

#include <cstdint>

namespace mrt::kernels {

// Each tier has all that those before it have.
#if defined(__x86_64__)
enum class Tier : uint8_t { kBaseline, kAvx2, kAvx512, kVnni };
inline constexpr const char* kTierNames[] = {"baseline", "avx2", "avx512", "vnni"};
#elif defined(__aarch64__)
enum class Tier : uint8_t { kBaseline, kDotProduct, kI8mm };  // float16 comes with dot products.
inline constexpr const char* kTierNames[] = {"baseline", "dot_product", "i8mm"};
#else
enum class Tier : uint8_t { kBaseline };
inline constexpr const char* kTierNames[] = {"baseline"};
#endif
inline constexpr int kTierCount = sizeof kTierNames / sizeof *kTierNames;

// The best that this CPU runs.
Tier BestTier();

// The best, unless the environment variable MRT_CPU_TIER or SetActiveTier names a lower one.
Tier ActiveTier();

// For tests and benchmarks, while no kernel runs.
void SetActiveTier(Tier tier);

// Called like a function, and converts to the function of the active tier. Each kernel is a
// constant of its own, so the linker drops those that a program does not name.
template <typename Signature>
struct Kernel {
  using Function = Signature;

  operator Function*() const { return by_tier[static_cast<int>(ActiveTier())]; }

  Function* by_tier[kTierCount];
};

}  // namespace mrt::kernels
