#include "cc/kernels/rows.h"
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/pooling/lines.h"
#include "cc/ops/pooling/regions.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

struct Divisor {
  double Of(const Region& region) const {
    if (fixed) return *fixed;
    return std::max<double>(counts_padding ? region.padded_size : region.size(), 1);
  }

  bool counts_padding = false;
  std::optional<int64_t> fixed;
};

template <typename T>
Tensor AveragePlainly(Context& context, const Tensor& image, const Regions& regions,
                      Divisor divisor) {
  const Tensor input = Contiguous(context, ToDType(context, image, kDTypeOf<T>));
  const Tensor output = context.Empty(kDTypeOf<T>, regions.output_sizes());
  T* const results = output.mutable_data<T>();
  regions.ForEach(context, image.size(0) * image.size(1), 1,
                  [&](int64_t plane, int64_t pixel, const Region& region) {
                    const T* values = input.data<T>() + plane * regions.input_pixels();
                    std::conditional_t<std::integral<T>, uint64_t, T> sum = 0;
                    region.ForEachPixel([&](int64_t index) { sum += values[index]; });
                    if constexpr (std::integral<T>) {
                      const int64_t count = TruncateToInt(divisor.Of(region));
                      results[pixel] = count == -1 ? -sum : static_cast<T>(sum) / count;
                    } else {
                      results[pixel] = sum / divisor.Of(region);
                    }
                  });
  return LaidOutFor(context, image, output, image.dtype());
}

Tensor AverageOfPlanes(Context& context, const Tensor& image, const Regions& regions) {
  Tensor output = context.Empty(DType::kFloat32, regions.output_sizes());
  float* const results = output.mutable_data<float>();
  const int64_t size = regions.input_pixels();
  for (int64_t plane = 0; plane < output.numel(); ++plane) {
    results[plane] = kernels::RowSum(image.data<float>() + plane * size, size) / size;
  }
  return output;
}

// For a large channels-last image. Each thread sums the lines that it has just computed, since
// fetching them from another core takes several times as long.
Tensor AverageByBands(Context& context, const Tensor& image, const Regions& regions) {
  constexpr int64_t kMostBands = 8;
  const int64_t channels = image.size(1), stride = *PixelStride(image), width = image.size(-1);
  const int64_t lines = regions.input_pixels() / width, bands = std::min(lines, kMostBands);
  const Scratch<float> sums = context.AllocateScratch<float>(image.size(0) * bands * channels);
  context.threads().ParallelFor(image.size(0) * bands, [&](int64_t band, int) {
    const int64_t first = band * lines / bands, count = (band + 1) * lines / bands - first;
    kernels::BoxAverage({image.data<float>() + first * width * stride,
                         channels,
                         {1, count, width},
                         {0, width * stride, stride}},
                        1, &sums[band * channels]);
  });
  Tensor output = EmptyChannelsLast(context, DType::kFloat32, regions.output_sizes());
  for (int64_t i = 0; i < image.size(0); ++i) {
    kernels::BoxAverage({&sums[i * bands * channels], channels, {1, 1, bands}, {0, 0, channels}},
                        regions.input_pixels(), output.mutable_data<float>() + i * channels);
  }
  return SuggestsChannelsLast(image) ? output : ToRowMajor(context, output);
}

Tensor AverageOfBytes(Context& context, const Tensor& image, const Regions& regions,
                      Divisor divisor) {
  const Tensor bytes = ToByteDType(context, image, DType::kQUInt8);
  const int32_t zero_point = AffineOf(bytes).zero_point;
  const Tensor result = PoolBoxes<uint8_t>(
      context, bytes, regions,
      [&](const kernels::Box<uint8_t>& box, const Region& region, uint8_t* output) {
        MRT_REQUIRE(region.size() <= INT32_MAX / 255, kUnsupported, "a window of ", region.size(),
                    " bytes is too large to average");
        kernels::ByteBoxAverage(box, 1 / divisor.Of(region), zero_point, output);
      });
  return ToByteDType(context, result, image.dtype());
}

Tensor Average(Context& context, const Tensor& image, const Regions& regions, Divisor divisor) {
  if (IsQuantized(image.dtype())) return AverageOfBytes(context, image, regions, divisor);
  if (image.dtype() == DType::kFloat32) {
    return PoolBoxes<float>(
        context, image, regions,
        [&](const kernels::Box<float>& box, const Region& region, float* output) {
          kernels::BoxAverage(box, divisor.Of(region), output);
        });
  }
  const bool is_floating = PlainPoolingDType(image.dtype()) == DType::kFloat64;
  return (is_floating ? AveragePlainly<double> : AveragePlainly<int64_t>)(context, image, regions,
                                                                          divisor);
}

