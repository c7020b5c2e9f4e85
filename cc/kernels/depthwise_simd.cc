#include "cc/kernels/depthwise.h"

#include <algorithm>

#include "cc/kernels/simd_math.h"

MRT_BEGIN_TIER
namespace {

// Output pixels at a time: with a row of the widest filter they just fit in 16 registers.
constexpr int kTile = 7;

class Sums {
 public:
  HWY_INLINE explicit Sums(Floats bias) { MRT_UNROLL for (Floats& sum : sums_) sum = bias; }

  HWY_INLINE void Add(int pixel, Floats input, Floats weight) {
    sums_[pixel] = hn::MulAdd(input, weight, sums_[pixel]);
  }

  template <typename Lanes>
  HWY_INLINE void Finish(const DepthwiseLine& line, float* output, int64_t pixels, Lanes lanes) {
    if (line.activation.Clamps()) {
      const Floats low = Splat(line.activation.a), high = Splat(line.activation.b);
      MRT_UNROLL for (Floats& sum : sums_) sum = Clamped(sum, low, high);
    }
    MRT_UNROLL for (int i = 0; i < kTile; ++i, output += line.output_stride) {
      if (i < pixels) Store(sums_[i], output, lanes);
    }
  }

 private:
  Floats sums_[kTile];
};

// Loads each input pixel once, for all the outputs that it reaches. Bit i of `present` says whether
// the tile's input pixel i lies inside the line, which kAtEdge = false promises for all.
template <int kWidth, int kStride, bool kAtEdge>
void SlidingTile(const DepthwiseLine& arguments, int64_t x, uint32_t present) {
  const DepthwiseLine line = arguments;  // A copy, which no store can alias.
  const int64_t pixels = kAtEdge ? line.x.output - x : kTile;
  const ptrdiff_t start = line.x.Source(x, 0) * line.input_stride;
  for (ptrdiff_t next = 0; next < line.channels; next += kLanes) {
    // The last vector overlaps the one before it rather than being short.
    const ptrdiff_t channel = std::min<ptrdiff_t>(next, line.channels - kLanes);
    Sums sums(Load(line.bias + channel));
    MRT_NO_UNROLL for (ptrdiff_t row = 0; row < line.input_count; ++row) {
      const float* input = line.inputs[row];
      if (!input) continue;
      Floats weights[kWidth];
      MRT_UNROLL for (int tap = 0; tap < kWidth; ++tap) {
        weights[tap] = Load(line.weights + (row * kWidth + tap) * line.weight_stride + channel);
      }
      ptrdiff_t offset = start + channel;
      MRT_UNROLL for (int i = 0; i < (kTile - 1) * kStride + kWidth;
                      ++i, offset += line.input_stride) {
        if (kAtEdge && (present >> i & 1) == 0) continue;
        const Floats value = Load(input + offset);
        MRT_UNROLL for (int pixel = 0; pixel < kTile; ++pixel) {
          const int tap = i - pixel * kStride;
          if (tap >= 0 && tap < kWidth) sums.Add(pixel, value, weights[tap]);
        }
      }
    }
    sums.Finish(line, line.output + x * line.output_stride + channel, pixels, AllLanes());
  }
}

template <int kWidth, int kStride>
void SlidingLine(const DepthwiseLine& line) {
  constexpr int64_t kSpan = (kTile - 1) * kStride + kWidth;
  const auto bits_below = [](int64_t count) {
    return (1U << std::clamp<int64_t>(count, 0, +kSpan)) - 1;
  };
  for (int64_t x = 0; x < line.x.output; x += kTile) {
    const int64_t first = line.x.Source(x, 0);
    const uint32_t present = bits_below(line.x.input - first) & ~bits_below(-first);
    if (present == bits_below(kSpan) && x + kTile <= line.x.output) {
      SlidingTile<kWidth, kStride, false>(line, x, present);
    } else {
      SlidingTile<kWidth, kStride, true>(line, x, present);
    }
  }
}

// Any width, stride, dilation and number of channels, at one load for each multiplication.
void GeneralLine(const DepthwiseLine& arguments) {
  const DepthwiseLine line = arguments;
  for (int64_t x = 0; x < line.x.output; x += kTile) {
    ForEachVector(line.channels, [&](int64_t channel, auto lanes) MRT_INLINE_LAMBDA {
      Sums sums(Load(line.bias + channel, lanes));
      for (int64_t row = 0; row < line.input_count; ++row) {
        const float* input = line.inputs[row];
        for (int64_t tap = 0; input && tap < line.x.kernel; ++tap) {
          const Floats weight = Load(
              line.weights + (row * line.x.kernel + tap) * line.weight_stride + channel, lanes);
          int64_t source = line.x.Source(x, tap);
          MRT_UNROLL for (int pixel = 0; pixel < kTile; ++pixel, source += line.x.stride) {
            if (!line.x.Contains(source)) continue;
            sums.Add(pixel, Load(input + source * line.input_stride + channel, lanes), weight);
          }
        }
      }
      sums.Finish(line, line.output + x * line.output_stride + channel, line.x.output - x, lanes);
    });
  }
}

auto LineFunction(const DepthwiseLine& line) {
  const Axis& x = line.x;
  if (x.dilation != 1 || x.stride > 2 || line.channels < kLanes) return GeneralLine;
  if (x.kernel == 3) return x.stride == 1 ? SlidingLine<3, 1> : SlidingLine<3, 2>;
  if (x.kernel == 5) return x.stride == 1 ? SlidingLine<5, 1> : SlidingLine<5, 2>;
  return x.kernel == 7 && x.stride == 1 ? SlidingLine<7, 1> : GeneralLine;
}

}  // namespace

void Depthwise(const DepthwiseLine& line) {
  LineFunction(line)(line);
  if (line.activation.kind != Activation::kClamp) {
    kernels::Activate(line.activation, line.output, line.x.output, line.channels,
                      line.output_stride);
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(Depthwise);
