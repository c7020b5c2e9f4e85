#include "cc/ops/convolution/filter.h"

#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/engine/copy.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Dims KernelOf(const Dims& weight) {
  MRT_CHECK(weight.size() >= 3 && weight.size() <= 5,
            "the weight of a convolution has 3 to 5 dimensions, but this has shape ", weight);
  return {weight.begin() + 2, weight.end()};
}

}  // namespace

Filter::Filter(const Dims& weight, const Dims& stride, const Dims& padding, const Dims& dilation,
               int64_t groups, const Dims* output_padding)
    : sliding(std::ssize(KernelOf(weight)), KernelOf(weight), stride, padding, dilation),
      groups(groups) {
  MRT_CHECK(groups > 0 && weight[0] >= groups && weight[0] % groups == 0, "a weight of shape ",
            weight, " cannot be divided into ", groups, " groups");
  outputs = weight[0];
  inputs = weight[1] * groups;
  if (output_padding) {
    sliding.Transpose(*output_padding);
    std::swap(inputs, outputs);
  }
}

kernels::Window Filter::Over(const Dims& image) const {
  MRT_CHECK(std::ssize(image) == sliding.rank() + 2, "a convolution in ", sliding.rank(),
            " dimensions cannot take an input of shape ", image);
  MRT_CHECK(image[1] == inputs, "the convolution expects ", inputs,
            " channels, but its input of shape ", image, " has ", image[1]);
  MRT_CHECK(ElementCount(image) > 0 || image[0] == 0 || inputs == 0,
            "the convolution's input of shape ", image, " has no pixels");
  return sliding.Over(image);
}

int64_t Filter::TapsPerPiece() const {
  constexpr int64_t kFewChannels = 8;
  const int64_t width = sliding.kernel.back();
  const bool adjacent = groups == 1 && sliding.dilation.back() == 1 && !sliding.transposed;
  return adjacent && inputs <= kFewChannels && sliding.padding.back() < width ? width : 1;
}

TapSource::TapSource(Context& context, const Tensor& image, const Filter& filter,
                     const kernels::Window& window, int64_t padding)
    : window_(window), depth_(filter.inputs / filter.groups) {
  kernels::Axis& x = window_.x;
  if (filter.TapsPerPiece() > 1) {
    const int64_t overhang = std::max<int64_t>(x.Source(x.output - 1, x.kernel) - x.input, 0);
    image_ = PadLines(context, image, x.padding, overhang, padding);
    depth_ *= x.kernel;
    x = {.input = image_.size(-1), .output = x.output, .stride = x.stride};
  } else {
    image_ = ToChannelsLast(context, image);
  }
  stride_ = *PixelStride(image_);
  if (!window_.IsPointwise())
    padding_ = Full(context, StoredDType(image.dtype()), {depth_}, padding);
}

Tensor DepthwiseInput(Context& context, const Tensor& image, const Filter& filter) {
  if (filter.outputs == filter.inputs) return ToChannelsLast(context, image);
  Dims sizes = image.sizes();
  sizes[1] = filter.outputs;
  Tensor repeated = EmptyChannelsLast(context, StoredDType(image.dtype()), sizes);
  Copy(context, Unsqueeze(ViewAsStored(image), 2), Unflatten(repeated, 1, {filter.inputs, -1}));
  return repeated;
}

}  // namespace mrt::ops
