// Views of tensors that are quantized per channel, whose scales must follow their channels.
#pragma once

#include <optional>

#include "cc/core/tensor.h"

namespace mrt::ops {

inline bool HasChannelScales(const Tensor& tensor) {
  return IsQuantized(tensor.dtype()) && tensor.quantizer().scheme != Quantizer::kPerTensor;
}

// Which of a tensor's channels a view has, and where.
struct Channels {
  std::optional<int64_t> axis;  // None if the view has one channel, and so one scale.
  int64_t first = 0;
  int64_t step = 1;
};

// `stored` is a view of the integers of `base`. Returns it with the scales of its channels.
Tensor WithChannelScales(const Tensor& stored, const Tensor& base, Channels channels);

}  // namespace mrt::ops
