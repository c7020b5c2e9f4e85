// Convolution of each channel with a filter of its own, on channels-last floats.
#pragma once

#include <cstdint>

#include "cc/kernels/elementwise.h"
#include "cc/kernels/window.h"

namespace mrt::kernels {

// One line of the output. The input comes as a pointer for each row of the filter, so it may be an
// image, a volume or a ring buffer.
struct DepthwiseLine {
  const float* const* inputs;  // Null for lines in the padding.
  int64_t input_count;
  int64_t input_stride;  // Between pixels.
  Axis x;
  int64_t channels;
  const float* weights;  // [input_count][x.kernel][weight_stride]
  int64_t weight_stride;
  const float* bias;
  float* output;
  int64_t output_stride;
  Activation activation;
};

extern const Kernel<void(const DepthwiseLine& line)> Depthwise;

}  // namespace mrt::kernels
