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

extern const Kernel<void(const Blend<float>& blend, const float* source, float* sums)> BlendFloats;
extern const Kernel<void(const Blend<double>& blend, const double* source, double* sums)>
    BlendDoubles;

inline void RunBlend(const Blend<float>& blend, const float* source, float* sums) {
  BlendFloats(blend, source, sums);
}
inline void RunBlend(const Blend<double>& blend, const double* source, double* sums) {
  BlendDoubles(blend, source, sums);
}

}  // namespace mrt::kernels
