#include "cc/ops/convolution/convolution.h"

#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/convolution/packed_convolution.h"
#include "cc/ops/convolution/patches.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/copy.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using Bias = std::optional<Tensor>;

// A rank of 0 stands for that of the weight, with a batch required.
void CheckRank(int64_t rank, const Tensor& input, const Tensor& weight) {
  MRT_CHECK(weight.rank() == (rank == 0 ? input.rank() : rank + 2), "the weight ", weight,
            " has the wrong number of dimensions for this convolution of ", input);
}

template <int kRank, bool kWinograd = false>
Tensor Conv(Context& context, const Tensor& input, const Tensor& weight, const Bias& bias,
            const Dims& stride, const Dims& padding, const Dims& dilation, int64_t groups) {
  CheckRank(kRank, input, weight);
  return Convolve(context, {weight.sizes(), stride, padding, dilation, groups}, input, weight, bias,
                  kWinograd);
}

template <int kRank>
Tensor ConvTranspose(Context& context, const Tensor& input, const Tensor& weight, const Bias& bias,
                     const Dims& stride, const Dims& padding, const Dims& output_padding,
                     int64_t groups, const Dims& dilation) {
  CheckRank(kRank, input, weight);
  return Convolve(context, {weight.sizes(), stride, padding, dilation, groups, &output_padding},
                  input, weight, bias);
}

Filter FilterWithNamedPadding(const Dims& weight, const Dims& stride, std::string_view padding,
                              const Dims& dilation, int64_t groups) {
  Filter filter(weight, stride, {0}, dilation, groups);
  if (padding == "valid") return filter;
  MRT_CHECK(padding == "same", "the padding must be 'valid' or 'same', but is '", padding, "'");
  Sliding& sliding = filter.sliding;
  for (int64_t dim = 0; dim < sliding.rank(); ++dim) {
    MRT_CHECK(sliding.stride[dim] == 1, "'same' padding needs a stride of 1, not ", stride);
    const int64_t total = (sliding.kernel[dim] - 1) * sliding.dilation[dim];
    sliding.padding[dim] = total / 2;
    sliding.trailing[dim] = total % 2;
  }
  return filter;
}

template <int kRank, bool kWinograd = false>
Tensor ConvWithNamedPadding(Context& context, const Tensor& input, const Tensor& weight,
                            const Bias& bias, const Dims& stride, std::string_view padding,
                            const Dims& dilation, int64_t groups) {
  CheckRank(kRank, input, weight);
  return Convolve(context,
                  FilterWithNamedPadding(weight.sizes(), stride, padding, dilation, groups), input,
                  weight, bias, kWinograd);
}

// Tracing adds switches that only choose among GPU algorithms.
template <bool kWinograd, typename... Switches>
Tensor AnyConv(Context& context, const Tensor& input, const Tensor& weight, const Bias& bias,
               const Dims& stride, const Dims& padding, const Dims& dilation, bool transposed,
               const Dims& output_padding, int64_t groups, Switches...) {
  return transposed
             ? ConvTranspose<0>(context, input, weight, bias, stride, padding, output_padding,
                                groups, dilation)
             : Conv<0, kWinograd>(context, input, weight, bias, stride, padding, dilation, groups);
}

// The input is [time, batch, channels], and the weight [kernel, inputs, outputs].
Tensor ConvTbc(Context& context, const Tensor& input, const Tensor& weight, const Tensor& bias,
               int64_t padding) {
  const Tensor result = Conv<1>(context, Permute(input, {1, 2, 0}), Permute(weight, {2, 1, 0}),
                                bias, {1}, {padding}, {1}, 1);
  return Contiguous(context, Permute(result, {2, 0, 1}));
}

Tensor ConvolveChannelsLast(Context& context, const Filter& filter, const Tensor& image,
                            const Tensor& weight, const Bias& bias, bool winograd) {
  if (filter.inputs == 0) {  // PyTorch then gives no channels either.
    return context.Empty(image.dtype(), filter.sliding.OutputSizes(filter.Over(image.sizes()), 0));
  }
  if (filter.sliding.transposed) return ConvolveTransposed(context, filter, image, weight, bias);
  if (image.dtype() != DType::kFloat32)
    return ConvolveByPatches(context, filter, image, weight, bias);
  PackedConvolution layer(context, filter, weight, bias);
  layer.allows_winograd = winograd;
  return layer.Run(context, image);
}

