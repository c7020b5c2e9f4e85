// Reducing a box of channels-last pixels to one pixel.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

template <typename T>
struct Box {
  const T* first;
  int64_t channels;
  int64_t counts[3];  // Along z, y and x.
  int64_t strides[3];
};

// Passes NaN on. An empty box gives minus infinity.
extern const Kernel<void(const Box<float>& box, float* output)> BoxMaximum;

extern const Kernel<void(const Box<float>& box, float divisor, float* output)> BoxAverage;

}  // namespace mrt::kernels
