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
  static constexpr int64_t kTaps = 9;

  // Weight decay leaves dead channels, whose weights underflow. They count as zeros.
  float Magnitude(int64_t tap, int64_t input) const {
    const float magnitude = std::abs(first[(tap * inputs + input) * kernels::kPanelWidth]);
    return magnitude < 1e-30F ? 0 : magnitude;
  }

  // Counts the distinct ones above zero, up to `limit`.
  int64_t Magnitudes(float* seen, int64_t limit) const {
    float* end = seen;
    for (int64_t i = 0; i < kTaps * inputs && end < seen + limit; ++i) {
      const float magnitude = Magnitude(0, i);
      if (magnitude != 0 && std::find(seen, end, magnitude) == end) *end++ = magnitude;
    }
    return end - seen;
  }

  bool Reads(int64_t first_tap, int64_t taps, int64_t first_input, int64_t count) const {
    for (int64_t tap = first_tap; tap < first_tap + taps; ++tap) {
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
    for (int64_t tap = 0; tap < kTaps; ++tap)
      if (!Reads(tap, 1, 0, inputs)) return true;
    int64_t read = 0;
    for (int64_t input = 0; input < inputs && 2 * read <= inputs; ++input)
      read += Reads(0, kTaps, input, 1) ? 1 : 0;
    return 2 * read <= inputs;
  }

  const float* first;
  int64_t inputs;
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

bool SomeOutputDrowns(const float* energies, const kernels::Axis& y, const kernels::Axis& x) {
  // Over what a square of `side` outputs reads.
  const auto peak = [&](int64_t row, int64_t column, int64_t side) {
    float most = 0;
    for (int64_t i = row - y.padding; i < row - y.padding + side + 2; ++i) {
      for (int64_t j = column - x.padding; j < column - x.padding + side + 2; ++j)
        if (y.Contains(i) && x.Contains(j)) most = std::max(most, energies[i * x.input + j]);
    }
    return most;
  };
  constexpr int64_t kTile = kernels::kWinogradTile;
  for (int64_t top = 0; top < y.output; top += kTile) {
    for (int64_t left = 0; left < x.output; left += kTile) {
      const float least = peak(top, left, kTile) / kMostEnergyRatio;
      for (int64_t row = top; row < std::min(top + kTile, y.output); ++row) {
        for (int64_t column = left; column < std::min(left + kTile, x.output); ++column)
          if (peak(row, column, 1) < least) return true;
      }
    }
  }
  return false;
}

}  // namespace

bool HasDesignedChannel(Context& context, const PackedWeights& weights) {
  const PanelReader panels(context, weights, kernels::kPanelWidth, 1);
  for (int64_t output = 0; output < weights.sizes[0]; ++output) {
    const int64_t lane = output % kernels::kPanelWidth;
    const float* panel = panels.Read(0, 0, output - lane, kernels::kPanelWidth);
    if (OutputChannel{panel + lane, weights.sizes[1]}.IsDesigned()) return true;
  }
  return false;
}

bool NeedsDirectProduct(Context& context, const Tensor& image, const kernels::Window& window) {
  const float* pixels = image.data<float>();
  const int64_t channels = image.size(1), stride = *PixelStride(image);
  const int64_t plane = window.y.input * window.x.input, count = window.batch * plane;
  const auto reads_only_padding = [](const kernels::Axis& axis) {
    return axis.padding > 2 || axis.Source(axis.output - 1, 0) >= axis.input;
  };
  if (reads_only_padding(window.y) || reads_only_padding(window.x) ||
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
    if (!is_even && SomeOutputDrowns(first, window.y, window.x)) return true;
  }
  return false;
}

}  // namespace mrt::ops
