// Pooling regions of interest into a fixed grid of bins. In the position-sensitive forms, each bin
// has channels of its own.
#include <algorithm>
#include <cmath>
#include <limits>

#include "cc/ops/creation/creation.h"
#include "cc/ops/define.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"
#include "cc/ops/vision/sampling.h"

namespace mrt::ops {
namespace {

struct Grid {
  int64_t rows;
  int64_t columns;
  bool position_sensitive;
};

// One bin of one region, along one axis. The region's ends are in pixels of the feature map.
template <typename T>
struct Extent {
  T start;
  T end;
  int64_t bin;
  int64_t bins;
  int64_t size;  // Of the feature map.
};

template <typename T>
struct Bin {
  const Tensor& image;
  Extent<T> vertical;
  Extent<T> horizontal;
  const T* channels;  // At the image's first pixel.
  int64_t channel_count;
  int64_t channel_stride;
  T* results;  // One for each channel, and zero at first.
  int32_t* winners;
};

// Returns the pooled features, and whatever `pool` leaves in the winners.
std::tuple<Tensor, Tensor> PoolRegions(Context& context, const Tensor& input, const Tensor& regions,
                                       double scale, const Grid& grid, bool with_winners,
                                       const auto& pool) {
  MRT_CHECK(input.rank() == 4 && regions.rank() == 2 && regions.size(1) == 5 &&
                regions.dtype() == input.dtype(),
            regions, " are not regions of ", input);
  MRT_CHECK(grid.rows > 0 && grid.columns > 0 && input.size(2) > 0 && input.size(3) > 0, input,
            " cannot be pooled into ", grid.rows, " by ", grid.columns, " bins");
  const int64_t bins = CheckedMul(grid.rows, grid.columns);
  const int64_t stride = grid.position_sensitive ? bins : 1;
  MRT_CHECK(input.size(1) % stride == 0, "the channels of ", input, " do not divide among ", bins,
            " bins");
  const int64_t channels = input.size(1) / stride;
  const DType dtype = LayerDType(input);
  const Tensor image =
      Contiguous(context, ToDType(context, input, dtype), MemoryFormat::kChannelsLast);
  const Tensor boxes = RowMajorAs(context, regions, dtype);
  const Dims shape = {regions.size(0), grid.rows, grid.columns, channels};
  const Tensor pooled = Full(context, dtype, shape, 0);
  const Tensor winners = Full(context, DType::kInt32, with_winners ? shape : Dims(4, 0), -1);
  DispatchDType<float, double>(dtype, [&]<typename T>() {
    ForEachRow(context, channels == 0 ? 0 : shape[0] * bins, 16 * channels, [&](int64_t task) {
      const T* box = boxes.data<T>() + task / bins * 5;
      const int64_t batch = TruncateToInt(box[0]);
      MRT_CHECK(batch >= 0 && batch < image.size(0), "a region is in image ", box[0], " of ",
                input);
      const int64_t bin = task % bins;
      const auto factor = static_cast<T>(scale);
      pool(Bin<T>{
          image,
          {box[2] * factor, box[4] * factor, bin / grid.columns, grid.rows, image.size(2)},
          {box[1] * factor, box[3] * factor, bin % grid.columns, grid.columns, image.size(3)},
          image.data<T>() + batch * image.stride(0) + bin % stride,
          channels,
          stride,
          pooled.mutable_data<T>() + task * channels,
          with_winners ? winners.mutable_data<int32_t>() + task * channels : nullptr});
    });
  });
  return {RowMajorAs(context, MoveDim(pooled, 3, 1), input.dtype()),
          Contiguous(context, MoveDim(winners, 3, 1))};
}

// Evenly spaced points of a bin, along one axis.
template <typename T>
struct Points {
  Points(const Extent<T>& extent, int64_t sampling_ratio, bool aligned) : size(extent.size) {
    const T shift = aligned ? 0.5 : 0;
    const T length = (extent.end - shift) - (extent.start - shift);
    width = (aligned ? length : std::max<T>(length, 1)) / extent.bins;
    first = extent.start - shift + extent.bin * width;
    count =
        sampling_ratio > 0 ? sampling_ratio : std::max<int64_t>(TruncateToInt(std::ceil(width)), 0);
    MRT_REQUIRE(count <= kMostPoints, kLimitExceeded, "a bin is sampled at more than ", kMostPoints,
                " points a side");
  }

  // Points less than a pixel outside the image move to its edge, and those further out are dropped.
  std::optional<T> operator[](int64_t index) const {
    const T at = first + (index + T{0.5}) * width / count;
    if (!(at >= -1 && at <= size)) return std::nullopt;
    return std::clamp<T>(at, 0, size - 1);
  }

  static constexpr int64_t kMostPoints = 1 << 14;

