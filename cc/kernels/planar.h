// Convolution with vectors along the lines of a row-major image, for too few channels to fill one.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

inline constexpr int64_t kLeastPlanarWidth = 16;

// output[o][x] = bias[o] + the sum over all taps t of weights[t][o] * inputs[t][x]
struct PlanarLine {
  const float* const* inputs;
  int64_t taps;
  int64_t width;
  const float* weights;
  int64_t weight_stride;
  const float* bias;
  int64_t outputs;
  float* output;
  int64_t output_stride;
};

extern const Kernel<void(const PlanarLine& line)> MixLines;

}  // namespace mrt::kernels
