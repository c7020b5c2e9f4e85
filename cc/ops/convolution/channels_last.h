// Moving images, which are tensors [batch, channels, ...], to and from the layout that kernels use.
#pragma once

#include <optional>

#include "cc/ops/context.h"

namespace mrt::ops {

// The distance between pixels, if it is always the same and each pixel's channels are adjacent.
// It is above the number of channels for a slice of a wider image.
std::optional<int64_t> PixelStride(const Tensor& image);

Ref<const Native> QuantizerOf(const Tensor& image);  // Null unless it is quantized.

Tensor EmptyChannelsLast(Context& context, DType dtype, const Dims& sizes,
                         Ref<const Native> quantizer = nullptr);

// The image itself if it has a PixelStride.
Tensor ToChannelsLast(Context& context, const Tensor& image);

// A channels-last copy without gaps, whose lines have more pixels of `value` at their ends.
Tensor PadLines(Context& context, const Tensor& image, int64_t before, int64_t after,
                int64_t value = 0);

// For an image that is row-major, or from EmptyChannelsLast. Each gives even the dimensions of size
// 1 the strides of a new tensor.
Tensor ToRowMajor(Context& context, const Tensor& image);
Tensor WithChannelsLastStrides(Context& context, const Tensor& image);

// Whether PyTorch makes the result of convolving or pooling this image channels-last.
bool SuggestsChannelsLast(const Tensor& image);

}  // namespace mrt::ops
