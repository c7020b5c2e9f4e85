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
using kernels::LineTiles;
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
  MatricesScratch(Context& context, int64_t size, int64_t positions)
      : stride_(RoundUp(size, 2 * kPanelWidth) + kPanelWidth),
        memory_(context, CheckedMul(stride_, positions)) {}

  WinogradMatrices operator[](int worker) const { return {memory_[worker], stride_}; }

 private:
  int64_t stride_;
  WorkerScratch<float> memory_;
};

// What differs between the two kinds of tiles.
struct Scheme {
  Scheme(Tiles tiles, const kernels::Window& window, int64_t channels)
      : by_lines(tiles == Tiles::kLines),
        window(window),
        channels(channels),
        positions(by_lines ? kernels::kLinePositions : kWinogradPositions),
        total(by_lines ? LineTiles::Total(window) : WinogradTiles::Total(window)),
        depth(by_lines ? LineTiles::Pieces(window) * channels : channels),
        block_depth(kBlockDepth * kWinogradPositions / positions),
        most_tiles(by_lines ? std::clamp<int64_t>((32 << 10) / depth, 24, kBlockTiles)
                            : kBlockTiles) {}

  // Steps from `start` to `end` of one panel.
  void TransformWeights(const float* panel, int64_t start, int64_t end, WinogradMatrices to) const {
    const int64_t tap_stride = channels * kPanelWidth, triples = LineTiles::Triples(window.x);
    if (!by_lines)
      return kernels::WinogradWeights(panel + start * kPanelWidth, tap_stride, end - start, to);
    for (int64_t run; start < end; start += run, to.first += run * kPanelWidth) {
      const int64_t piece = start / channels, channel = start % channels, tap = piece % triples * 3;
      run = std::min(channels - channel, end - start);
      kernels::LineWeights(
          panel + (piece / triples * window.x.kernel + tap) * tap_stride + channel * kPanelWidth,
          tap_stride, window.x.kernel - tap, run, to);
    }
  }

  const bool by_lines;
  const kernels::Window& window;
  const int64_t channels, positions, total, depth, block_depth, most_tiles;
};

// Multiplies the transformed input of some tiles by the weights of some output channels.
void MultiplyBlock(GemmFunction gemm, const Scheme& scheme, const float* panels, int64_t tiles,
                   int64_t columns, WinogradMatrices inputs, WinogradMatrices weights,
                   WinogradMatrices sums) {
  for (int64_t start = 0; start < scheme.depth; start += scheme.block_depth) {
    const int64_t depth = std::min(scheme.block_depth, scheme.depth - start);
    for (int64_t i = 0; i < columns; i += kPanelWidth) {
      scheme.TransformWeights(panels + i * scheme.window.taps() * scheme.channels, start,
                              start + depth, {weights.first + i * depth, weights.stride});
    }
    for (int64_t position = 0; position < scheme.positions; ++position) {
      gemm({.input = {tiles, depth, inputs[position] + start, scheme.depth},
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
  const MatricesScratch sums(context, kWinogradGroup * kPanelWidth, kWinogradPositions);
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

// Costs are measured times for a vector of channels, in multiplications.
bool SquaresPay(const Filter& filter, const kernels::Window& window) {
  constexpr double kTileTransform = 150, kWeightTransform = 200;
  const int64_t tiles = WinogradTiles::Total(window);
  const double cost = tiles * (kWinogradPositions + kTileTransform / filter.inputs +
                               kTileTransform / filter.outputs) +
                      DivideRoundingUp(tiles, kBlockTiles) * kWeightTransform;
  return cost < 0.9 * window.taps() * window.output_pixels();
}

bool LinesPay(const Filter& filter, const kernels::Window& window) {
  constexpr double kInputTransform = 20, kOutputTransform = 45, kWeightTransform = 20;
  constexpr int64_t kDeepest = 8 << 10;
  const Scheme scheme(Tiles::kLines, window, filter.inputs);
  const double pieces = LineTiles::Pieces(window);
  const double cost =
      scheme.total * (pieces * (scheme.positions + kInputTransform / filter.outputs) +
                      kOutputTransform / filter.inputs) +
      DivideRoundingUp(scheme.total, scheme.most_tiles) * pieces * kWeightTransform;
  // The direct product skips the lines in the padding.
  const auto inside = [](const kernels::Axis& axis) {
    const double skipped = axis.padding * (1.0 * axis.padding / axis.dilation + 1);
    return std::max(1 - skipped / axis.kernel / axis.output, 0.0);
  };
  return scheme.depth <= kDeepest &&
         cost < 0.9 * inside(window.z) * inside(window.y) * window.taps() * window.output_pixels();
}

}  // namespace

Tiles WinogradTilesFor(const Filter& filter, const kernels::Window& window) {
  if (filter.groups > 1 || window.x.stride > 1 || window.x.kernel < 3 ||
      window.x.dilation > window.x.output || filter.inputs < kPanelWidth ||
      filter.outputs < kernels::kWinogradChannels)
    return Tiles::kNone;
  if (filter.IsPlain3x3() && SquaresPay(filter, window)) return Tiles::kSquares;
  return LinesPay(filter, window) ? Tiles::kLines : Tiles::kNone;
}

void RunWinograd(Context& context, const Layer& layer, const Tensor& input,
                 const kernels::Window& window, Tiles kind, const Destination& to) {
  const int64_t channels = layer.filter.inputs, outputs = layer.filter.outputs;
  const Scheme scheme(kind, window, channels);
  const int64_t total = scheme.total, threads = context.threads().size();
  if (kernels::kMayMultiplyGroups && !scheme.by_lines && total <= 2 * kWinogradGroup &&
      outputs % kPanelWidth == 0 && kernels::WinogradGroupMultiplier())
    return RunInGroups(context, layer, input, window, to);
  const int64_t down = DivideRoundingUp(total, scheme.most_tiles),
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

  const GemmFunction gemm = InnerGemmFor(context, {1, block_tiles, outputs, scheme.depth});
  const MatricesScratch inputs(context, block_tiles * scheme.depth, scheme.positions);
  const MatricesScratch weights(context, scheme.block_depth * kBlockColumns, scheme.positions);
  const MatricesScratch sums(context, block_tiles * kBlockColumns, scheme.positions);
  const PanelReader panels(context, layer.weights, kBlockColumns, context.threads().size());
  context.threads().ParallelFor(down * shares, [&](int64_t task, int worker) {
    const int64_t first = task / shares * block_tiles, begin = start_of(task % shares);
    const WinogradTiles tiles = {window, first, std::min(block_tiles, total - first)};
    if (tiles.count <= 0 || begin >= outputs) return;
    (scheme.by_lines ? kernels::LineInput : kernels::WinogradInput)(
        tiles, input.data<float>(), *PixelStride(input), channels, inputs[worker]);
    const int64_t end = start_of(task % shares + 1);
    for (int64_t column = begin, columns; column < end; column += columns) {
      context.CheckInterrupt();
      columns = block_of(end - column);
      MultiplyBlock(gemm, scheme, panels.Read(worker, 0, column, columns), tiles.count, columns,
                    inputs[worker], weights[worker], sums[worker]);
      (scheme.by_lines ? kernels::LineOutput : kernels::WinogradOutput)(
          tiles, sums[worker], ResultOf(layer, to, column, columns));
    }
  });
}

}  // namespace mrt::ops
