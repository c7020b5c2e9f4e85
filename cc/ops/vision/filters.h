// How each position of a resized axis is made from the positions of the original.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

enum class Filter : uint8_t {
  kNearest,
  kNearestExact,
  kLinear,
  kCubic,
  kAntialiasedLinear,
  kAntialiasedCubic,
  kArea
};

struct ResizedAxis {
  // Input positions per output position. PyTorch computes coordinates in the precision of the data,
  // and the rounding shows in large images.
  template <typename T>
  T Step() const {
    if (align_corners)
      return output > 1 ? static_cast<T>(input - 1) / static_cast<T>(output - 1) : 0;
    return factor > 0 ? static_cast<T>(1 / factor) : static_cast<T>(input) / static_cast<T>(output);
  }

  int64_t input;
  int64_t output;
  double factor;  // The one that was asked for, or 0 to derive it from the sizes.
  bool align_corners;
};

// Output position i is a weighted sum of `counts[i]` neighbouring positions from `firsts[i]` on.
template <typename T>
struct Taps {
  Taps(Context& context, Filter filter, const ResizedAxis& axis);

  T* weights_of(int64_t position) const { return weights.data() + position * widest; }

  int64_t widest;
  Scratch<int64_t> firsts;
  Scratch<int64_t> counts;
  Scratch<T> weights;
};

// Keys' cubic convolution kernel, whose slope at 1 is `a`.
template <typename T>
T CubicKernel(T distance, T a = -0.75) {
  const T x = distance < 0 ? -distance : distance;
  if (x <= 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? ((a * x - 5 * a) * x + 8 * a) * x - 4 * a : 0;
}

}  // namespace mrt::ops
