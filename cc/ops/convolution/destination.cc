#include "cc/ops/convolution/destination.h"

#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/copy/copy.h"

namespace mrt::ops {

void Destination::Finish(int64_t count, int64_t channels) const {
  if (residual) kernels::AddRows(residual, residual_stride, count, channels, pixels, stride);
  kernels::Activate(activation, pixels, count, channels, stride);
}

OutputImage::OutputImage(Context& context, const Dims& sizes, const Epilogue& epilogue,
                         const Tensor& place) {
  const bool fits = place.defined() && place.dtype() == DType::kFloat32 && place.sizes() == sizes &&
                    PixelStride(place);
  image = fits ? place : EmptyChannelsLast(context, DType::kFloat32, sizes);
  to = {.pixels = image.mutable_data<float>(),
        .stride = *PixelStride(image),
        .activation = epilogue.activation};
  if (!epilogue.residual) return;
  residual = ToChannelsLast(context, *epilogue.residual);
  to.residual = residual.data<float>();
  to.residual_stride = *PixelStride(residual);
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

Tensor WithEpilogue(Context& context, const Layer& layer, const Batched& input, const Dims& sizes,
                    const Epilogue& epilogue, const Value& layout, Convolver run) {
  const bool has_place = layout.is(Value::kTensor);
  const MemoryFormat format = has_place ? MemoryFormat::kChannelsLast : UnboxMemoryFormat(layout);
  const bool fused = !epilogue.residual || (!input.was_added() && epilogue.IsFusable(sizes));
  Tensor result = fused ? run(epilogue, has_place ? layout.AsTensor() : Tensor()) : run({}, {});

  const bool channels_last =
      format == MemoryFormat::kPreserve
          ? GivesChannelsLast(layer.filter, input.image(), layer.weight_is_channels_last)
          : format != MemoryFormat::kRowMajor;
  if (!channels_last) result = ToRowMajor(context, result);
  if (channels_last && format == MemoryFormat::kPreserve)
    result = WithChannelsLastStrides(context, result);
  result = input.Restore(result);
  if (fused) return result;
  result = epilogue.ApplyTo(context, result);
  return format == MemoryFormat::kRowMajor ? Contiguous(context, result) : result;
}

}  // namespace mrt::ops