Tensor AvgPool(Context& context, int64_t rank, const Tensor& input, const Dims& kernel,
               const Dims& stride, const Dims& padding, bool ceil_mode, Divisor divisor) {
  MRT_CHECK(divisor.fixed != 0, "the divisor may not be zero");
  const Batched batched(RowMajorIfVolume(context, rank, input), rank);
  const Tensor& image = batched.image();
  const Regions regions = Regions::Strided(context, image, kernel, stride, padding, {1}, ceil_mode);
  if (SuitsPoolingByLines(image)) {
    const auto average = [&](const kernels::Box<float>& box, const Region* region, float* output) {
      kernels::BoxAverage(box, region ? divisor.Of(*region) : 1, output);
    };
    return batched.Restore(PoolByLines(context, image, regions, average));
  }
  const Tensor result = batched.Restore(Average(context, image, regions, divisor));
  // PyTorch averages quantized volumes channels-last, and leaves them so.
  const bool is_volume = IsQuantized(result.dtype()) && result.rank() == 5;
  return is_volume ? Contiguous(context, result, MemoryFormat::kChannelsLast3d) : result;
}

// In one dimension there is no argument for a fixed divisor.
template <int kRank, typename... Fixed>
Tensor AvgPoolIn(Context& context, const Tensor& input, const Dims& kernel, const Dims& stride,
                 const Dims& padding, bool ceil_mode, bool counts_padding, Fixed... divisor) {
  return AvgPool(context, kRank, input, kernel, stride, padding, ceil_mode,
                 {counts_padding, divisor...});
}

Tensor AdaptiveAvgPool(Context& context, int64_t rank, const Tensor& input, const Dims& size) {
  MRT_REQUIRE(!IsInteger(input.dtype()), kUnsupported, "not implemented for ", input.dtype(),
              " tensors");
  const Batched batched(RowMajorIfVolume(context, rank, input), rank);
  const Tensor& image = batched.image();
  const Regions regions = Regions::Adaptive(context, image, size);
  constexpr int64_t kLargeImage = 1 << 15;
  if (regions.output_pixels() == 1 && image.dtype() == DType::kFloat32) {
    if (image.IsContiguous()) return batched.Restore(AverageOfPlanes(context, image, regions));
    if (image.numel() >= kLargeImage && PixelStride(image))
      return batched.Restore(AverageByBands(context, image, regions));
  }
  return batched.Restore(Average(context, image, regions, {}));
}

template <int kRank>
Tensor AdaptiveAvgPoolIn(Context& context, const Tensor& input, const Dims& size) {
  return AdaptiveAvgPool(context, kRank, input, size);
}

// PyTorch takes a pooling to one pixel for a mean, which allows any number of leading dimensions.
template <int kRank>
Tensor AdaptiveAvgPoolOrMean(Context& context, const Tensor& input, const Dims& size) {
  const int64_t leading = input.rank() - kRank;
  if (size != Dims(kRank, 1) || (leading != 0 && leading <= 2))
    return AdaptiveAvgPool(context, kRank, input, size);
  Dims sizes = input.sizes();
  std::fill(sizes.begin() + leading, sizes.end(), 1);
  const Tensor planes = Flatten(context, Unsqueeze(input, 0), 0, leading);
  return Reshape(context, AdaptiveAvgPool(context, kRank, planes, size), sizes);
}

}  // namespace

MRT_OPERATOR("aten::avg_pool1d", AvgPoolIn<1>);
MRT_OPERATOR("aten::avg_pool2d", AvgPoolIn<2, std::optional<int64_t>>);
MRT_OPERATOR("aten::avg_pool3d", AvgPoolIn<3, std::optional<int64_t>>);
MRT_OPERATOR("aten::adaptive_avg_pool1d", AdaptiveAvgPoolIn<1>);
MRT_OPERATOR("aten::_adaptive_avg_pool2d", AdaptiveAvgPoolIn<2>);
MRT_OPERATOR("aten::_adaptive_avg_pool3d", AdaptiveAvgPoolIn<3>);
MRT_OPERATOR("aten::adaptive_avg_pool2d", AdaptiveAvgPoolOrMean<2>);
MRT_OPERATOR("aten::adaptive_avg_pool3d", AdaptiveAvgPoolOrMean<3>);

MRT_FACTS("aten::{avg_pool{1,3}d,adaptive_avg_pool{1,3}d}", KeepsRank);
MRT_FACTS("aten::avg_pool2d", KeepsChannels);
MRT_FACTS("aten::{,_}adaptive_avg_pool2d", [](const Inputs& inputs) {
  Facts result = KeepsChannels(inputs);
  if (result.rank >= 3 && inputs[1].rank == 2)
    std::ranges::copy(inputs[1].sizes, result.sizes.end() - 2);
  return result;
});
MRT_IDENTITY("_adaptive_avg_pool2d(x, s) := adaptive_avg_pool2d(x, s)");

}  // namespace mrt::ops
