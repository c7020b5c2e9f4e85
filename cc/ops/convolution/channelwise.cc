#include "cc/ops/convolution/channelwise.h"

#include "cc/ops/convolution/depthwise.h"
#include "cc/ops/copy/copy.h"

namespace mrt::ops {
namespace {

using FloatLine = kernels::DepthwiseLine<float, float>;

// `compute` fills a line, and applies the activation that it is given.
void ForEachFinishedLine(Context& context, const Tensor& input, const kernels::Window& window,
                         const float* weights, const Destination& to,
                         FunctionRef<void(FloatLine, const kernels::Activation&)> compute) {
  ForEachDepthwiseLine<float, float>(context, input, window, weights, to.pixels, to.stride,
                                     [&](const FloatLine& line, int64_t pixel) {
                                       if (!to.residual) return compute(line, to.activation);
                                       compute(line, {});
                                       to.From(pixel).Finish(line.x.output, line.channels);
                                     });
}

// A few channels cannot fill a vector, so neighbouring pixels pose as one with many channels. Taps
// still step by real pixels.
constexpr int64_t kPosingPixels = 16;

void RunNarrowDepthwise(Context& context, const Layer& layer, const Tensor& image,
                        kernels::Window window, const Destination& to) {
  const int64_t channels = layer.filter.outputs, wide = kPosingPixels * channels;
  const int64_t taps = window.taps();
  const Scratch<float> repeated = context.AllocateScratch<float>((taps + 1) * wide);
  const float *weights = layer.weights.data.data<float>(), *bias = layer.bias.data<float>();
#pragma clang loop unroll(disable) vectorize(disable)
  for (int64_t i = 0; i < (taps + 1) * wide; ++i)
    repeated[i] = (i < taps * wide ? weights + i / wide * channels : bias)[i % channels];

  kernels::Axis& x = window.x;
  const int64_t overhang = std::max<int64_t>(x.Source(x.output - 1, x.kernel) - x.input, 0);
  const Tensor padded = PadLines(context, image, x.padding, overhang);
  x.input += std::exchange(x.padding, 0) + overhang;
  ForEachFinishedLine(
      context, padded, window, repeated.data(), to,
      [&](const FloatLine& real, const kernels::Activation& activation) {
        FloatLine line = real;
        line.channels = line.weight_stride = line.output_stride = wide;
        line.x.stride = kPosingPixels;
        line.x.input -= kPosingPixels - 1;  // No wide pixel may reach beyond the line.
        line.x.output /= kPosingPixels;
        kernels::Depthwise(line, &repeated[taps * wide], {});
        if (real.x.output % kPosingPixels != 0) {  // The last pixels overlap those before them.
          line.x.output = 1;
          line.x.padding -= real.x.output - kPosingPixels;
          line.output += (real.x.output - kPosingPixels) * channels;
          kernels::Depthwise(line, &repeated[taps * wide], {});
        }
        kernels::Activate(activation, real.output, real.x.output, channels, channels);
      });
}

void RunNarrowGroups(Context& context, const Layer& layer, const Tensor& image,
                     const kernels::Window& window, const Destination& to,
                     kernels::GroupedDepthwise kernel) {
  const int64_t groups = layer.filter.groups, members = layer.filter.outputs / groups;
  const int64_t width = window.x.kernel, rows = window.taps() / width;
  const Tensor& panels = layer.weights.data;
  const int64_t tap = members * kernels::kPanelWidth;
  const Tensor weights = Contiguous(
      context, panels.View({rows, members, width, groups, members},
                           {width * tap, kernels::kPanelWidth, tap, rows * width * tap, 1},
                           panels.offset()));
  ForEachFinishedLine(context, ToChannelsLast(context, image), window, weights.data<float>(), to,
                      [&](FloatLine line, const kernels::Activation& activation) {
                        SmallVector<const float*, 24> inputs;
                        for (int64_t i = 0; i < rows * members; ++i)
                          inputs.push_back(line.inputs[i / members]);
                        line.inputs = inputs.data();
                        line.input_count = rows * members;
                        kernel(line, members, layer.bias.data<float>(), activation);
                      });
}

}  // namespace

bool TryChannelwise(Context& context, const Layer& layer, const Tensor& image,
                    const kernels::Window& window, const Destination& to) {
  const Filter& filter = layer.filter;
  const bool keeps_channels = filter.outputs == filter.inputs;
  if (!filter.IsDepthwise()) {
    if (filter.groups == 1 || !keeps_channels || layer.weights.small) return false;
    const auto kernel =
        kernels::GroupedDepthwiseFor(window.x, filter.outputs, filter.outputs / filter.groups);
    if (kernel) RunNarrowGroups(context, layer, image, window, to, kernel);
    return kernel != nullptr;
  }
  if (filter.outputs < 8 && keeps_channels && to.stride == filter.outputs && window.x.stride == 1 &&
      window.x.output >= kPosingPixels) {
    RunNarrowDepthwise(context, layer, image, window, to);
  } else {
    ForEachFinishedLine(context, DepthwiseInput(context, image, filter), window,
                        layer.weights.data.data<float>(), to,
                        [&](const FloatLine& line, const kernels::Activation& activation) {
                          kernels::Depthwise(line, layer.bias.data<float>(), activation);
                        });
  }
  return true;
}

}  // namespace mrt::ops