// PyTorch makes a signal contiguous first, and keeps volumes channels-last only where it hands them
// to oneDNN.
bool GivesChannelsLast(const Filter& filter, const Tensor& image, const Tensor& weight) {
  if (image.rank() == 3) return SuggestsChannelsLast(weight);
  if (!SuggestsChannelsLast(image) && !SuggestsChannelsLast(weight)) return false;
  if (image.rank() == 4) return true;
  const Sliding& sliding = filter.sliding;
  for (int64_t dim = 0; sliding.transposed && dim < 3; ++dim)
    if (sliding.trailing[dim] >= sliding.stride[dim]) return false;
  const int64_t height = weight.size(-2), width = weight.size(-1);
  const bool is_pointwise = height * width == 1 && sliding.stride == Dims(3, 1) &&
                            sliding.dilation == Dims(3, 1) && image.size(0) < 16;
  const bool is_large = filter.groups > 1 || std::min(height, width) > 3 || image.size(0) > 1 ||
                        image.numel() > 20480 * image.size(-1);
  return image.dtype() == DType::kFloat32 && is_large && !is_pointwise;
}

}  // namespace

Tensor Convolve(Context& context, const Filter& filter, const Tensor& input, const Tensor& weight,
                const Bias& bias, bool winograd) {
  const Batched batched(input, filter.sliding.rank());
  MRT_CHECK(input.dtype() == weight.dtype(), "the input ", input, " and the weight ", weight,
            " differ in dtype");
  MRT_CHECK(!bias || (bias->dtype() == input.dtype() && bias->sizes() == Dims{filter.outputs}),
            "the bias must be ", input.dtype(), "[", filter.outputs, "], but is ", *bias);
  const DType wide = ProductDType(input.dtype());
  Tensor result = ConvolveChannelsLast(context, filter, ToDType(context, batched.image(), wide),
                                       ToDType(context, weight, wide),
                                       bias ? ToDType(context, *bias, wide) : Bias(), winograd);
  if (!GivesChannelsLast(filter, batched.image(), weight)) result = ToRowMajor(context, result);
  return batched.Restore(ToDType(context, result, input.dtype()));
}

MRT_OPERATOR("aten::conv1d", Conv<1>);
MRT_OPERATOR("aten::conv2d", Conv<2>);
MRT_OPERATOR("aten::conv3d", Conv<3>);
MRT_OPERATOR("aten::conv1d.padding", ConvWithNamedPadding<1>);
MRT_OPERATOR("aten::conv2d.padding", ConvWithNamedPadding<2>);
MRT_OPERATOR("aten::conv3d.padding", ConvWithNamedPadding<3>);
MRT_OPERATOR("aten::_convolution_mode", ConvWithNamedPadding<0>);
MRT_OPERATOR("aten::conv_transpose1d", ConvTranspose<1>);
MRT_OPERATOR("aten::conv_transpose2d.input", ConvTranspose<2>);
MRT_OPERATOR("aten::conv_transpose3d.input", ConvTranspose<3>);
MRT_OPERATOR("aten::convolution", AnyConv<false>);
MRT_OPERATOR("aten::_convolution.deprecated", AnyConv<false, Ignored, Ignored, Ignored>);
MRT_OPERATOR("aten::_convolution", AnyConv<false, Ignored, Ignored, Ignored, Ignored>);
MRT_OPERATOR("aten::conv_tbc", ConvTbc);

// What the `winograd` pass makes of convolutions whose weights are not constant.
MRT_OPERATOR(
    "mrt::winograd.conv2d(input: Tensor, weight: Tensor, bias: Optional[Tensor], "
    "stride: List[int], padding: List[int], dilation: List[int], groups: int) -> Tensor",
    Conv<2, true>);
MRT_OPERATOR(
    "mrt::winograd.padding(input: Tensor, weight: Tensor, bias: Optional[Tensor], "
    "stride: List[int], padding: str, dilation: List[int], groups: int) -> Tensor",
    ConvWithNamedPadding<2, true>);
MRT_OPERATOR(
    "mrt::winograd.convolution(input: Tensor, weight: Tensor, bias: Optional[Tensor], "
    "stride: List[int], padding: List[int], dilation: List[int], transposed: bool, "
    "output_padding: List[int], groups: int) -> Tensor",
    AnyConv<true>);

}  // namespace mrt::ops
