#include "cc/kernels/tier.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "cc/base/platform.h"

namespace mrt::kernels {
namespace {

constexpr auto kUndecided = static_cast<Tier>(kTierCount);
constinit std::atomic<Tier> active_tier = kUndecided;

[[gnu::cold, gnu::noinline]] Tier Decide() {
  const char* requested = std::getenv("MRT_CPU_TIER");
  int tier = requested ? 0 : kTierCount - 1;
  while (tier < kTierCount - 1 && std::strcmp(requested, kTierNames[tier]) != 0) ++tier;
  SetActiveTier(static_cast<Tier>(tier));
  return active_tier;
}

}  // namespace

Tier BestTier() {
#if defined(__x86_64__)
  __builtin_cpu_init();
#define HAS(feature) __builtin_cpu_supports(feature)
  if (!(HAS("avx2") && HAS("fma") && HAS("bmi2") && HAS("aes"))) return Tier::kBaseline;
  if (!(HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") && HAS("avx512cd")))
    return Tier::kAvx2;
  return HAS("avx512vnni") ? Tier::kVnni : Tier::kAvx512;
#undef HAS
#elif defined(__aarch64__)
  const Arm64Features features = DetectArm64Features();
  if (!features.dot_product || !features.half_floats) return Tier::kBaseline;
  return features.byte_matrices ? Tier::kI8mm : Tier::kDotProduct;
#else
  return Tier::kBaseline;
#endif
}

Tier ActiveTier() {
  const Tier tier = active_tier.load(std::memory_order_relaxed);
  return tier != kUndecided ? tier : Decide();
}

void SetActiveTier(Tier tier) { active_tier = std::min(tier, BestTier()); }

}  // namespace mrt::kernels
