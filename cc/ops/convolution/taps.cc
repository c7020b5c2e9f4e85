#include "cc/ops/convolution/taps.h"

#include <algorithm>

#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {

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
  // Where no padding intervenes, a row of taps is one run anyway. Bytes are packed by their pieces.
  if (image.dtype() == DType::kFloat32 && stride_ == depth_ && x.dilation == 1 && x.padding == 0 &&
      x.Source(x.output - 1, x.kernel) <= x.input)
    depth_ *= std::exchange(x.kernel, 1);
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
