// Sharing out the lines of a depthwise convolution, of floats or of bytes.
#pragma once

#include "cc/kernels/depthwise.h"
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/convolution/taps.h"
#include "cc/ops/layer/filter.h"
#include "cc/ops/matmul/blocks.h"

namespace mrt::ops {

// Calls run(line, the number of its first pixel) for each line of the output, or for each piece of
// a long one. The input is channels-last, with a channel for each of the output's.
template <typename T, typename Weight>
void ForEachDepthwiseLine(
    Context& context, const Tensor& input, const kernels::Window& window, const Weight* weights,
    T* output, int64_t output_stride,
    FunctionRef<void(const kernels::DepthwiseLine<T, Weight>&, int64_t)> run) {
  const int64_t channels = input.size(1), stride = *PixelStride(input), width = window.x.output;
  // A signal is one line, which would leave the cache, and the other threads idle.
  const int64_t least = std::max({(8 << 10) / channels, int64_t{56}, 14 * window.x.dilation});
  const int64_t pieces = window.y.output > 1 ? 1 : std::max<int64_t>(width / least, 1);
  // A multiplication takes several times as long here as in a product.
  const int64_t grain =
      DivideRoundingUp(kParallelWork / 4 / window.taps(), width / pieces * channels);
  context.threads().ParallelRanges(
      window.output_lines() * pieces, grain, [&](int64_t begin, int64_t end) {
        SmallVector<const T*, 8> inputs(window.z.kernel * window.y.kernel);
        for (int64_t task = begin; task < end; ++task) {
          context.CheckInterrupt();
          const int64_t line = task / pieces, first = task % pieces * least,
                        pixel = line * width + first;
          kernels::PointAtLines(window, line, input.data<T>(), stride, inputs.data());
          kernels::Axis x = window.x;
          x.output = task % pieces + 1 < pieces ? least : width - first;
          x.padding -= first * x.stride;
          run({inputs.data(), std::ssize(inputs), stride, x, channels, weights, channels,
               output + pixel * output_stride, output_stride},
              pixel);
        }
      });
}

}  // namespace mrt::ops
