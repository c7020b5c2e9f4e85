#include "cc/ops/convolution/packed_convolution.h"

#include "cc/ops/convolution/depthwise.h"
#include "cc/ops/convolution/winograd.h"
#include "cc/ops/define.h"

#include "cc/ops/convolution/exactness.h"
#include "cc/ops/matmul/blocks.h"

namespace mrt::ops {
namespace {

void RunAsProduct(Context& context, const PackedConvolution& layer, const Tensor& image,
                  const kernels::Window& window, const Destination& to, const Gate* gate) {
  const Filter& filter = layer.filter;
  const TapSource source(context, image, filter, window);
  const int64_t columns = filter.outputs / filter.groups;
  const ProductShape shape = {filter.groups, window.output_pixels(), columns,
                              source.taps() * source.depth()};
  const GemmFunction gemm = GemmFor(context, shape);
  const Blocks blocks(context, shape);
  const WorkerScratch<const void*> tables(context, blocks.rows() * source.taps());
  const WorkerScratch<float> gated(context, gate ? blocks.rows() * filter.inputs : 0);
  blocks.ForEach([&](const Block& block, int worker) {
    const auto rows = source.Rows<float>(block.matrix, block.row, block.rows, tables[worker]);
    const int64_t channel = block.matrix * columns + block.column;
    gemm(
        {.input = gate ? gate->Apply(rows, block.row, gated[worker]) : rows,
         .panels = layer.weights.Panel(block.matrix, block.column),
         .columns = block.columns,
         .output = to.pixels + block.row * filter.outputs + channel,
         .output_stride = filter.outputs,
         .bias = layer.bias.data<float>() + channel,
         .residual = to.residual ? to.residual + block.row * to.residual_stride + channel : nullptr,
         .residual_stride = to.residual_stride,
         .activation = to.activation});
  });
}

void RunDepthwise(Context& context, const PackedConvolution& layer, const Tensor& image,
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

PackedLayout LayoutFor(const Filter& filter) {
  return filter.IsDepthwise() ? PackedLayout::kDepthwise : PackedLayout::kPanels;
}

Ref<Object> WrapLayer(Ref<PackedConvolution> layer, bool winograd) {
  layer->allows_winograd = winograd;
  return Object::Wrap("mrt.PackedConvolution", std::move(layer));
}

Ref<Object> RestoreConv2d(int64_t layout, const Dims& sizes, const Tensor& data, const Tensor& bias,
                          const Dims& stride, const Dims& padding, const Dims& dilation,
                          int64_t groups, bool channels_last, bool winograd) {
  MRT_CHECK(sizes.size() == 4 && ElementCount(sizes) > 0,
            "the weight of a 2-d convolution cannot have shape ", sizes);
  const Filter filter(sizes, stride, padding, dilation, groups);
  CheckLayout(layout, LayoutFor(filter));
  return WrapLayer(Make<PackedConvolution>(
                       filter, PackedWeights::Restore(LayoutFor(filter), sizes, groups, data), bias,
                       channels_last),
                   winograd);
}

Ref<Object> PackConv2d(Context& context, const Tensor& weight, const std::optional<Tensor>& bias,
                       const std::optional<Tensor>& scale, const Dims& stride, const Dims& padding,
                       const Dims& dilation, int64_t groups, bool winograd) {
  MRT_CHECK(weight.rank() == 4, "the weight of a 2-d convolution has 4 dimensions, but is ",
            weight);
  const Filter filter(weight.sizes(), stride, padding, dilation, groups);
  return WrapLayer(Make<PackedConvolution>(context, filter, weight, bias, scale), winograd);
}

}  // namespace

PackedConvolution::PackedConvolution(Context& context, const Filter& filter, const Tensor& weight,
                                     const std::optional<Tensor>& bias,
                                     const std::optional<Tensor>& scale)
    : filter(filter),
      weights(PackedWeights::Pack(context, LayoutFor(filter), weight, filter.groups, scale)),
      bias(CopyOfVector(context, bias, filter.outputs, "bias")),
      weight_is_channels_last(weight.SuggestedFormat() != MemoryFormat::kRowMajor) {}

PackedConvolution::PackedConvolution(const Filter& filter, PackedWeights weights,
                                     const Tensor& bias, bool weight_is_channels_last)
    : filter(filter),
      weights(std::move(weights)),
      bias(CheckStored(bias, DType::kFloat32, {filter.outputs})),
      weight_is_channels_last(weight_is_channels_last) {}

Storable::Saved PackedConvolution::Save() const {
  const Sliding& sliding = filter.sliding;
  return {"mrt::restore_conv2d",
          {static_cast<int>(weights.layout), Box(weights.sizes), weights.data, bias,
           Box(sliding.stride), Box(sliding.padding), Box(sliding.dilation), filter.groups,
           weight_is_channels_last, allows_winograd}};
}

bool PackedConvolution::IsTrained() const {
  if (origin_ == Origin::kUnknown)
    origin_ = HasDesignedChannel(weights) ? Origin::kDesigned : Origin::kTrained;
  return origin_ == Origin::kTrained;
}

Tensor PackedConvolution::Run(Context& context, const Tensor& image, const Epilogue& epilogue,
                              const Gate* gate) const {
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
    RunDepthwise(context, *this, image, window, to);
  } else if (allows_winograd && WinogradPays(filter, window) && IsTrained()) {
    const Tensor input = ToChannelsLast(context, image);
    NeedsDirectProduct(context, input, window)
        ? RunAsProduct(context, *this, input, window, to, gate)
        : RunWinograd(context, *this, input, window, to);
  } else {
    RunAsProduct(context, *this, image, window, to, gate);
  }
  return output;
}

// In files of release 0.1.0, both lack the last argument.
MRT_OPERATOR(
    "mrt::pack_conv2d(weight: Tensor, bias: Optional[Tensor], scale: Optional[Tensor], "
    "stride: List[int], padding: List[int], dilation: List[int], groups: int, "
    "winograd: bool = True) -> Any",
    PackConv2d);

MRT_OPERATOR(
    "mrt::restore_conv2d(layout: int, sizes: List[int], data: Tensor, bias: Tensor, "
    "stride: List[int], padding: List[int], dilation: List[int], groups: int, "
    "channels_last: bool, winograd: bool = True) -> Any",
    RestoreConv2d);

}  // namespace mrt::ops
