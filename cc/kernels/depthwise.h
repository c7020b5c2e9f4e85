// Convolution of each channel with a filter of its own, on channels-last images.
#pragma once

#include <cstdint>

#include "cc/kernels/elementwise.h"
#include "cc/kernels/quantized.h"
#include "cc/kernels/window.h"

namespace mrt::kernels {

// One line of the output. The input comes as a pointer for each row of the filter, so it may be an
// image, a volume or a ring buffer.
template <typename T, typename Weight>
struct DepthwiseLine {
  const T* const* inputs;  // Null for lines in the padding.
  int64_t input_count;
  int64_t input_stride;  // Between pixels.
  Axis x;
  int64_t channels;
  const Weight* weights;  // [input_count][x.kernel][weight_stride]
  int64_t weight_stride;
  T* output;
  int64_t output_stride;
};

extern const Kernel<void(const DepthwiseLine<float, float>& line, const float* bias,
                         const Activation& activation)>
    Depthwise;

// For groups of 2, 4 or 8 channels, each of which feeds all the others of its group. Every row of
// the filter comes once for each member of a group, with the weights for that input channel.
using GroupedDepthwise = void (*)(const DepthwiseLine<float, float>& line, int64_t members,
                                  const float* bias, const Activation& activation);
// Null unless the filter is three wide, and this tier's vectors hold whole groups.
extern const Kernel<GroupedDepthwise(const Axis& x, int64_t channels, int64_t members)>
    GroupedDepthwiseFor;

// output = range.Round((sum + bias) * scales + shifts). The weights have had their zero points
// taken off.
struct ByteScaling {
  int32_t input_zero_point;
  const int32_t* bias;
  const float* scales;
  const float* shifts;
  ByteRange range;
};

extern const Kernel<void(const DepthwiseLine<uint8_t, int16_t>& line, const ByteScaling& scaling)>
    ByteDepthwise;

}  // namespace mrt::kernels
