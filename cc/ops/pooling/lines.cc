#include "cc/ops/pooling/lines.h"

#include "cc/kernels/layout.h"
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
    if (end - begin == std::ssize(spans) || 2 * (end - begin) < std::ssize(spans)) return 0;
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
  constexpr int64_t kShortLine = 1024;  // A longer one does not repay being copied for its ends.
  const int64_t overhang = neutral && middle.steps[2] == 1 && image.size(-1) <= kShortLine
                               ? interior.Extend(spans, image.size(-1))
                               : 0;
  const int64_t channels = channels_last ? image.size(1) : 1, width = image.size(-1) * channels;
  const int64_t line_size = std::ssize(spans) * channels;
  const int64_t plane_lines = regions.output_pixels() / std::ssize(spans);
  float* const results = output.mutable_data<float>();

  // Reduces the lines that an output line reads to one, unless that is there already.
  const auto pool_across = [&](int64_t line, float* across) -> const float* {
    const float* plane =
        image.data<float>() + line / plane_lines * regions.input_pixels() * channels;
    Region first = regions.At(line % plane_lines, 0);
    first.first -= spans[0].start;
    first.counts[2] = 1;
    const kernels::Box<float> box = first.In(plane, channels, width);
    if (first.size() == 1 && overhang == 0) return box.first;
    kernel(box, nullptr, across);
    return across;
  };
  const auto pool_along = [&](int64_t line, const float* across, float* scratch) {
    float* const to = results + line * line_size;
    const auto box_at = [&](const Region& region, int64_t start, int64_t pixels) {
      return kernels::Box<float>{across + start * channels,
                                 pixels * channels,
                                 {1, 1, region.counts[2]},
                                 {0, 0, region.steps[2] * channels}};
    };
    const auto pool_edge = [&](int64_t i) {
      const Region region = regions.At(line % plane_lines, i);
      kernel(box_at(region, spans[i].start, 1), &region, to + i * channels);
    };
    for (int64_t i = 0; i < interior.begin; ++i) pool_edge(i);
    for (int64_t i = interior.end; i < std::ssize(spans); ++i) pool_edge(i);

    const Region region = overhang > 0 ? middle : regions.At(line % plane_lines, interior.begin);
    const int64_t count = interior.end - interior.begin, stride = interior.stride;
    const kernels::Box<float> box =
        box_at(region, interior.StartOf(spans, interior.begin), (count - 1) * stride + 1);
    float* const inside = to + interior.begin * channels;
    if (stride == 1) return kernel(box, &region, inside);
    if (const int64_t taps = box.counts[2]; box.strides[2] == 1 && taps > 0 && taps % stride == 0) {
      // Dealt into a phase for each step of the stride, no window is reduced in vain.
      const int64_t length = count - 1 + taps / stride;
      kernels::Transpose(box.first, stride, length, stride, scratch, length);
      return kernel({scratch, count, {1, taps / stride, stride}, {0, 1, length}}, &region, inside);
    }
    kernel(box, &region, scratch);
    CopyGrid(PixelGrid(scratch, stride * channels), PixelGrid(inside, channels), count, channels);
  };
  const auto pool_lines = [&](int64_t begin, int64_t end) {
    const int64_t margin = overhang * channels, padded = width + 2 * margin;
    const auto lines = context.AllocateScratch<float>(2 * padded);
    if (margin > 0) std::fill_n(lines.data(), padded, neutral.value_or(0));
    for (int64_t line = begin; line < end; ++line) {
      context.CheckInterrupt();
      pool_along(line, pool_across(line, &lines[margin]), &lines[padded]);
    }
  };
  context.threads().ParallelRanges(output.numel() / line_size, DivideRoundingUp(1 << 14, width),
                                   pool_lines);
  return output;
}

}  // namespace mrt::ops
