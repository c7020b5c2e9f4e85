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

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "cc/kernels/tier.h"

#if defined(MRT_TIER_VNNI)
#define MRT_TIER vnni
#define HWY_BASELINE_TARGETS HWY_AVX3
#define MRT_FEATURES HWY_TARGET_STR ",avx512vnni"
#elif defined(MRT_TIER_AVX512)
#define MRT_TIER avx512
#define HWY_BASELINE_TARGETS HWY_AVX3
#elif defined(MRT_TIER_AVX2)
#define MRT_TIER avx2
#define HWY_BASELINE_TARGETS HWY_AVX2
#elif defined(MRT_TIER_DOT_PRODUCT)
#define MRT_TIER dot_product
#define MRT_FEATURES "dotprod,fullfp16"
#elif defined(MRT_TIER_I8MM)
#define MRT_TIER i8mm
#define MRT_FEATURES "dotprod,fullfp16,i8mm"
#else
#define MRT_TIER baseline
#endif

#include "hwy/highway.h"

#if defined(MRT_FEATURES)
#define MRT_PUSH_TARGET HWY_PUSH_ATTRIBUTES(MRT_FEATURES)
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
#elif defined(__x86_64__) && defined(MRT_USES_VNNI)
#define MRT_EXPORT_KERNEL(name)     \
  MRT_DECLARE_IN_TIER(avx2, name)   \
  MRT_DECLARE_IN_TIER(avx512, name) \
  MRT_DECLARE_IN_TIER(vnni, name) MRT_DEFINE_KERNEL(name, avx2::name, avx512::name, vnni::name)
#elif defined(__x86_64__)
#define MRT_EXPORT_KERNEL(name)   \
  MRT_DECLARE_IN_TIER(avx2, name) \
  MRT_DECLARE_IN_TIER(avx512, name) MRT_DEFINE_KERNEL(name, avx2::name, avx512::name, avx512::name)
#elif defined(__aarch64__) && defined(MRT_USES_I8MM)
#define MRT_EXPORT_KERNEL(name)          \
  MRT_DECLARE_IN_TIER(dot_product, name) \
  MRT_DECLARE_IN_TIER(i8mm, name) MRT_DEFINE_KERNEL(name, dot_product::name, i8mm::name)
#elif defined(__aarch64__) && defined(MRT_USES_DOT_PRODUCT)
#define MRT_EXPORT_KERNEL(name)          \
  MRT_DECLARE_IN_TIER(dot_product, name) \
  MRT_DEFINE_KERNEL(name, dot_product::name, dot_product::name)
#elif defined(__aarch64__)
#define MRT_EXPORT_KERNEL(name) MRT_DEFINE_KERNEL(name, baseline::name, baseline::name)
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

// Zeroes an array of vectors, of any rank. `= {}` does so on x86, but leaves NEON's as they were.
template <typename Element, size_t kCount>
HWY_INLINE void Clear(Element (&array)[kCount]) {
  MRT_UNROLL for (Element& element : array) {
    if constexpr (std::is_array_v<Element>) {
      Clear(element);
    } else {
      element = hn::Zero(hn::DFromV<Element>());
    }
  }
}

// Into the second cache. The address may lie outside every buffer, so it is not a pointer.
HWY_INLINE void Prefetch(uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(*-no-int-to-ptr)
}

// For each line of a run that is read once. A CPU's own prefetcher stops at the end of each page.
HWY_INLINE void StreamFrom(const void* address) {
  constexpr uintptr_t kAhead = 3072;
  // NOLINTNEXTLINE(*-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + kAhead));
}

// Passed in place of a count of lanes, this selects whole vectors at compile time.
struct AllLanes {};

// These touch the first `lanes` elements alone. Other lanes load as zero.
template <typename Tag, typename Lanes>
HWY_INLINE hn::Vec<Tag> LoadLanes(Tag tag, const hn::TFromD<Tag>* from,
                                  [[maybe_unused]] Lanes lanes) {
  if constexpr (std::is_same_v<Lanes, AllLanes>) {
    return hn::LoadU(tag, from);
  } else {
    return hn::LoadN(tag, from, lanes);
  }
}

template <typename Tag, typename Lanes>
HWY_INLINE void StoreLanes(hn::Vec<Tag> value, Tag tag, hn::TFromD<Tag>* to,
                           [[maybe_unused]] Lanes lanes) {
  if constexpr (std::is_same_v<Lanes, AllLanes>) {
    hn::StoreU(value, tag, to);
  } else {
    hn::StoreN(value, tag, to, lanes);
  }
}

template <typename Lanes = AllLanes>
HWY_INLINE Floats Load(const float* from, Lanes lanes = {}) {
  return LoadLanes(kFloats, from, lanes);
}

template <typename Lanes = AllLanes>
HWY_INLINE void Store(Floats value, float* to, Lanes lanes = {}) {
  StoreLanes(value, kFloats, to, lanes);
}

// Calls visit(index, lanes) for each whole vector of [0, count), and then for the rest.
template <int kWidth = kLanes, typename Visitor>
HWY_INLINE void ForEachVector(int64_t count, const Visitor& visit) {
  int64_t index = 0;
  for (; index + kWidth <= count; index += kWidth) visit(index, AllLanes());
  if (index < count) visit(index, count - index);
}

// Likewise, for a visit so short that the loop's own steps would take as long.
template <typename Visitor>
HWY_INLINE void ForEachVectorByFours(int64_t count, const Visitor& visit) {
  int64_t index = 0;
  MRT_NO_UNROLL for (; index + 4 * kLanes <= count; index += 4 * kLanes) {
    MRT_UNROLL for (int i = 0; i < 4; ++i) visit(index + i * kLanes, AllLanes());
  }
  MRT_NO_UNROLL for (; index < count; index += kLanes)
      visit(index, std::min<int64_t>(kLanes, count - index));
}

// Calls visit(index) for whole vectors alone, so there must be one: the last overlaps its
// neighbour.
template <int kWidth = kLanes, typename Visitor>
HWY_INLINE void ForEachWholeVector(ptrdiff_t count, const Visitor& visit) {
  MRT_NO_UNROLL for (ptrdiff_t i = 0; i < count; i += kWidth)
      visit(i + kWidth < count ? i : count - kWidth);
}

MRT_END_TIER
