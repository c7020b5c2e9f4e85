// What a *_simd.cc file is made of. It is compiled once for each tier:
//
//   MRT_BEGIN_TIER
//   void Exp(const float* x, float* y, int64_t count) { ... }
//   MRT_END_TIER
//
//   MRT_EXPORT_KERNEL(Exp);  // Defines the Kernel that a header declares.
//
// A tier's instructions are switched on by a pragma, for the functions between the two marks, and
// not by a compiler flag. So no copy of an inline function from elsewhere, such as std::min, can
// hold them and then be the one that the linker keeps for every CPU.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

#if defined(MRT_TIER_AVX512)
#define MRT_TIER avx512
#define HWY_BASELINE_TARGETS HWY_AVX3_DL
#elif defined(MRT_TIER_AVX2)
#define MRT_TIER avx2
#define HWY_BASELINE_TARGETS HWY_AVX2
#elif defined(MRT_TIER_DOT_PRODUCT)
#define MRT_TIER dot_product
#else
#define MRT_TIER baseline
#endif

#include "hwy/highway.h"

#if defined(MRT_TIER_DOT_PRODUCT)
#define MRT_PUSH_TARGET HWY_PUSH_ATTRIBUTES("dotprod")
#define MRT_POP_TARGET HWY_POP_ATTRIBUTES
#else
#define MRT_PUSH_TARGET HWY_BEFORE_NAMESPACE();
#define MRT_POP_TARGET HWY_AFTER_NAMESPACE();
#endif

#define MRT_BEGIN_TIER MRT_PUSH_TARGET namespace mrt::kernels::MRT_TIER {
#define MRT_END_TIER \
  }                  \
  MRT_POP_TARGET

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define MRT_DECLARE_IN_TIER(tier, name)   \
  namespace mrt::kernels::tier {          \
  decltype(kernels::name)::Function name; \
  }
#define MRT_DEFINE_KERNEL(name, ...) \
  constinit decltype(mrt::kernels::name) mrt::kernels::name = {{baseline::name, __VA_ARGS__}}

#if !defined(MRT_TIER_BASELINE)
#define MRT_EXPORT_KERNEL(name) static_assert(true)
#elif defined(__x86_64__)
#define MRT_EXPORT_KERNEL(name)   \
  MRT_DECLARE_IN_TIER(avx2, name) \
  MRT_DECLARE_IN_TIER(avx512, name) MRT_DEFINE_KERNEL(name, avx2::name, avx512::name)
#elif defined(__aarch64__) && defined(MRT_USES_DOT_PRODUCT)
#define MRT_EXPORT_KERNEL(name) \
  MRT_DECLARE_IN_TIER(dot_product, name) MRT_DEFINE_KERNEL(name, dot_product::name)
#elif defined(__aarch64__)
#define MRT_EXPORT_KERNEL(name) MRT_DEFINE_KERNEL(name, baseline::name)
#else
#define MRT_EXPORT_KERNEL(name) MRT_DEFINE_KERNEL(name)
#endif
// NOLINTEND(bugprone-macro-parentheses)

// For loops over an array of vectors, which stays in registers only if they are unrolled.
#define MRT_UNROLL _Pragma("clang loop unroll(full)")
#define MRT_NO_UNROLL _Pragma("clang loop unroll(disable)")
#define MRT_INLINE_LAMBDA __attribute__((always_inline))

MRT_BEGIN_TIER

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::Vec<hn::ScalableTag<float>>;
using Ints = hn::Vec<hn::ScalableTag<int32_t>>;
inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<int32_t> kInts;
inline constexpr int kLanes = hn::MaxLanes(kFloats);
inline constexpr int kRegisters = HWY_ARCH_ARM_A64 || kLanes == 16 ? 32 : 16;

HWY_INLINE Floats Splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Floats Load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void Store(Floats value, float* to) { hn::StoreU(value, kFloats, to); }

// Passed in place of a count, this selects the whole-vector forms at compile time.
struct AllLanes {
  constexpr operator int64_t() const { return kLanes; }
};
HWY_INLINE Floats Load(const float* from, AllLanes) { return Load(from); }
HWY_INLINE void Store(Floats value, float* to, AllLanes) { Store(value, to); }

// These touch the first `count` elements alone. Other lanes load as zero.
HWY_INLINE Floats Load(const float* from, int64_t count) { return hn::LoadN(kFloats, from, count); }
HWY_INLINE void Store(Floats value, float* to, int64_t count) {
  hn::StoreN(value, kFloats, to, count);
}

// Calls visit(index, lanes) for each whole vector of [0, count), and then for the rest.
template <typename Visitor>
HWY_INLINE void ForEachVector(int64_t count, const Visitor& visit) {
  int64_t index = 0;
  for (; index + kLanes <= count; index += kLanes) visit(index, AllLanes());
  if (index < count) visit(index, count - index);
}

MRT_END_TIER
