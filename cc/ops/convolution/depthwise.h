// Sharing out the lines of a depthwise convolution, of floats or of bytes.
#pragma once

#include "cc/kernels/depthwise.h"
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/convolution/taps.h"
#include "cc/ops/layer/filter.h"
#include "cc/ops/matmul/blocks.h"

namespace mrt::ops {

// Calls run(line, its number) for each line of the channels-last output.
template <typename T, typename Weight>
void ForEachDepthwiseLine(
    Context& context, const Tensor& image, const Filter& filter, const kernels::Window& window,
    const Tensor& weights, T* output,
    FunctionRef<void(const kernels::DepthwiseLine<T, Weight>&, int64_t)> run) {
  const Tensor input = DepthwiseInput(context, image, filter);
  const int64_t channels = filter.outputs, stride = *PixelStride(input),
                size = window.x.output * channels;
  // A multiplication takes several times as long here as in a product.
  const int64_t grain = DivideRoundingUp(kParallelWork / 4 / window.taps(), size);
  context.threads().ParallelRanges(window.output_lines(), grain, [&](int64_t begin, int64_t end) {
    SmallVector<const T*, 8> inputs(window.z.kernel * window.y.kernel);
    for (int64_t line = begin; line < end; ++line) {
      context.CheckInterrupt();
      kernels::PointAtLines(window, line, input.data<T>(), stride, inputs.data());
      run({inputs.data(), std::ssize(inputs), stride, window.x, channels, weights.data<Weight>(),
           channels, output + line * size, channels},
          line);
    }
  });
}

}  // namespace mrt::ops
