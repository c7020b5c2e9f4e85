#include "cc/ops/convolution/exactness.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "cc/kernels/layout.h"
#include "cc/kernels/rows.h"
#include "cc/kernels/winograd.h"
#include "cc/ops/convolution/channels_last.h"

namespace mrt::ops {
namespace {

// The weights of one output channel, in their panel. Each test ends at once for trained ones.
struct OutputChannel {
  // Weight decay leaves dead channels, whose weights underflow. They count as zeros.
  float Magnitude(int64_t tap, int64_t input) const {
    const float magnitude = std::abs(first[(tap * inputs + input) * kernels::kPanelWidth]);
    return magnitude < 1e-30F ? 0 : magnitude;
  }

  // Counts the distinct ones above zero, up to `limit`.
  int64_t Magnitudes(float* seen, int64_t limit) const {
    float* end = seen;
    for (int64_t i = 0; i < taps * inputs && end < seen + limit; ++i) {
      const float magnitude = Magnitude(0, i);
      if (magnitude != 0 && std::find(seen, end, magnitude) == end) *end++ = magnitude;
    }
    return end - seen;
  }

  bool Reads(int64_t first_tap, int64_t tap_count, int64_t first_input, int64_t count) const {
    for (int64_t tap = first_tap; tap < first_tap + tap_count; ++tap) {
      for (int64_t input = first_input; input < first_input + count; ++input)
        if (Magnitude(tap, input) != 0) return true;
    }
    return false;
  }

  bool IsDesigned() const {
    constexpr int64_t kMany = 17;
    float seen[kMany];
    if (const int64_t magnitudes = Magnitudes(seen, kMany); magnitudes < kMany)
      return magnitudes > 0;
    for (int64_t tap = 0; tap < taps; ++tap)
      if (!Reads(tap, 1, 0, inputs)) return true;
    int64_t read = 0;
    for (int64_t input = 0; input < inputs && 2 * read <= inputs; ++input)
      read += Reads(0, taps, input, 1) ? 1 : 0;
    return 2 * read <= inputs;
  }

  const float* first;
  int64_t inputs;
  int64_t taps;
};

// Whether no element has more than 16 significant bits, so that sums of products may be exact.
bool HasShortValuesOnly(const float* pixels, int64_t count, int64_t stride, int64_t channels) {
  for (int64_t pixel = 0; pixel < count; ++pixel) {
    for (int64_t channel = 0; channel < channels; ++channel)
      if ((std::bit_cast<uint32_t>(pixels[pixel * stride + channel]) & 0xff) != 0) return false;
  }
  return true;
}

// A pixel's energy is the sum of the squares of its channels. An output loses 8 bits at this ratio.
constexpr float kMostEnergyRatio = 1 << 16;

// For one image of the batch.
bool SomeOutputDrowns(const Context& context, const float* energies, const kernels::Window& window,
                      Tiles tiles) {
  const kernels::Axis &z = window.z, &y = window.y, &x = window.x;
  // Over what the output at `column` of `line` would read, if the filter had so many taps.
  const auto peak = [&](int64_t line, int64_t column, int64_t height, int64_t width) {
    float most = 0;
    const int64_t slice = line / y.output, row = line % y.output;
    for (int64_t k = 0; k < z.kernel; ++k) {
      for (int64_t i = 0; i < height && z.Contains(z.Source(slice, k)); ++i) {
        const int64_t source = z.Source(slice, k) * y.input + y.Source(row, i);
        for (int64_t j = 0; j < width && y.Contains(y.Source(row, i)); ++j) {
          if (const int64_t at = x.Source(column, j); x.Contains(at))
            most = std::max(most, energies[source * x.input + at]);
        }
      }
    }
    return most;
  };
  constexpr int64_t kTile = kernels::kWinogradTile;
  const int64_t lines = z.output * y.output, tall = tiles == Tiles::kSquares ? kTile : 1;
  for (int64_t top = 0; top < lines; top += tall) {
    for (int64_t tile = 0; tile < kernels::LineTiles::Along(x); ++tile) {
      context.CheckInterrupt();
      const int64_t left = kernels::LineTiles::Start(x, tile),
                    right = std::min(left + kTile * x.dilation, x.output);
      const float least =
          peak(top, left, y.kernel + tall - 1, 3 * kernels::LineTiles::Triples(x) + kTile - 1) /
          kMostEnergyRatio;
      for (int64_t line = top; line < std::min(top + tall, lines); ++line) {
        for (int64_t column = left; column < right; column += x.dilation)
          if (peak(line, column, y.kernel, x.kernel) < least) return true;
      }
    }
  }
  return false;
}

}  // namespace

bool HasDesignedChannel(Context& context, const PackedWeights& weights) {
  const PanelReader panels(context, weights, kernels::kPanelWidth, 1);
  const int64_t inputs = weights.sizes[1];
  for (int64_t output = 0; output < weights.sizes[0]; ++output) {
    const int64_t lane = output % kernels::kPanelWidth;
    const float* panel = panels.Read(0, 0, output - lane, kernels::kPanelWidth);
    if (OutputChannel{panel + lane, inputs, DepthOf(weights.sizes) / inputs}.IsDesigned())
      return true;
  }
  return false;
}

bool NeedsDirectProduct(Context& context, const Tensor& image, const kernels::Window& window,
                        Tiles tiles) {
  const float* pixels = image.data<float>();
  const int64_t channels = image.size(1), stride = *PixelStride(image);
  const int64_t count = window.input_pixels(), plane = count / window.batch;
  const auto reads_only_padding = [](const kernels::Axis& axis) {
    return axis.Source(0, axis.kernel - 1) < 0 || axis.Source(axis.output - 1, 0) >= axis.input;
  };
  if (reads_only_padding(window.z) || reads_only_padding(window.y) ||
      reads_only_padding(window.x) ||
      (!context.is_in_half_scope() && HasShortValuesOnly(pixels, count, stride, channels)))
    return true;

  const Scratch<float> energies = context.AllocateScratch<float>(count);
  context.threads().ParallelRanges(count, (1 << 14) / channels, [&](int64_t begin, int64_t end) {
    kernels::RowEnergies(pixels + begin * stride, stride, end - begin, channels, &energies[begin]);
  });
  for (const float* first = energies.data(); first < &energies[count]; first += plane) {
    float least = INFINITY, most = 0;
    for (const float energy : std::span(first, plane)) {
      if (!std::isfinite(energy)) return true;
      least = std::min(least, energy);
      most = std::max(most, energy);
    }
    const bool is_even = least >= most / kMostEnergyRatio;
    if (!is_even && SomeOutputDrowns(context, first, window, tiles)) return true;
  }
  return false;
}

}  // namespace mrt::ops