  int64_t size;
  T first;
  T width;
  int64_t count;
};

Tensor AlignRegions(Context& context, const Tensor& input, const Tensor& regions, double scale,
                    const Grid& grid, int64_t sampling_ratio, bool aligned) {
  return std::get<0>(
      PoolRegions(context, input, regions, scale, grid, false, [&]<typename T>(const Bin<T>& bin) {
        const Points<T> ys(bin.vertical, sampling_ratio, aligned);
        const Points<T> xs(bin.horizontal, sampling_ratio, aligned);
        for (int64_t row = 0; row < ys.count; ++row) {
          context.CheckInterrupt();
          for (int64_t column = 0; column < xs.count && ys[row]; ++column) {
            if (!xs[column]) continue;
            Sample<T> sample;
            sample.SpreadLinearly(bin.image, 2, *ys[row]);
            sample.SpreadLinearly(bin.image, 3, *xs[column]);
            sample.AddTo(bin.results, bin.channels, bin.channel_count, bin.channel_stride);
          }
        }
        const T count = std::max<int64_t>(ys.count * xs.count, grid.position_sensitive ? 0 : 1);
        for (int64_t i = 0; i < bin.channel_count; ++i) bin.results[i] /= count;
      }));
}

// The whole pixels that a bin touches. Position-sensitive pooling counts one pixel fewer, both in
// the region and in the image.
template <typename T>
std::pair<int64_t, int64_t> PixelRange(const Extent<T>& extent, bool position_sensitive) {
  const int64_t fewer = position_sensitive ? 1 : 0;
  const T start = std::round(extent.start);
  const T width = std::max<T>(std::round(extent.end) - start + 1 - fewer, 1) / extent.bins;
  const auto clipped = [&](T at) {
    return std::clamp<int64_t>(TruncateToInt(start + at), 0, extent.size - fewer);
  };
  return {clipped(std::floor(extent.bin * width)), clipped(std::ceil((extent.bin + 1) * width))};
}

// The largest pixel of each bin, or if position-sensitive their mean.
std::tuple<Tensor, Tensor> PoolPixels(Context& context, const Tensor& input, const Tensor& regions,
                                      double scale, const Grid& grid) {
  const bool average = grid.position_sensitive;
  return PoolRegions(
      context, input, regions, scale, grid, !average, [&]<typename T>(const Bin<T>& bin) {
        const auto [top, bottom] = PixelRange(bin.vertical, average);
        const auto [left, right] = PixelRange(bin.horizontal, average);
        if (bottom <= top || right <= left) return;
        for (int64_t i = 0; i < bin.channel_count; ++i) {
          T& result = bin.results[i];
          if (!average) result = std::numeric_limits<float>::lowest();
          for (int64_t y = top; y < bottom; ++y) {
            for (int64_t x = left; x < right; ++x) {
              const int64_t pixel = y * bin.horizontal.size + x;
              const T value = bin.channels[pixel * bin.image.sizes()[1] + i * bin.channel_stride];
              if (average) {
                result += value;
              } else if (value > result) {
                result = value;
                bin.winners[i] = static_cast<int32_t>(pixel);
              }
            }
          }
          if (average) result /= (bottom - top) * (right - left);
        }
      });
}

// Adds the input channel that each position-sensitive result came from.
std::tuple<Tensor, Tensor> WithChannels(Context& context, const Tensor& pooled) {
  const int64_t channels = pooled.size(1) * pooled.size(2) * pooled.size(3);
  return {pooled, Generate(context, DType::kInt32, pooled.sizes(),
                           [&](int64_t at) { return at % channels; })};
}

}  // namespace

MRT_OPERATOR("torchvision::roi_align",
             [](Context& context, const Tensor& input, const Tensor& regions, double scale,
                int64_t rows, int64_t columns, int64_t sampling_ratio, bool aligned) {
               return AlignRegions(context, input, regions, scale, {rows, columns, false},
                                   sampling_ratio, aligned);
             });

MRT_OPERATOR("torchvision::ps_roi_align", [](Context& context, const Tensor& input,
                                             const Tensor& regions, double scale, int64_t rows,
                                             int64_t columns, int64_t sampling_ratio) {
  return WithChannels(context, AlignRegions(context, input, regions, scale, {rows, columns, true},
                                            sampling_ratio, true));
});

MRT_OPERATOR("torchvision::roi_pool",
             [](Context& context, const Tensor& input, const Tensor& regions, double scale,
                int64_t rows, int64_t columns) {
               return PoolPixels(context, input, regions, scale, {rows, columns, false});
             });

MRT_OPERATOR("torchvision::ps_roi_pool", [](Context& context, const Tensor& input,
                                            const Tensor& regions, double scale, int64_t rows,
                                            int64_t columns) {
  return WithChannels(
      context, std::get<0>(PoolPixels(context, input, regions, scale, {rows, columns, true})));
});

}  // namespace mrt::ops
