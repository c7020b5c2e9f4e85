#include "cc/ops/pooling/lines.h"

#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/copy/convert.h"

namespace mrt::ops {
namespace {

// The positions in the middle of a line whose windows are alike, and evenly spaced.
struct Interior {
  explicit Interior(std::span<const Span> spans) : begin(std::ssize(spans) / 2), end(begin + 1) {
    const Span& middle = spans[begin];
    if (begin > 0) stride = std::max<int64_t>(middle.start - spans[begin - 1].start, 1);
    const auto fits = [&, center = begin](int64_t i) {
      return spans[i].count == middle.count && spans[i].padded_count == middle.padded_count &&
             spans[i].start == middle.start + (i - center) * stride;
    };
    // Windows are reduced at every pixel, which does not pay if most are then skipped.
    if (stride > 8) return;
    while (begin > 0 && fits(begin - 1)) --begin;
    while (end < std::ssize(spans) && fits(end)) ++end;
  }

  int64_t StartOf(std::span<const Span> spans, int64_t position) const {
    return spans[spans.size() / 2].start + (position - std::ssize(spans) / 2) * stride;
  }

  // Takes in the ends too, if they are the same windows cut off by the line's. Returns by how many
  // pixels they overhang at most.
  int64_t Extend(std::span<const Span> spans, int64_t width) {
    const int64_t count = spans[spans.size() / 2].count;
    if (2 * (end - begin) < std::ssize(spans)) return 0;
    for (int64_t i = 0; i < std::ssize(spans); ++i) {
      const int64_t start = std::max<int64_t>(StartOf(spans, i), 0);
      if (spans[i].start != start || spans[i].count < 1 ||
          start + spans[i].count != std::min(StartOf(spans, i) + count, width))
        return 0;
    }
    begin = 0, end = std::ssize(spans);
    return count;
  }

  int64_t begin;
  int64_t end;
  int64_t stride = 1;
};

Grid PixelGrid(float* first, int64_t stride) {
  return {DType::kFloat32, reinterpret_cast<std::byte*>(first), 4 * stride, 4};
}

}  // namespace

bool SuitsPoolingByLines(const Tensor& image) {
  if (image.dtype() != DType::kFloat32 || image.numel() == 0) return false;
  if (!SuggestsChannelsLast(image)) return image.IsContiguous() && image.size(-1) >= 32;
  return image.size(1) < 8 && PixelStride(image) == image.size(1);
}

Tensor PoolByLines(Context& context, const Tensor& image, const Regions& regions, LineKernel kernel,
                   std::optional<float> neutral) {
  const bool channels_last = SuggestsChannelsLast(image);
  Tensor output = channels_last
                      ? EmptyChannelsLast(context, DType::kFloat32, regions.output_sizes())
                      : context.Empty(DType::kFloat32, regions.output_sizes());
  if (output.numel() == 0) return output;
  const std::span<const Span> spans = regions.spans_of_line();
  Interior interior(spans);
  const Region middle = regions.At(0, std::ssize(spans) / 2);
  const int64_t overhang =
      neutral && middle.steps[2] == 1 ? interior.Extend(spans, image.size(-1)) : 0;
  const int64_t channels = channels_last ? image.size(1) : 1, width = image.size(-1) * channels;
  const int64_t line_size = std::ssize(spans) * channels;
  const int64_t plane_lines = regions.output_pixels() / std::ssize(spans);
  float* const results = output.mutable_data<float>();

  const auto pool_line = [&](int64_t line, float* across, float* along) {
    const float* plane =
        image.data<float>() + line / plane_lines * regions.input_pixels() * channels;
    Region first = regions.At(line % plane_lines, 0);
    first.first -= spans[0].start;
    first.counts[2] = 1;
    kernel(first.In(plane, channels, width), nullptr, across);
    const auto reduce = [&](int64_t position, int64_t pixels, float* to) {
      const Region region = overhang > 0 ? middle : regions.At(line % plane_lines, position);
      const int64_t start =
          overhang > 0 ? interior.StartOf(spans, position) : spans[position].start;
      kernel({across + start * channels,
              pixels * channels,
              {1, 1, region.counts[2]},
              {0, 0, region.steps[2] * channels}},
             &region, to);
    };
    float* const to = results + line * line_size;
    for (int64_t i = 0; i < interior.begin; ++i) reduce(i, 1, to + i * channels);
    for (int64_t i = interior.end; i < std::ssize(spans); ++i) reduce(i, 1, to + i * channels);
    const int64_t count = interior.end - interior.begin;
    if (interior.stride == 1) return reduce(interior.begin, count, to + interior.begin * channels);
    reduce(interior.begin, (count - 1) * interior.stride + 1, along);
    CopyGrid(PixelGrid(along, interior.stride * channels),
             PixelGrid(to + interior.begin * channels, channels), count, channels);
  };
  context.threads().ParallelRanges(output.numel() / line_size, DivideRoundingUp(1 << 14, width),
                                   [&](int64_t begin, int64_t end) {
                                     const int64_t margin = overhang * channels,
                                                   padded = width + 2 * margin;
                                     const auto lines = context.AllocateScratch<float>(2 * padded);
                                     std::fill_n(lines.data(), padded, neutral.value_or(0));
                                     for (int64_t line = begin; line < end; ++line) {
                                       context.CheckInterrupt();
                                       pool_line(line, &lines[margin], &lines[padded]);
                                     }
                                   });
  return output;
}

}  // namespace mrt::ops
