// Weighted sums of floats that lie anywhere, as in warping and resizing.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

inline constexpr int32_t kAbsent = INT32_MIN;  // An offset at which zero is read.

// Sum i has the terms weights[at] * source[offsets[at]], for at = tap * count + i.
template <typename T>
struct Blend {
  const int32_t* offsets;
  const T* weights;
  int64_t taps;
  int64_t count;
};

// Sources that share one blend.
template <typename T>
struct Planes {
  int64_t count;
  const T* sources;
  int64_t source_stride;
  T* sums;
  int64_t sum_stride;
};

extern const Kernel<void(const Blend<float>& blend, Planes<float> planes)> BlendFloats;
extern const Kernel<void(const Blend<double>& blend, Planes<double> planes)> BlendDoubles;

inline void RunBlend(const Blend<float>& blend, const Planes<float>& planes) {
  BlendFloats(blend, planes);
}
inline void RunBlend(const Blend<double>& blend, const Planes<double>& planes) {
  BlendDoubles(blend, planes);
}

}  // namespace mrt::kernels
