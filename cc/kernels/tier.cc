#include "cc/kernels/tier.h"

#if defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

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
  const bool has_avx512 = HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") &&
                          HAS("avx512vnni") && HAS("avx512vbmi2") && HAS("avx512bitalg") &&
                          HAS("gfni");
#undef HAS
  return has_avx512 ? Tier::kAvx512 : Tier::kAvx2;
#elif defined(__aarch64__) && defined(__APPLE__)
  const auto has = [](const char* feature) {
    int value = 0;
    size_t size = sizeof value;
    sysctlbyname(feature, &value, &size, nullptr, 0);
    return value != 0;
  };
  if (!has("hw.optional.arm.FEAT_DotProd") || !has("hw.optional.arm.FEAT_FP16"))
    return Tier::kBaseline;
  return has("hw.optional.arm.FEAT_I8MM") ? Tier::kI8mm : Tier::kDotProduct;
#elif defined(__aarch64__)
  constexpr unsigned long kNeeded = HWCAP_ASIMDDP | HWCAP_ASIMDHP;
  if ((getauxval(AT_HWCAP) & kNeeded) != kNeeded) return Tier::kBaseline;
  return (getauxval(AT_HWCAP2) & HWCAP2_I8MM) != 0 ? Tier::kI8mm : Tier::kDotProduct;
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
