#include <cmath>

#include "cc/kernels/wide_vectors.h"
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/pooling/lines.h"
#include "cc/ops/pooling/regions.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using WithIndices = std::tuple<Tensor, Tensor>;

// Among equal maxima the first wins, and among NaNs the last.
template <typename T>
void FindMaxima(Context& context, const Tensor& input, const Regions& regions, T lowest,
                const Tensor& output, const Tensor& indices) {
  T* const maxima = output.mutable_data<T>();
  int64_t* const places = indices.mutable_data<int64_t>();
  regions.ForEach(context, input.size(0) * input.size(1), 1,
                  [&](int64_t plane, int64_t pixel, const Region& region) {
                    const T* values = input.data<T>() + plane * regions.input_pixels();
                    T best = lowest;
                    int64_t place = region.first;
                    region.ForEachPixel([&](int64_t index) {
                      if (values[index] > best || std::isnan(values[index]))
                        best = values[place = index];
                    });
                    maxima[pixel] = best;
                    places[pixel] = place;
                  });
}

// The same for float32, with a lane of a vector for each channel.
WithIndices MaximaOfChannels(Context& context, const Tensor& image, const Regions& regions) {
  const Tensor input = ToChannelsLast(context, image);
  const Tensor output = EmptyChannelsLast(context, DType::kFloat32, regions.output_sizes());
  const Tensor indices = EmptyChannelsLast(context, DType::kInt64, regions.output_sizes());
  const int64_t channels = image.size(1), stride = *PixelStride(input);
  const auto find = [channels, stride](const Region* region, const float* __restrict plane,
                                       float* __restrict best, int64_t* __restrict places) {
    std::fill_n(best, channels, -INFINITY);
    std::fill_n(places, channels, region->first);
    region->ForEachPixel([&](int64_t index) __attribute__((always_inline)) {
#pragma clang loop unroll(disable) interleave_count(1)
      for (int64_t i = 0; i < channels; ++i) {
        const float value = plane[index * stride + i];
        const bool wins = (value > best[i]) | std::isnan(value);
        best[i] = wins ? value : best[i];
        places[i] = wins ? index : places[i];
      }
    });
  };
  const float* const pixels = input.data<float>();
  float* const maxima = output.mutable_data<float>();
  int64_t* const places = indices.mutable_data<int64_t>();
  regions.ForEach(
      context, image.size(0), channels, [&](int64_t plane, int64_t pixel, const Region& region) {
        kernels::WithWideVectors(find, &region, pixels + plane * regions.input_pixels() * stride,
                                 maxima + pixel * channels, places + pixel * channels);
      });
  if (SuggestsChannelsLast(image)) return {output, indices};
  return {ToRowMajor(context, output), ToRowMajor(context, indices)};
}

WithIndices MaximaWithIndices(Context& context, const Tensor& image, const Regions& regions) {
  if (image.dtype() == DType::kFloat32 && image.size(1) >= 8)
    return MaximaOfChannels(context, image, regions);
  const DType dtype = image.dtype(), wide = PlainPoolingDType(dtype);
  const Tensor input = Contiguous(context, ToDType(context, image, wide));
  const Tensor output = context.Empty(wide, regions.output_sizes());
  const Tensor indices = context.Empty(DType::kInt64, regions.output_sizes());
  if (wide == DType::kFloat64) {
    FindMaxima<double>(context, input, regions, -INFINITY, output, indices);
  } else {
    const int64_t lowest = dtype == DType::kUInt8 ? 0 : INT64_MIN >> (64 - 8 * ElementSize(dtype));
    FindMaxima(context, input, regions, lowest, output, indices);
  }
  return {LaidOutFor(context, image, output, dtype),
          LaidOutFor(context, image, indices, DType::kInt64)};
}

WithIndices Restore(const Batched& batched, const WithIndices& results) {
  return {batched.Restore(std::get<0>(results)), batched.Restore(std::get<1>(results))};
}

