// The loops of a depthwise convolution, for floats and for bytes. An Arithmetic handles kWidth
// channels at a time, with Start, ReadInput, ReadWeights, MulAdd and Write. If it has ForRow, that
// reads the input of each row of a sliding filter.
#pragma once

#include <algorithm>

#include "cc/base/arithmetic.h"
#include "cc/kernels/depthwise.h"
#include "cc/kernels/simd.h"

MRT_BEGIN_TIER

template <typename Arithmetic>
class DepthwiseLoops {
 public:
  using Line = typename Arithmetic::Line;

  static void Run(const Line& line, const Arithmetic& math) {
    const Axis& x = line.x;
    if (!CanSlide(x, line.channels) || (x.dilation > 1 && x.output < kTile / 2 * x.dilation))
      return General(line, math);
    if (x.kernel == 3) return RunThreeWide(line, math);
    if (x.kernel == 5) return Slide(x.stride == 1 ? Sliding<5, 1> : Sliding<5, 2>, line, math);
    x.kernel == 7 && x.stride == 1 ? Slide(Sliding<7, 1>, line, math) : General(line, math);
  }

  static bool CanSlide(const Axis& x, int64_t channels) {
    return channels >= kWidth && (x.stride == 1 || (x.stride == 2 && x.dilation == 1));
  }

  // For a line that can slide.
  static void RunThreeWide(const Line& line, const Arithmetic& math) {
    Slide(line.x.stride == 1 ? Sliding<3, 1> : Sliding<3, 2>, line, math);
  }

 private:
  static constexpr int kWidth = Arithmetic::kWidth;

  // With a dilation of d, every d-th output reads every d-th input, as if there were none.
  static HWY_NOINLINE void Slide(void (*slide)(const Line&, const Arithmetic&, ptrdiff_t),
                                 const Line& line, const Arithmetic& math) {
    const Axis& x = line.x;
    if (x.dilation == 1) return slide(line, math, 0);
    for (int64_t phase = 0, d = x.dilation; phase < std::min(d, x.output); ++phase) {
      const int64_t first = FloorMod(phase - x.padding, d);
      Line part = line;
      part.x = {(x.input - first + d - 1) / d, (x.output - phase + d - 1) / d, x.kernel, x.stride,
                (first + x.padding - phase) / d};
      part.input_stride *= d;
      part.output += phase * line.output_stride;
      part.output_stride *= d;
      slide(part, math, first * line.input_stride);
    }
  }

  // Output pixels at a time: with a row of the widest filter they just fit in 16 registers.
  static constexpr int kTile = 7, kTapsAtOnce = 5;

  static HWY_INLINE decltype(auto) ReaderFor(const Arithmetic& math, ptrdiff_t row) {
    if constexpr (requires { math.ForRow(row); }) {
      return math.ForRow(row);
    } else {
      return math;
    }
  }

  class Sums {
   public:
    HWY_INLINE Sums(const Arithmetic& math, ptrdiff_t channel, auto lanes) {
      MRT_UNROLL for (auto& sum : sums_) sum = math.Start(channel, lanes);
    }

    HWY_INLINE void Add(int pixel, auto input, auto weight) {
      sums_[pixel] = Arithmetic::MulAdd(input, weight, sums_[pixel]);
    }

    HWY_INLINE void Write(const Line& line, const Arithmetic& math, int64_t x, int64_t pixels,
                          ptrdiff_t channel, auto lanes) {
      MRT_UNROLL for (int i = 0; i < kTile; ++i) {
        if (i < pixels)
          math.Write(sums_[i], channel, line.output + (x + i) * line.output_stride + channel,
                     lanes);
      }
    }

   private:
    typename Arithmetic::Sum sums_[kTile];
  };

  // Loads each input pixel once, for all the outputs that it reaches. Bit i of `present` says
  // whether the tile's input pixel i lies inside the line, which kAtEdge = false promises for all.
  template <int kTaps, int kStride, bool kAtEdge>
  static HWY_INLINE void AddRow(const Line& line, const Arithmetic& math, const auto& reader,
                                const auto* first_weight, const auto* input, ptrdiff_t offset,
                                uint32_t present, Sums& sums) {
    decltype(math.ReadWeights(first_weight, AllLanes())) weights[kTaps];
    MRT_UNROLL for (int tap = 0; tap < kTaps; ++tap) weights[tap] =
        math.ReadWeights(first_weight + tap * line.weight_stride, AllLanes());
    MRT_UNROLL for (int i = 0; i < (kTile - 1) * kStride + kTaps;
                    ++i, offset += line.input_stride) {
      if (kAtEdge && (present >> i & 1) == 0) continue;
      const auto value = reader.ReadInput(input + offset, AllLanes());
      MRT_UNROLL for (int pixel = 0; pixel < kTile; ++pixel) {
        const int tap = i - pixel * kStride;
        if (tap >= 0 && tap < kTaps) sums.Add(pixel, value, weights[tap]);
      }
    }
  }

