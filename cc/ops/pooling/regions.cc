#include "cc/ops/pooling/regions.h"

#include <algorithm>

#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {

Regions::Regions(Context& context, const Dims& image, const Dims& output_space,
                 const Dims& dilation, Placement place)
    : output_sizes_{image[0], image[1]} {
  MRT_CHECK(ElementCount({image.begin() + 2, image.end()}) > 0, "cannot pool an input of shape ",
            image, ", which has no pixels");
  output_sizes_.append(output_space.begin(), output_space.end());
  const bool is_empty = ElementCount(output_sizes_) == 0;
  for (int64_t axis = 0; axis < 3; ++axis) {
    const int64_t dim = axis - (3 - std::ssize(output_space));
    if (dim >= 0) {
      inputs_[axis] = image[dim + 2];
      outputs_[axis] = output_space[dim];
      dilations_[axis] = std::min(dilation[dim], inputs_[axis]);
    }
    if (is_empty) continue;
    spans_[axis] = context.AllocateScratch<Span>(outputs_[axis]);
    for (int64_t i = 0; i < outputs_[axis]; ++i)
      spans_[axis][i] = dim < 0 ? Span{0, 1, 1} : place(dim, i);
  }
}

Regions Regions::Strided(Context& context, const Tensor& image, const Dims& kernel,
                         const Dims& stride, const Dims& padding, const Dims& dilation,
                         bool ceil_mode) {
  Sliding sliding(image.rank() - 2, kernel, stride.empty() ? kernel : stride, padding, dilation);
  sliding.ceil_mode = ceil_mode;
  MRT_CHECK(image.size(1) > 0, "cannot pool ", image, ", which has no channels");
  for (int64_t dim = 0; dim < sliding.rank(); ++dim) {
    MRT_CHECK(sliding.padding[dim] <= sliding.kernel[dim] / 2, "the padding ", padding,
              " must be at most half the kernel size ", kernel);
  }
  const Dims sizes = sliding.OutputSizes(sliding.Over(image.sizes()), 1);
  const auto place = [&](int64_t dim, int64_t position) {
    const int64_t size = image.size(dim + 2), step = sliding.dilation[dim];
    const int64_t origin = position * sliding.stride[dim] - sliding.padding[dim];
    const int64_t taps = sliding.kernel[dim];
    if (origin >= 0 && origin + (taps - 1) * step < size) return Span{origin, taps, taps};
    const auto taps_before = [&](int64_t limit) {
      return std::min(DivideRoundingUp(std::max<int64_t>(limit - origin, 0), step), taps);
    };
    const int64_t count = taps_before(size) - taps_before(0);
    return Span{count > 0 ? origin + taps_before(0) * step : 0, count,
                taps_before(size + sliding.padding[dim])};
  };
  return {context, image.sizes(), {sizes.begin() + 2, sizes.end()}, sliding.dilation, place};
}

Regions Regions::Adaptive(Context& context, const Tensor& image, const Dims& output_space) {
  const int64_t rank = image.rank() - 2;
  MRT_CHECK(std::ssize(output_space) == rank, "the output size ", output_space, " must have ", rank,
            " items");
  const auto place = [&](int64_t dim, int64_t position) {
    const int64_t size = image.size(dim + 2);
    const int64_t end = DivideRoundingUp(CheckedMul(position + 1, size), output_space[dim]);
    const int64_t start = position * size / output_space[dim];
    return Span{start, end - start, end - start};
  };
  return {context, image.sizes(), output_space, Dims(rank, 1), place};
}

void Regions::ForEach(Context& context, int64_t planes, int64_t channels, Visitor visit) const {
  if (ElementCount(output_sizes_) == 0) return;
  const int64_t plane_lines = outputs_[0] * outputs_[1];
  const int64_t line_cost = std::max(input_pixels() / plane_lines, outputs_[2]) * channels;
  context.threads().ParallelRanges(
      planes * plane_lines, DivideRoundingUp(1 << 15, line_cost), [&](int64_t begin, int64_t end) {
        for (int64_t line = begin; line < end; ++line) {
          const int64_t plane = line / plane_lines;
          const Span &z = spans_[0][line % plane_lines / outputs_[1]],
                     &y = spans_[1][line % outputs_[1]];
          for (int64_t i = 0; i < outputs_[2]; ++i) {
            if (i % 64 == 0) context.CheckInterrupt();
            visit(plane, line * outputs_[2] + i, Of(z, y, spans_[2][i]));
          }
        }
      });
}

template <typename T>
Tensor PoolBoxes(Context& context, const Tensor& image, const Regions& regions,
                 BoxKernel<T> kernel) {
  const Tensor input = ToChannelsLast(context, image);
  const Tensor output =
      EmptyChannelsLast(context, image.dtype(), regions.output_sizes(), QuantizerOf(image));
  const int64_t channels = image.size(1), stride = *PixelStride(input);
  const T* const pixels = input.data<T>();
  T* const results = output.mutable_data<T>();
  regions.ForEach(
      context, image.size(0), channels, [&](int64_t plane, int64_t pixel, const Region& region) {
        kernel(region.In(pixels + plane * regions.input_pixels() * stride, stride, channels),
               region, results + pixel * channels);
      });
  return SuggestsChannelsLast(image) ? output : ToRowMajor(context, output);
}

template Tensor PoolBoxes(Context&, const Tensor&, const Regions&, BoxKernel<float>);
template Tensor PoolBoxes(Context&, const Tensor&, const Regions&, BoxKernel<uint8_t>);

Tensor LaidOutFor(Context& context, const Tensor& image, const Tensor& result, DType dtype) {
  const Tensor converted = ToDType(context, result, dtype);
  return SuggestsChannelsLast(image) ? ToChannelsLast(context, converted) : converted;
}

Tensor RowMajorIfVolume(Context& context, int64_t rank, const Tensor& input) {
  return rank == 3 && !IsQuantized(input.dtype()) ? Contiguous(context, input) : input;
}

DType PlainPoolingDType(DType dtype) {
  MRT_REQUIRE(IsFloating(dtype) || IsInteger(dtype), kUnsupported, "not implemented for ", dtype,
              " tensors");
  return IsFloating(dtype) ? DType::kFloat64 : DType::kInt64;
}

}  // namespace mrt::ops
