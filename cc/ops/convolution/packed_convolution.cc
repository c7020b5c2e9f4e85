#include "cc/ops/convolution/packed_convolution.h"

#include "cc/ops/convolution/depthwise.h"
#include "cc/ops/convolution/winograd.h"

#include "cc/ops/convolution/exactness.h"
#include "cc/ops/convolution/taps.h"
#include "cc/ops/matmul/blocks.h"

namespace mrt::ops {
namespace {

void RunAsProduct(Context& context, const Layer& layer, const Tensor& image,
                  const kernels::Window& window, const Destination& to, const Gate* gate) {
  const Filter& filter = layer.filter;
  const TapSource source(context, image, filter, window);
  const int64_t columns = filter.outputs / filter.groups;
  const ProductShape shape = {filter.groups, window.output_pixels(), columns,
                              source.taps() * source.depth()};
  const auto product = [&](const kernels::InputRows<float>& rows, const Block& block) {
    const int64_t channel = block.matrix * columns + block.column;
    return kernels::Product{
        .input = rows,
        .columns = block.columns,
        .output = to.pixels + block.row * filter.outputs + channel,
        .output_stride = filter.outputs,
        .bias = layer.bias.data<float>() + channel,
        .residual = to.residual ? to.residual + block.row * to.residual_stride + channel : nullptr,
        .residual_stride = to.residual_stride,
        .activation = to.activation};
  };
  const PackedWeights& weights = layer.weights;
  if (weights.small && window.IsPointwise() && filter.groups == 1 && !gate &&
      weights.small->TryMultiply(
          context, product(source.Rows<float>(0, 0, shape.rows, nullptr), {.columns = columns})))
    return;

  const GemmFunction gemm = GemmFor(context, shape);
  const Blocks blocks(context, shape, PanelReader::StripColumns(weights, Blocks::kMaxColumns));
  const PanelReader panels(context, weights, blocks.columns(), context.threads().size());
  const WorkerScratch<const void*> tables(context, blocks.rows() * source.taps());
  const WorkerScratch<float> gated(context, gate ? blocks.rows() * filter.inputs : 0);
  blocks.ForEach([&](const Block& block, int worker) {
    const auto rows = source.Rows<float>(block.matrix, block.row, block.rows, tables[worker]);
    kernels::Product part =
        product(gate ? gate->Apply(rows, block.row, gated[worker]) : rows, block);
    panels.Supply(worker, block.matrix, block.column, part);
    gemm(part);
  });
}

void RunDepthwise(Context& context, const Layer& layer, const Tensor& image,
                  const kernels::Window& window, const Destination& to) {
  const float* bias = layer.bias.data<float>();
  const int64_t channels = layer.filter.outputs, width = window.x.output;
  ForEachDepthwiseLine<float, float>(
      context, image, layer.filter, window, layer.weights.data, to.pixels,
      [&](const auto& line, int64_t number) {
        if (!to.residual) return kernels::Depthwise(line, bias, to.activation);
        kernels::Depthwise(line, bias, {});
        for (int64_t x = 0; x < width; ++x) {
          float* pixel = line.output + x * channels;
          kernels::Add(pixel, 1, to.residual + (number * width + x) * to.residual_stride, 1, pixel,
                       channels);
        }
        kernels::Activate(to.activation, line.output, width, channels, channels);
      });
}

// A few channels cannot fill a vector, so neighbouring pixels pose as one with many channels. Taps
// still step by real pixels.
void RunNarrowDepthwise(Context& context, const Layer& layer, const Tensor& image,
                        kernels::Window window, const Destination& to) {
  constexpr int64_t kPixels = 16;
  const int64_t channels = layer.filter.outputs, wide = kPixels * channels, taps = window.taps();
  const Scratch<float> repeated = context.AllocateScratch<float>((taps + 1) * wide);
  const float *weights = layer.weights.data.data<float>(), *bias = layer.bias.data<float>();
#pragma clang loop unroll(disable) vectorize(disable)
  for (int64_t i = 0; i < (taps + 1) * wide; ++i)
    repeated[i] = (i < taps * wide ? weights + i / wide * channels : bias)[i % channels];

  kernels::Axis& x = window.x;
  const int64_t overhang = std::max<int64_t>(x.Source(x.output - 1, x.kernel) - x.input, 0);
  const Tensor padded = PadLines(context, image, x.padding, overhang);
  x.input += std::exchange(x.padding, 0) + overhang;
  ForEachDepthwiseLine<float, float>(
      context, padded, layer.filter, window, layer.weights.data, to.pixels,
      [&](auto line, int64_t) {
        float* const output = line.output;
        line.weights = repeated.data();
        line.channels = line.weight_stride = line.output_stride = wide;
        line.x.stride = kPixels;
        line.x.input -= kPixels - 1;  // No wide pixel may reach beyond the line.
        line.x.output /= kPixels;
        kernels::Depthwise(line, &repeated[taps * wide], {});
        // The last pixels overlap those before them.
        line.x.output = 1;
        line.x.padding = kPixels - x.output;
        line.output -= line.x.padding * channels;
        kernels::Depthwise(line, &repeated[taps * wide], {});
        kernels::Activate(to.activation, output, x.output, channels, channels);
      });
}

bool IsTrained(Context& context, const Layer& layer) {
  if (layer.origin == Layer::Origin::kUnknown)
    layer.origin = HasDesignedChannel(context, layer.weights) ? Layer::Origin::kDesigned
                                                              : Layer::Origin::kTrained;
  return layer.origin == Layer::Origin::kTrained;
}

}  // namespace

Tensor RunConvolution(Context& context, const Layer& layer, const Tensor& image,
                      const Epilogue& epilogue, const Gate* gate) {
  const Filter& filter = layer.filter;
  MRT_CHECK(image.dtype() == DType::kFloat32, "a float32 convolution cannot take ", image);
  const kernels::Window window = filter.Over(image.sizes());
  Tensor output = EmptyChannelsLast(context, DType::kFloat32, filter.OutputSizes(window));
  if (output.numel() == 0) return output;

  Destination to = {.pixels = output.mutable_data<float>(), .activation = epilogue.activation};
  const Tensor residual =
      epilogue.residual ? ToChannelsLast(context, *epilogue.residual) : Tensor();
  if (residual.defined()) {
    to.residual = residual.data<float>();
    to.residual_stride = *PixelStride(residual);
  }
  if (filter.IsDepthwise()) {
    const bool is_narrow = filter.outputs < 8 && filter.outputs == filter.inputs &&
                           window.x.stride == 1 && window.x.output >= 16 && !to.residual;
    is_narrow ? RunNarrowDepthwise(context, layer, image, window, to)
              : RunDepthwise(context, layer, image, window, to);
  } else if (layer.allows_winograd && WinogradPays(filter, window) && IsTrained(context, layer)) {
    const Tensor input = ToChannelsLast(context, image);
    NeedsDirectProduct(context, input, window)
        ? RunAsProduct(context, layer, input, window, to, gate)
        : RunWinograd(context, layer, input, window, to);
  } else {
    RunAsProduct(context, layer, image, window, to, gate);
  }
  return output;
}

// PyTorch makes a signal contiguous first, and keeps volumes channels-last only where it hands them
// to oneDNN.
bool GivesChannelsLast(const Filter& filter, const Tensor& image, bool weight_is_channels_last) {
  if (image.rank() == 3) return weight_is_channels_last;
  if (!SuggestsChannelsLast(image) && !weight_is_channels_last) return false;
  if (image.rank() == 4) return true;
  const Sliding& sliding = filter.sliding;
  for (int64_t dim = 0; sliding.transposed && dim < 3; ++dim)
    if (sliding.trailing[dim] >= sliding.stride[dim]) return false;
  const int64_t height = sliding.kernel[1], width = sliding.kernel[2];
  const bool is_pointwise = height * width == 1 && sliding.stride == Dims(3, 1) &&
                            sliding.dilation == Dims(3, 1) && image.size(0) < 16;
  const bool is_large = filter.groups > 1 || std::min(height, width) > 3 || image.size(0) > 1 ||
                        image.numel() > 20480 * image.size(-1);
  return image.dtype() == DType::kFloat32 && is_large && !is_pointwise;
}

}  // namespace mrt::ops
