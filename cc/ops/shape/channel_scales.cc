#include "cc/ops/shape/channel_scales.h"

namespace mrt::ops {

Tensor WithChannelScales(const Tensor& stored, const Tensor& base, Channels channels) {
  const Quantizer& all = base.quantizer();
  MRT_REQUIRE(channels.axis || all.scheme == Quantizer::kPerChannel, kUnsupported,
              "one channel cannot be taken from a tensor whose zero points are floats");
  const Ref<Quantizer> kept = Make<Quantizer>();
  kept->scheme = channels.axis ? all.scheme : Quantizer::kPerTensor;
  kept->axis = channels.axis.value_or(0);
  const int64_t count = channels.axis ? stored.size(*channels.axis) : 1;
  for (int64_t i = 0; i < count; ++i) {
    kept->scales.push_back(all.scales[channels.first + i * channels.step]);
    kept->zero_points.push_back(all.zero_points[channels.first + i * channels.step]);
  }
  return {stored.storage(), base.dtype(), stored.sizes(), stored.strides(), stored.offset(), kept};
}

}  // namespace mrt::ops
