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

extern const Kernel<void(const Blend<float>& blend, const Planes<float>& planes)> BlendFloats;
extern const Kernel<void(const Blend<double>& blend, const Planes<double>& planes)> BlendDoubles;

// Samples planes of at least 2 x 2 pixels, whose lines are runs, between their pixels. A point is
// (x, y), and lies at (coordinate + 1) * span / 2 - shift.
struct BilinearWarp {
  struct Side {
    int32_t size;
    float span;
    float shift;
  };

  const float* points;
  int64_t count;  // At least kLeastWarpPoints.
  Side x, y;
  int32_t line_stride;
  bool repeats_border;  // Otherwise there are zeros outside.
};
inline constexpr int64_t kLeastWarpPoints = 16;

extern const Kernel<void(const BilinearWarp& warp, const Planes<float>& planes)> WarpBilinearly;

inline void RunBlend(const Blend<float>& blend, const Planes<float>& planes) {
  BlendFloats(blend, planes);
}
inline void RunBlend(const Blend<double>& blend, const Planes<double>& planes) {
  BlendDoubles(blend, planes);
}

}  // namespace mrt::kernels