  template <int kTaps, int kStride, bool kAtEdge>
  static HWY_INLINE void SlidingTile(const Line& line, const Arithmetic& math, int64_t x,
                                     ptrdiff_t origin, uint32_t present) {
    const ptrdiff_t start = origin + line.x.Source(x, 0) * line.input_stride;
    ForEachWholeVector<kWidth>(line.channels, [&](ptrdiff_t channel) MRT_INLINE_LAMBDA {
      Sums sums(math, channel, AllLanes());
      MRT_NO_UNROLL for (ptrdiff_t row = 0; row < line.input_count; ++row) {
        if (!line.inputs[row]) continue;
        AddRow<kTaps, kStride, kAtEdge>(line, math, ReaderFor(math, row),
                                        line.weights + row * kTaps * line.weight_stride + channel,
                                        line.inputs[row], start + channel, present, sums);
      }
      sums.Write(line, math, x, kAtEdge ? line.x.output - x : kTile, channel, AllLanes());
    });
  }

  // Each input starts `origin` elements on.
  template <int kTaps, int kStride>
  static void Sliding(const Line& shared_line, const Arithmetic& shared_math, ptrdiff_t origin) {
    const Line line = shared_line;  // Copies, which no store can alias.
    const Arithmetic math = shared_math;
    constexpr int64_t kSpan = (kTile - 1) * kStride + kTaps;
    const auto bits_below = [](int64_t count) {
      return (1U << std::clamp<int64_t>(count, 0, +kSpan)) - 1;
    };
    for (int64_t x = 0; x < line.x.output; x += kTile) {
      const int64_t first = line.x.Source(x, 0);
      const uint32_t present = bits_below(line.x.input - first) & ~bits_below(-first);
      // On phones, groups at a stride of 2 are too rare for a second copy of the code.
      constexpr bool kHasInnerTile = kStride == 1 || kLanes > 4 || !requires { math.ForRow(0); };
      if (kHasInnerTile && present == bits_below(kSpan) && x + kTile <= line.x.output) {
        SlidingTile<kTaps, kStride, false>(line, math, x, origin, present);
      } else {
        SlidingTile<kTaps, kStride, true>(line, math, x, origin, present);
      }
    }
  }

  // Any width, stride, dilation and number of channels, at one load for each multiplication.
  static HWY_NOINLINE void General(const Line& shared_line, const Arithmetic& shared_math) {
    const Line line = shared_line;
    const Arithmetic math = shared_math;
    const ptrdiff_t tap_step = line.x.dilation * line.input_stride;
    for (int64_t x = 0; x < line.x.output; x += kTile) {
      // Pixels beyond the last repeat it. Between these two taps, all read inside the line.
      const int64_t last = std::min<int64_t>(x + kTile, line.x.output) - 1;
      const int64_t first_whole = -FloorDiv(line.x.Source(x, 0), line.x.dilation);
      const int64_t last_whole =
          FloorDiv(line.x.input - 1 - line.x.Source(last, 0), line.x.dilation);
      const bool is_dense = line.x.stride == 1 && line.x.dilation == 1 && last == x + kTile - 1;
      ptrdiff_t offsets[kTile];
      MRT_UNROLL for (int i = 0; i < kTile; ++i) offsets[i] =
          line.x.Source(std::min(x + i, last), 0) * line.input_stride;
      ForEachVector<kWidth>(line.channels, [&](int64_t channel, auto lanes) MRT_INLINE_LAMBDA {
        Sums sums(math, channel, lanes);
        const auto* weights = line.weights + channel;
        for (int64_t row = 0; row < line.input_count; ++row) {
          const auto* input = line.inputs[row];
          if (!input) {
            weights += line.x.kernel * line.weight_stride;
            continue;
          }
          ptrdiff_t shift = channel;
          for (int64_t tap = 0; tap < line.x.kernel;
               ++tap, shift += tap_step, weights += line.weight_stride) {
            if constexpr (std::is_same_v<decltype(lanes), AllLanes> && kLanes >= 8) {
              // Wide vectors would wait for their loads, so a few taps at a time share them.
              for (; is_dense && tap >= first_whole &&
                     tap + kTapsAtOnce <= std::min(last_whole + 1, line.x.kernel - 1);
                   tap += kTapsAtOnce) {
                AddRow<kTapsAtOnce, 1, false>(line, math, math, weights, input, shift + offsets[0],
                                              0, sums);
                shift += kTapsAtOnce * tap_step, weights += kTapsAtOnce * line.weight_stride;
              }
            }
            const auto weight = math.ReadWeights(weights, lanes);
            const auto add = [&](auto is_inside) MRT_INLINE_LAMBDA {
              MRT_UNROLL for (int i = 0; i < kTile; ++i) {
                if (is_inside(i))
                  sums.Add(i, math.ReadInput(input + (shift + offsets[i]), lanes), weight);
              }
            };
            if (std::is_same_v<decltype(lanes), AllLanes> && tap >= first_whole &&
                tap <= last_whole) {
              add([](int) { return true; });
            } else {
              add([&](int i) {
                return line.x.Contains(line.x.Source(x + i, tap)) && x + i <= last;
              });
            }
          }
        }
        sums.Write(line, math, x, line.x.output - x, channel, lanes);
      });
    }
  }
};

MRT_END_TIER
