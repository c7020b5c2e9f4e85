#include "cc/ops/convolution/convolution.h"

#include <algorithm>
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/convolution/packed_convolution.h"
#include "cc/ops/convolution/patches.h"
#include "cc/ops/convolution/transposed.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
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

template <int kRank>
Tensor Conv(Context& context, const Tensor& input, const Tensor& weight, const Bias& bias,
            const Dims& stride, const Dims& padding, const Dims& dilation, int64_t groups) {
  CheckRank(kRank, input, weight);
  return Convolve(context, {weight.sizes(), stride, padding, dilation, groups}, input, weight,
                  bias);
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

template <int kRank>
Tensor ConvWithNamedPadding(Context& context, const Tensor& input, const Tensor& weight,
                            const Bias& bias, const Dims& stride, std::string_view padding,
                            const Dims& dilation, int64_t groups) {
  CheckRank(kRank, input, weight);
  return Convolve(context,
                  FilterWithNamedPadding(weight.sizes(), stride, padding, dilation, groups), input,
                  weight, bias);
}

// Tracing adds switches that only choose among GPU algorithms.
template <typename... Switches>
Tensor AnyConv(Context& context, const Tensor& input, const Tensor& weight, const Bias& bias,
               const Dims& stride, const Dims& padding, const Dims& dilation, bool transposed,
               const Dims& output_padding, int64_t groups, Switches...) {
  return transposed ? ConvTranspose<0>(context, input, weight, bias, stride, padding,
                                       output_padding, groups, dilation)
                    : Conv<0>(context, input, weight, bias, stride, padding, dilation, groups);
}

Tensor CanonicalConv(Context& context, const Tensor& input, Tensor weight, const Bias& bias,
                     const Dims& stride, const Dims& padding, const Dims& dilation, bool transposed,
                     const Dims& output_padding, int64_t groups, const Bias& scale, bool winograd) {
  const Filter filter(weight.sizes(), stride, padding, dilation, groups,
                      transposed ? &output_padding : nullptr);
  if (scale)
    weight =
        ToDType(context, Mul(context, weight, ViewAlong(*scale, 0, weight.rank())), weight.dtype());
  return Convolve(context, filter, input, weight, bias, winograd);
}

Dims EvenPadding(const Dims& weight, const Dims& stride, std::string_view padding,
                 const Dims& dilation) {
  const Sliding sliding = FilterWithNamedPadding(weight, stride, padding, dilation, 1).sliding;
  MRT_CHECK(sliding.trailing == Dims(sliding.rank(), 0), "the padding is uneven");
  return sliding.padding;
}

// As constant_pad_nd takes them.
Dims SamePads(const Dims& weight, const Dims& stride, const Dims& dilation) {
  const Sliding sliding = FilterWithNamedPadding(weight, stride, "same", dilation, 1).sliding;
  Dims pads;
  for (int64_t dim = sliding.rank(); dim-- > 0;) {
    pads.push_back(sliding.padding[dim]);
    pads.push_back(sliding.padding[dim] + sliding.trailing[dim]);
  }
  return pads;
}

// The channels follow from the weight, and so does the rank where a batch is required.
Facts Convolved(const Inputs& inputs) {
  const Facts& weight = inputs[1];
  Facts result = inputs[0].OnlyRank();
  result.dtype = weight.dtype;
  const size_t transposed = inputs.Find("transposed");
  if (transposed < inputs.size() && inputs.signature.name.starts_with("aten") && weight.has_rank())
    result = weight.OnlyRank();
  if (!result.has_rank() || result.rank != weight.rank || result.rank < 3) return result;
  result.sizes[0] = inputs[0].size(0);
  if (transposed < inputs.size() && !inputs.constant(transposed)) return result;
  if (transposed < inputs.size() && Scalar::From(inputs.Constant(transposed)).ToBool()) {
    const Size groups = inputs[inputs.Find("groups")].value;
    if (std::min({weight.sizes[0], weight.sizes[1], groups}) > 0)
      result.sizes[1] = CheckedMul(weight.sizes[1], groups);
    return result;
  }
  // Without input channels, PyTorch gives no output channels.
  if (weight.sizes[1] > 0) result.sizes[1] = weight.sizes[0];
  for (int64_t dim = 2; dim < result.rank; ++dim) {
    const auto setting = [&](size_t input) {
      const Facts& list = inputs[input];
      return list.size(list.rank == 1 ? 0 : dim - 2);
    };
    const Size size = inputs[0].size(dim), kernel = weight.sizes[dim];
    const Size stride = setting(3), padding = setting(4), dilation = setting(5);
    if (std::min({kernel, stride, dilation}) < 1 || padding < 0) continue;
    const int64_t lost = CheckedAdd(CheckedMul(kernel - 1, dilation), CheckedMul(padding, -2));
    if (lost == 0 && stride == 1) result.sizes[dim] = size;
    if (size > lost && size > 0) result.sizes[dim] = CheckedAdd(size - 1, -lost) / stride + 1;
  }
  return result;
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
  MRT_CHECK(image.numel() > 0 || image.size(0) == 0 || image.size(1) != filter.inputs,
            "the convolution's input of shape ", image.sizes(), " has no pixels");
  const bool is_float = image.dtype() == DType::kFloat32;
  if (filter.sliding.transposed) {
    return is_float && weight.numel() > 0
               ? RunTransposed(context, *PackTransposed(context, filter, weight, bias), image)
               : ConvolveTransposed(context, filter, image, weight, bias);
  }
  if (!is_float) return ConvolveByPatches(context, filter, image, weight, bias);
  const Ref<Layer> layer = Layer::Pack(context, filter, weight, bias);
  layer->allows_winograd = winograd;
  return RunConvolution(context, *layer, image);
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
  result = GivesChannelsLast(filter, batched.image(), SuggestsChannelsLast(weight))
               ? WithChannelsLastStrides(context, result)
               : ToRowMajor(context, result);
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
MRT_OPERATOR("aten::convolution", AnyConv<>);
MRT_OPERATOR("aten::_convolution.deprecated", AnyConv<Ignored, Ignored, Ignored>);
MRT_OPERATOR("aten::_convolution", AnyConv<Ignored, Ignored, Ignored, Ignored>);
MRT_OPERATOR("aten::conv_tbc", ConvTbc);

// The canonical form. The input may lack a batch, and `scale` is a factor on the weight's first
// dimension.
MRT_OPERATOR(
    "mrt::convolution(input: Tensor, weight: Tensor, bias: Optional[Tensor], stride: List[int], "
    "padding: List[int], dilation: List[int], transposed: bool, output_padding: List[int], groups: "
    "int, scale: Optional[Tensor] = None, winograd: bool = False) -> Tensor",
    CanonicalConv);
MRT_OPERATOR(
    "mrt::even_padding(weight: List[int], stride: List[int], padding: str, dilation: List[int]) -> "
    "List[int]",
    EvenPadding);

MRT_OPERATOR(
    "mrt::same_pads(weight: List[int], stride: List[int], dilation: List[int]) -> List[int]",
    SamePads);

MRT_FACTS("{aten::{conv{1,2,3}d.*,convolution,_convolution.*},mrt::convolution}", Convolved);
MRT_FACTS("aten::conv_transpose{1,2,3}d.*", KeepsRank);
MRT_IDENTITY(
    "conv1d.default(x, w, b, s, p, d, g) => mrt::convolution(x, w, b, s, p, d, False, [0], g) "
    "where dim(w) == 3");
MRT_IDENTITY(
    "conv_transpose1d(x, w, b, s, p, o, g, d) => mrt::convolution(x, w, b, s, p, d, True, o, g) "
    "where dim(w) == 3");
MRT_IDENTITY(
    "conv1d.padding(x, w, b, s, p, d, g) => conv1d(x, w, b, s, mrt::even_padding(size(w), s, p, "
    "d), d, g) where constant(mrt::even_padding(size(w), s, p, d))");
MRT_IDENTITY(
    "conv2d.default(x, w, b, s, p, d, g) => mrt::convolution(x, w, b, s, p, d, False, [0], g) "
    "where dim(w) == 4 or len(s) == 2");
MRT_IDENTITY(
    "conv_transpose2d(x, w, b, s, p, o, g, d) => mrt::convolution(x, w, b, s, p, d, True, o, g) "
    "where dim(w) == 4");
MRT_IDENTITY("conv2d.padding(x, w, b, s, 'valid', d, g) => conv2d(x, w, b, s, [0], d, g)");
MRT_IDENTITY(
    "conv2d.padding(x, w, b, s, p, d, g) => conv2d(x, w, b, s, mrt::even_padding(size(w), s, p, "
    "d), d, g) where constant(mrt::even_padding(size(w), s, p, d))");
MRT_IDENTITY(
    "conv3d.default(x, w, b, s, p, d, g) => mrt::convolution(x, w, b, s, p, d, False, [0], g) "
    "where dim(w) == 5");
MRT_IDENTITY(
    "conv_transpose3d(x, w, b, s, p, o, g, d) => mrt::convolution(x, w, b, s, p, d, True, o, g) "
    "where dim(w) == 5");
MRT_IDENTITY(
    "conv3d.padding(x, w, b, s, p, d, g) => conv3d(x, w, b, s, mrt::even_padding(size(w), s, p, "
    "d), d, g) where constant(mrt::even_padding(size(w), s, p, d))");
MRT_IDENTITY(
    "_convolution_mode(x, w, b, s, p, d, g) => convolution(x, w, b, s, mrt::even_padding(size(w), "
    "s, p, d), d, False, [0], g) where constant(mrt::even_padding(size(w), s, p, d))");
// An even kernel needs more padding at one end, which `pack` takes back into the layer.
MRT_IDENTITY(
    "{conv1d.padding,conv2d.padding,_convolution_mode}(x, w, b, s, 'same', d, g) => "
    "mrt::convolution("
    "constant_pad_nd(x, mrt::same_pads(size(w), s, d), 0), w, b, s, [0], d, False, [0], g) where "
    "constant(mrt::same_pads(size(w), s, d)) and dim(x) == dim(w)");
MRT_IDENTITY(
    "convolution(x, w, b, s, p, d, t, o, g) => mrt::convolution(x, w, b, s, p, d, t, o, g)");
MRT_IDENTITY(
    "_convolution(x, w, b, s, p, d, t, o, g, _, _, _, _) => mrt::convolution(x, w, b, s, p, d, t, "
    "o, g)");
MRT_BECOMES("mrt::convolution -> mrt::conv2d aten::to.dtype");

}  // namespace mrt::ops