Tensor MaximaOfBytes(Context& context, const Tensor& image, const Regions& regions) {
  const Tensor bytes = ToByteDType(context, image, DType::kQUInt8);
  const Tensor result =
      PoolBoxes<uint8_t>(context, bytes, regions,
                         [](const kernels::Box<uint8_t>& box, const Region&, uint8_t* output) {
                           kernels::ByteBoxMaximum(box, output);
                         });
  return ToByteDType(context, result, image.dtype());
}

Tensor Maxima(Context& context, const Tensor& image, const Regions& regions) {
  if (IsQuantized(image.dtype())) return MaximaOfBytes(context, image, regions);
  const DType dtype = image.dtype();
  // float32 holds these exactly, and an empty window's -inf converts to their least value.
  if (dtype == DType::kUInt8 || dtype == DType::kFloat16 || dtype == DType::kBFloat16)
    return ToDType(context, Maxima(context, ToDType(context, image, DType::kFloat32), regions),
                   dtype);
  if (dtype != DType::kFloat32) return std::get<0>(MaximaWithIndices(context, image, regions));
  const auto maximum = [](const kernels::Box<float>& box, const auto& /*region*/, float* output) {
    kernels::BoxMaximum(box, output);
  };
  return SuitsPoolingByLines(image) ? PoolByLines(context, image, regions, maximum, -INFINITY)
                                    : PoolBoxes<float>(context, image, regions, maximum);
}

template <int kRank>
Tensor MaxPool(Context& context, const Tensor& input, const Dims& kernel, const Dims& stride,
               const Dims& padding, const Dims& dilation, bool ceil_mode) {
  const Batched batched(input, kRank);
  const Tensor& image = batched.image();
  const Tensor result =
      Maxima(context, image,
             Regions::Strided(context, image, kernel, stride, padding, dilation, ceil_mode));
  return batched.Restore(kRank == 1 ? Contiguous(context, result) : result);
}

template <int kRank>
WithIndices MaxPoolWithIndices(Context& context, const Tensor& input, const Dims& kernel,
                               const Dims& stride, const Dims& padding, const Dims& dilation,
                               bool ceil_mode) {
  const Batched batched(input, kRank);
  const Tensor& image = batched.image();
  return Restore(batched, MaximaWithIndices(context, image,
                                            Regions::Strided(context, image, kernel, stride,
                                                             padding, dilation, ceil_mode)));
}

template <int kRank>
WithIndices AdaptiveMaxPool(Context& context, const Tensor& input, const Dims& size) {
  const Batched batched(RowMajorIfVolume(context, kRank, input), kRank);
  const Tensor& image = batched.image();
  MRT_CHECK(image.size(1) > 0, "cannot pool ", image, ", which has no channels");
  return Restore(batched,
                 MaximaWithIndices(context, image, Regions::Adaptive(context, image, size)));
}

// Where window `position` of `count` starts, with `room` to move in. The arithmetic is in the
// sample's own precision, since a rounding can move a window.
template <typename T>
int64_t FractionalStart(T sample, int64_t position, int64_t count, int64_t room) {
  MRT_REQUIRE(sample >= 0 && sample <= 1, kUnsupported, "the random sample ", sample,
              " does not lie between 0 and 1");
  if (position == count - 1) return room;
  const T pitch = static_cast<T>(room) / static_cast<T>(count - 1);
  return std::min(room, static_cast<int64_t>((position + sample) * pitch) -
                            static_cast<int64_t>(sample * pitch));
}

