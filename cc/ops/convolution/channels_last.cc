#include "cc/ops/convolution/channels_last.h"

#include <algorithm>

#include "cc/kernels/layout.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

int64_t PlaneSize(const Tensor& image) {
  return ElementCount({image.sizes().begin() + 2, image.sizes().end()});
}

Dims ChannelsLastStrides(const Dims& sizes) {
  Dims order = {0};
  for (size_t dim = 2; dim < sizes.size(); ++dim) order.push_back(dim);
  order.push_back(1);
  return DenseStridesInOrder(sizes, order);
}

// Cuts the pixels of a batch into pieces for the threads. None crosses a multiple of `line`.
void ForEachPiece(Context& context, const Tensor& image, int64_t line,
                  FunctionRef<void(int64_t first, int64_t count)> visit) {
  const int64_t channels = image.size(1);
  context.threads().ParallelRanges(image.numel() / channels, DivideRoundingUp(1 << 14, channels),
                                   [&](int64_t begin, int64_t end) {
                                     for (int64_t count; begin < end; begin += count) {
                                       count = std::min(end - begin, line - begin % line);
                                       visit(begin, count);
                                     }
                                   });
}

}  // namespace

std::optional<int64_t> PixelStride(const Tensor& image) {
  const Dims &sizes = image.sizes(), &strides = image.strides();
  if (image.numel() == 0) return sizes[1];
  if (sizes[1] > 1 && strides[1] != 1) return std::nullopt;
  int64_t stride = sizes[1], pixels = 1;
  for (int64_t dim = image.rank() - 1; dim >= 0; --dim) {
    if (dim == 1 || sizes[dim] == 1) continue;
    if (pixels == 1) stride = strides[dim];
    if (stride < sizes[1] || strides[dim] != stride * pixels) return std::nullopt;
    pixels *= sizes[dim];
  }
  return stride;
}

Ref<const Native> QuantizerOf(const Tensor& image) {
  return IsQuantized(image.dtype()) ? image.attachment() : nullptr;
}

Tensor EmptyChannelsLast(Context& context, DType dtype, const Dims& sizes,
                         Ref<const Native> quantizer) {
  return context.EmptyStrided(dtype, sizes, ChannelsLastStrides(sizes), std::move(quantizer));
}

Tensor ToChannelsLast(Context& context, const Tensor& image) {
  return PixelStride(image) ? image : PadLines(context, image, 0, 0);
}

Tensor PadLines(Context& context, const Tensor& image, int64_t before, int64_t after,
                int64_t value) {
  const int64_t width = image.size(-1), margin = before + after;
  Dims sizes = image.sizes();
  sizes.back() += margin;
  Tensor padded = EmptyChannelsLast(context, image.dtype(), sizes, QuantizerOf(image));
  if (before > 0) Fill(context, Narrow(ViewAsStored(padded), -1, 0, before), value);
  if (after > 0) Fill(context, Narrow(ViewAsStored(padded), -1, before + width, after), value);
  if (image.dtype() != DType::kFloat32 || !image.IsContiguous() || image.numel() == 0) {
    Copy(context, image, Narrow(padded, -1, before, width));
    return padded;
  }
  const int64_t channels = sizes[1], plane = PlaneSize(image);

  ForEachPiece(context, image, margin > 0 ? width : plane, [&](int64_t first, int64_t count) {
    const int64_t from = first / plane * channels * plane + first % plane;
    const int64_t to = (before + first + first / width * margin) * channels;
    kernels::Transpose(image.data<float>() + from, plane, channels, count,
                       padded.mutable_data<float>() + to, channels);
  });
  return padded;
}

Tensor ToRowMajor(Context& context, const Tensor& image) {
  if (image.IsContiguous())
    return image.View(image.sizes(), DenseStrides(image.sizes()), image.offset());
  if (image.dtype() != DType::kFloat32) return Contiguous(context, image);
  Tensor result = context.Empty(DType::kFloat32, image.sizes());
  const int64_t channels = image.size(1), plane = PlaneSize(image);
  float* const planes = result.mutable_data<float>();
  ForEachPiece(context, image, plane, [&](int64_t first, int64_t count) {
    kernels::Transpose(image.data<float>() + first * channels, channels, count, channels,
                       planes + first / plane * channels * plane + first % plane, plane);
  });
  return result;
}

Tensor WithChannelsLastStrides(Context& context, const Tensor& image) {
  const Tensor pixels = ToChannelsLast(context, image);
  return pixels.View(pixels.sizes(), ChannelsLastStrides(pixels.sizes()), pixels.offset());
}

bool SuggestsChannelsLast(const Tensor& image) {
  return (image.rank() == 3 ? Unsqueeze(image, 2) : image).SuggestedFormat() !=
         MemoryFormat::kRowMajor;
}

}  // namespace mrt::ops
