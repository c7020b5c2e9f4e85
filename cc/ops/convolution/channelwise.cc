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

void RunNarrowGroups(Context& context, const Layer& layer, const Tensor& image,
                     const kernels::Window& window, const Destination& to,
                     kernels::GroupedDepthwise kernel) {
  const int64_t groups = layer.filter.groups, members = layer.filter.outputs / groups;
  const int64_t width = window.x.kernel, rows = window.taps() / width;
  const Tensor& panels = layer.weights.data;
  const int64_t tap = members * kernels::kPanelWidth;
  const std::byte* const weights = layer.rearranged.Get([&] {
    return Contiguous(context,
                      panels.View({rows, members, width, groups, members},
                                  {width * tap, kernels::kPanelWidth, tap, rows * width * tap, 1},
                                  panels.offset()));
  });
  ForEachFinishedLine(context, ToChannelsLast(context, image), window,
                      reinterpret_cast<const float*>(weights), to,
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
  if (!filter.IsDepthwise()) {
    if (filter.groups == 1 || filter.outputs != filter.inputs || layer.weights.small) return false;
    const auto kernel =
        kernels::GroupedDepthwiseFor(window.x, filter.outputs, filter.outputs / filter.groups);
    if (kernel) RunNarrowGroups(context, layer, image, window, to, kernel);
    return kernel != nullptr;
  }
  ForEachFinishedLine(context, DepthwiseInput(context, image, filter), window,
                      layer.weights.data.data<float>(), to,
                      [&](const FloatLine& line, const kernels::Activation& activation) {
                        kernels::Depthwise(line, layer.bias.data<float>(), activation);
                      });
  return true;
}

}  // namespace mrt::ops