// Each plane has samples, and so windows, of its own.
WithIndices FractionalMaxPool(Context& context, int64_t rank, const Tensor& input,
                              const Dims& kernel_size, const Dims& size,
                              const Tensor& random_samples) {
  const Batched batched(input, rank);
  const Tensor& image = batched.image();
  MRT_CHECK(std::ssize(kernel_size) == rank && std::ssize(size) == rank,
            "the kernel size and the output size must each have ", rank, " items");
  const Dims kernel = PerDimension(kernel_size, rank, 1, "kernel size");
  Dims sizes = image.sizes();
  for (int64_t dim = 0; dim < rank; ++dim) {
    MRT_CHECK(size[dim] >= 0 && size[dim] <= sizes[dim + 2] - kernel[dim] + 1, "the output size ",
              size, " and the kernel size ", kernel, " do not fit in ", input);
    sizes[dim + 2] = size[dim];
  }
  MRT_CHECK(IsFloating(input.dtype()) && random_samples.dtype() == input.dtype() &&
                random_samples.rank() == 3 && random_samples.size(0) >= sizes[0] &&
                random_samples.size(1) == sizes[1] && random_samples.size(2) == rank,
            "the random samples ", random_samples, " do not go with the input ", input);

  const Tensor samples = Contiguous(context, ToDType(context, random_samples, DType::kFloat64));
  const Tensor output = context.Empty(input.dtype(), sizes),
               indices = context.Empty(DType::kInt64, sizes);
  for (int64_t plane = 0; output.numel() > 0 && plane < sizes[0] * sizes[1]; ++plane) {
    const auto plane_of = [&](const Tensor& tensor) {
      return Narrow(Narrow(tensor, 0, plane / sizes[1], 1), 1, plane % sizes[1], 1);
    };
    const auto place = [&](int64_t dim, int64_t position) {
      // In two dimensions PyTorch takes the sample for the width first.
      const double sample = samples.data<double>()[plane * rank + (rank == 2 ? 1 - dim : dim)];
      const int64_t room = image.size(dim + 2) - kernel[dim];
      const int64_t start = input.dtype() == DType::kFloat64
                                ? FractionalStart(sample, position, size[dim], room)
                                : FractionalStart<float>(sample, position, size[dim], room);
      return Span{start, kernel[dim], kernel[dim]};
    };
    const Tensor source = plane_of(image);
    const auto [maxima, places] =
        MaximaWithIndices(context, source, {context, source.sizes(), size, Dims(rank, 1), place});
    Copy(context, maxima, plane_of(output));
    Copy(context, places, plane_of(indices));
  }
  return Restore(batched, {output, indices});
}

template <int kRank>
WithIndices FractionalMaxPoolIn(Context& context, const Tensor& input, const Dims& kernel,
                                const Dims& size, const Tensor& samples) {
  return FractionalMaxPool(context, kRank, input, kernel, size, samples);
}

}  // namespace

MRT_OPERATOR("{aten::,aten::quantized_,quantized::}max_pool1d", MaxPool<1>);
MRT_OPERATOR("{aten::,aten::quantized_,quantized::}max_pool2d", MaxPool<2>);
MRT_OPERATOR("aten::{,quantized_}max_pool3d", MaxPool<3>);
MRT_OPERATOR("aten::max_pool1d_with_indices", MaxPoolWithIndices<1>);
MRT_OPERATOR("aten::max_pool2d_with_indices", MaxPoolWithIndices<2>);
MRT_OPERATOR("aten::max_pool3d_with_indices", MaxPoolWithIndices<3>);
MRT_OPERATOR("aten::adaptive_max_pool1d", AdaptiveMaxPool<1>);
MRT_OPERATOR("aten::adaptive_max_pool2d", AdaptiveMaxPool<2>);
MRT_OPERATOR("aten::adaptive_max_pool3d", AdaptiveMaxPool<3>);
MRT_OPERATOR("aten::fractional_max_pool2d", FractionalMaxPoolIn<2>);
MRT_OPERATOR("aten::fractional_max_pool3d", FractionalMaxPoolIn<3>);

MRT_FACTS("aten::max_pool{1,3}d", KeepsRank);
MRT_FACTS("aten::max_pool2d{,_with_indices}", KeepsChannels);
MRT_IDENTITY(
    "max_pool2d_with_indices(x, k, s, p, d, up) => max_pool2d(x, k, s, p, d, up) where "
    "is_floating_point(x)");

}  // namespace mrt::ops
