#include "cc/ops/convolution/packed_convolution.h"

#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/convolution/channelwise.h"
#include "cc/ops/convolution/exactness.h"
#include "cc/ops/convolution/planar.h"
#include "cc/ops/convolution/taps.h"
#include "cc/ops/convolution/winograd.h"
#include "cc/ops/matmul/blocks.h"

namespace mrt::ops {
namespace {

void RunAsProduct(Context& context, const Layer& layer, const Tensor& image,
                  const kernels::Window& window, const Destination& whole, const Gate* gate) {
  const Filter& filter = layer.filter;
  const TapSource source(context, image, filter, window);
  const int64_t columns = filter.outputs / filter.groups;
  const ProductShape shape = {filter.groups, window.output_pixels(), columns,
                              source.taps() * source.depth()};
  const auto product = [&](const kernels::InputRows<float>& rows, const Block& block) {
    const int64_t channel = block.matrix * columns + block.column;
    const Destination to = whole.From(block.row);
    return kernels::Product{.input = rows,
                            .columns = block.columns,
                            .output = to.pixels + channel,
                            .output_stride = to.stride,
                            .bias = layer.bias.data<float>() + channel,
                            .residual = to.residual ? to.residual + channel : nullptr,
                            .residual_stride = to.residual_stride,
                            .activation = to.activation.From(channel)};
  };
  const PackedWeights& weights = layer.weights;
  if (weights.small && window.IsPointwise() && filter.groups == 1 && !gate &&
      weights.small->TryMultiply(
          context, product(source.Rows<float>(0, 0, shape.rows, nullptr), {.columns = columns})))
    return;

  const bool is_thin = IsThin(layer, window);
  const GemmFunction gemm = is_thin ? kernels::ThinGemm : GemmFor(context, shape);
  const Blocks blocks(context, shape, PanelReader::StripColumns(weights, Blocks::kMaxColumns));
  const PanelReader panels(context, weights, blocks.columns(), context.threads().size());
  const WorkerScratch<const void*> tables(context, blocks.rows() * source.taps());
  const WorkerScratch<float> gated(context, gate ? blocks.rows() * filter.inputs : 0);
  const Scratch<float> runs = context.AllocateScratch<float>(is_thin ? columns * shape.depth : 0);
  if (is_thin) {
    kernels::Transpose(panels.Read(0, 0, 0, columns), kernels::kPanelWidth, shape.depth, columns,
                       runs.data(), shape.depth);
  }
  blocks.ForEach([&](const Block& block, int worker) {
    const auto rows = source.Rows<float>(block.matrix, block.row, block.rows, tables[worker]);
    kernels::Product part =
        product(gate ? gate->Apply(rows, block.row, gated[worker]) : rows, block);
    part.panels = runs.data();
    if (!is_thin) panels.Supply(worker, block.matrix, block.column, part);
    gemm(part);
  });
}

bool IsTrained(Context& context, const Layer& layer) {
  if (layer.origin == Layer::Origin::kUnknown)
    layer.origin = HasDesignedChannel(context, layer.weights) ? Layer::Origin::kDesigned
                                                              : Layer::Origin::kTrained;
  return layer.origin == Layer::Origin::kTrained;
}

}  // namespace

bool IsThin(const Layer& layer, const kernels::Window& window) {
  // Summing a vector's lanes takes as long as several steps, and the weights are reordered first.
  constexpr int64_t kLeastDepth = 48, kLeastPixels = 32;
  const Filter& filter = layer.filter;
  return filter.groups == 1 && filter.outputs <= kernels::kMostThinColumns &&
         filter.inputs * filter.TapsPerPiece() >= kernels::kLeastThinDepth &&
         filter.inputs * window.taps() >= kLeastDepth && window.output_pixels() >= kLeastPixels;
}

Tensor RunConvolution(Context& context, const Layer& layer, const Tensor& image,
                      const Epilogue& epilogue, const Gate* gate, const Tensor& place) {
  const Filter& filter = layer.filter;
  MRT_CHECK(image.dtype() == DType::kFloat32, "a float32 convolution cannot take ", image);
  const kernels::Window window = filter.Over(image.sizes());
  if (!gate && SuitsPlanes(layer, window, image.IsContiguous()))
    return ConvolvePlanes(context, layer, image, window, epilogue);
  const OutputImage output(context, filter.OutputSizes(window), epilogue, place);
  if (output.image.numel() == 0 || TryChannelwise(context, layer, image, window, output.to))
    return output.image;
  const Tiles tiles = layer.allows_winograd ? WinogradTilesFor(filter, window) : Tiles::kNone;
  if (tiles != Tiles::kNone && IsTrained(context, layer)) {
    const Tensor input = ToChannelsLast(context, image);
    NeedsDirectProduct(context, input, window, tiles)
        ? RunAsProduct(context, layer, input, window, output.to, gate)
        : RunWinograd(context, layer, input, window, tiles, output.to);
  } else {
    RunAsProduct(context, layer, image, window, output.to, gate);
  }
  return output.image;
}

}  // namespace mrt::ops
