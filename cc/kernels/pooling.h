// Reducing a box of channels-last pixels to one pixel.
#pragma once

#include <cstdint>

#include "cc/kernels/quantized.h"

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

// An empty box gives 0.
extern const Kernel<void(const Box<uint8_t>& box, uint8_t* output)> ByteBoxMaximum;

// The sum of the bytes less their zero point, times `scale`.
extern const Kernel<void(const Box<uint8_t>& box, float scale, int32_t zero_point, uint8_t* output)>
    ByteBoxAverage;

}  // namespace mrt::kernels
