#include "cc/ops/convolution/winograd.h"

#include <algorithm>

#include "cc/kernels/layout.h"
#include "cc/kernels/winograd.h"
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/matmul/blocks.h"

namespace mrt::ops {
namespace {

using kernels::kPanelWidth;
using kernels::kWinogradGroup;
using kernels::kWinogradPositions;
using kernels::WinogradMatrices;
using kernels::WinogradTiles;

// A block's transformed weights and its sums take 0.3 MB each. More tiles would spread the cost
// of transforming the weights further, but push them out of the second cache.
constexpr int64_t kBlockTiles = 54;
constexpr int64_t kBlockColumns = 32;
constexpr int64_t kBlockDepth = 64;

// Room for a matrix at each position, for each thread.
class MatricesScratch {
 public:
  // An odd number of cache lines apart, the matrices do not evict each other.
  MatricesScratch(Context& context, int64_t size)
      : stride_(RoundUp(size, 2 * kPanelWidth) + kPanelWidth),
        memory_(context, CheckedMul(stride_, kWinogradPositions)) {}

  WinogradMatrices operator[](int worker) const { return {memory_[worker], stride_}; }

 private:
  int64_t stride_;
  WorkerScratch<float> memory_;
};

// Multiplies the transformed input of some tiles by the weights of some output channels.
void MultiplyBlock(GemmFunction gemm, const float* panels, int64_t channels, int64_t tiles,
                   int64_t columns, WinogradMatrices inputs, WinogradMatrices weights,
                   WinogradMatrices sums) {
  constexpr int64_t kTaps = 9;
  for (int64_t start = 0; start < channels; start += kBlockDepth) {
    const int64_t depth = std::min(kBlockDepth, channels - start);
    for (int64_t i = 0; i < columns; i += kPanelWidth) {
      kernels::WinogradWeights(panels + i * kTaps * channels + start * kPanelWidth,
                               channels * kPanelWidth, depth,
                               {weights.first + i * depth, weights.stride});
    }
    for (int64_t position = 0; position < kWinogradPositions; ++position) {
      gemm({.input = {tiles, depth, inputs[position] + start, channels},
            .panels = weights[position],
            .columns = columns,
            .output = sums[position],
            .output_stride = columns,
            .residual = start > 0 ? sums[position] : nullptr,
            .residual_stride = columns});
    }
  }
}

kernels::WinogradResult ResultOf(const Layer& layer, const Destination& to, int64_t column,
                                 int64_t columns) {
  return {columns,
          layer.bias.data<float>() + column,
          to.residual ? to.residual + column : nullptr,
          to.residual_stride,
          to.pixels + column,
          to.stride,
          to.activation.From(column)};
}

// For small images: all the input is transformed first, and threads share out the panels.
void RunInGroups(Context& context, const Layer& layer, const Tensor& input,
                 const kernels::Window& window, const Destination& to) {
  const int64_t channels = layer.filter.inputs, total = WinogradTiles::Total(window);
  const int64_t groups = DivideRoundingUp(total, kWinogradGroup);
  const int64_t row_size = 6 * kWinogradGroup * channels, group_size = 6 * row_size;
  const auto tiles = [&](int64_t group) {
    const int64_t first = group * kWinogradGroup;
    return WinogradTiles{window, first, std::min(kWinogradGroup, total - first)};
  };
  const Scratch<float> inputs = context.AllocateScratch<float>(groups * group_size);
  const WorkerScratch<float> by_position(context, group_size);
  context.threads().ParallelFor(groups, [&](int64_t group, int worker) {
    if (tiles(group).count < kWinogradGroup) std::fill_n(by_position[worker], group_size, 0);
    kernels::WinogradInput(tiles(group), input.data<float>(), *PixelStride(input), channels,
                           {by_position[worker], kWinogradGroup * channels});
    for (int64_t row = 0; row < group_size; row += row_size) {
      kernels::Transpose(by_position[worker] + row, channels, 6 * kWinogradGroup, channels,
                         &inputs[group * group_size + row], 6 * kWinogradGroup);
    }
  });
  const kernels::WinogradGroupFunction multiply = kernels::WinogradGroupMultiplier();
  const MatricesScratch sums(context, kWinogradGroup * kPanelWidth);
  const PanelReader panels(context, layer.weights, kPanelWidth, context.threads().size());
  context.threads().ParallelFor(layer.filter.outputs / kPanelWidth, [&](int64_t panel, int worker) {
    context.CheckInterrupt();
    const int64_t column = panel * kPanelWidth;
    for (int64_t group = 0; group < groups; ++group) {
      multiply({&inputs[group * group_size], panels.Read(worker, 0, column, kPanelWidth), channels,
                sums[worker]});
      kernels::WinogradOutput(tiles(group), sums[worker], ResultOf(layer, to, column, kPanelWidth));
    }
  });
}

}  // namespace

bool WinogradPays(const Filter& filter, const kernels::Window& window) {
  if (!filter.IsPlain3x3() || filter.inputs < kPanelWidth ||
      filter.outputs < kernels::kWinogradChannels)
    return false;
  // Measured times for a vector of channels, in multiplications.
  constexpr double kTileTransform = 150, kWeightTransform = 200;
  const int64_t tiles = WinogradTiles::Total(window);
  const double cost = tiles * (kWinogradPositions + kTileTransform / filter.inputs +
                               kTileTransform / filter.outputs) +
                      DivideRoundingUp(tiles, kBlockTiles) * kWeightTransform;
  return cost < 0.9 * window.taps() * window.output_pixels();
}

void RunWinograd(Context& context, const Layer& layer, const Tensor& input,
                 const kernels::Window& window, const Destination& to) {
  const int64_t channels = layer.filter.inputs, outputs = layer.filter.outputs;
  const int64_t total = WinogradTiles::Total(window), threads = context.threads().size();
  if (kernels::kMayMultiplyGroups && total <= 2 * kWinogradGroup && outputs % kPanelWidth == 0 &&
      kernels::WinogradGroupMultiplier())
    return RunInGroups(context, layer, input, window, to);
  const int64_t down = DivideRoundingUp(total, kBlockTiles),
                block_tiles = DivideRoundingUp(total, down);
  // With too few tiles, threads share out the columns, and each transforms the input for itself.
  const int64_t shares = DivideRoundingUp(threads, down);
  const int64_t share = RoundUp(DivideRoundingUp(outputs, shares), kPanelWidth);
  // A rest that is too narrow for a transform goes with the panel before it.
  const auto start_of = [&](int64_t part) {
    return outputs - part * share < kernels::kWinogradChannels ? outputs : part * share;
  };
  const auto block_of = [](int64_t rest) {
    return rest <= kBlockColumns
               ? rest
               : std::min(kBlockColumns, (rest - kernels::kWinogradChannels) & -kPanelWidth);
  };

  const GemmFunction gemm = InnerGemmFor(context, {1, block_tiles, outputs, channels});
  const MatricesScratch inputs(context, block_tiles * channels);
  const MatricesScratch weights(context, kBlockDepth * kBlockColumns);
  const MatricesScratch sums(context, block_tiles * kBlockColumns);
  const PanelReader panels(context, layer.weights, kBlockColumns, context.threads().size());
  context.threads().ParallelFor(down * shares, [&](int64_t task, int worker) {
    const int64_t first = task / shares * block_tiles, begin = start_of(task % shares);
    const WinogradTiles tiles = {window, first, std::min(block_tiles, total - first)};
    if (tiles.count <= 0 || begin >= outputs) return;
    kernels::WinogradInput(tiles, input.data<float>(), *PixelStride(input), channels,
                           inputs[worker]);
    const int64_t end = start_of(task % shares + 1);
    for (int64_t column = begin, columns; column < end; column += columns) {
      context.CheckInterrupt();
      columns = block_of(end - column);
      MultiplyBlock(gemm, panels.Read(worker, 0, column, columns), channels, tiles.count, columns,
                    inputs[worker], weights[worker], sums[worker]);
      kernels::WinogradOutput(tiles, sums[worker], ResultOf(layer, to, column, columns));
    }
  });
}

}  // namespace mrt::ops
