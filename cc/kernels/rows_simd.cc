#include "cc/kernels/rows.h"

#include <algorithm>
#include <cmath>

#include "cc/base/arithmetic.h"
#include "cc/kernels/elementwise.h"
#include "cc/kernels/simd_math.h"

MRT_BEGIN_TIER
namespace {

HWY_INLINE Floats Padded(Floats value, AllLanes, float) { return value; }
HWY_INLINE Floats Padded(Floats value, int64_t lanes, float padding) {
  return hn::IfThenElse(hn::FirstN(kFloats, lanes), value, Splat(padding));
}

// Combines term(index, lanes) over [begin, end) lane by lane, in four chains to hide the latency.
template <typename Term, typename Combine>
HWY_INLINE Floats Fold(int64_t begin, int64_t end, float identity, const Term& term,
                       const Combine& combine) {
  Floats chains[4] = {Splat(identity), Splat(identity), Splat(identity), Splat(identity)};
  while (begin + 4 * kLanes <= end) {
    MRT_UNROLL for (Floats& chain : chains) {
      chain = combine(chain, term(begin, AllLanes()));
      begin += kLanes;
    }
  }
  ForEachVector(end - begin, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    chains[0] = combine(chains[0], Padded(term(begin + i, lanes), lanes, identity));
  });
  return combine(combine(chains[0], chains[1]), combine(chains[2], chains[3]));
}

template <typename Term>
float SumOf(int64_t begin, int64_t end, const Term& term) {
  constexpr int64_t kLeaf = 128 * kLanes;
  if (end - begin > 2 * kLeaf) {
    const int64_t middle = begin + (end - begin) / (2 * kLeaf) * kLeaf;
    return SumOf(begin, middle, term) + SumOf(middle, end, term);
  }
  const auto add = [](Floats a, Floats b) { return a + b; };
  return hn::ReduceSum(kFloats, Fold(begin, end, 0, term, add));
}

// A short row spends its time waiting for its own sums. So several take each step together, as many
// as stay in the first cache.
constexpr int64_t kMostRowsAtOnce = 16;

HWY_INLINE void ForEachFewRows(int64_t rows, int64_t count, const auto& visit) {
  const int64_t step = std::clamp<int64_t>(2048 / (count + 1), 1, kMostRowsAtOnce);
  for (int64_t first = 0; first < rows; first += step) visit(first, std::min(first + step, rows));
}

// A NaN may be lost.
HWY_NOINLINE float Peak(const float* x, int64_t count) {
  const auto larger = [](Floats a, Floats b) { return hn::Max(a, b); };
  const auto element = [x](int64_t i, auto lanes) { return Load(x + i, lanes); };
  return hn::ReduceMax(kFloats, Fold(0, count, -kInfinity, element, larger));
}

HWY_INLINE float SquaresAround(const float* x, int64_t count, float mean) {
  return SumOf(0, count, [=](int64_t i, auto lanes) {
    const Floats centred = Load(x + i, lanes) - Splat(mean);
    return centred * centred;
  });
}

auto Elements(const float* x) {
  return [x](int64_t i, auto lanes) { return Load(x + i, lanes); };
}

HWY_INLINE bool HasNaN(Floats value) { return !hn::AllFalse(kFloats, hn::IsNaN(value)); }

template <int kVectors>
HWY_INLINE void DistancesToStrip(const float* x, const float* columns, int64_t length,
                                 int64_t stride, float* y, auto lanes) {
  Floats sums[kVectors];
  MRT_UNROLL for (Floats& sum : sums) sum = Splat(0);
  MRT_NO_UNROLL for (int64_t k = 0; k < length; ++k) {
    MRT_UNROLL for (int v = 0; v < kVectors; ++v) {
      const Floats gap = Splat(x[k]) - Load(columns + k * stride + v * kLanes, lanes);
      sums[v] = hn::MulAdd(gap, gap, sums[v]);
    }
  }
  MRT_UNROLL for (int v = 0; v < kVectors; ++v) Store(SquareRoot(sums[v]), y + v * kLanes, lanes);
}

}  // namespace

float RowSum(const float* x, int64_t count) { return SumOf(0, count, Elements(x)); }

float RowMax(const float* x, int64_t count) {
  const Floats lanes = Fold(0, count, -kInfinity, Elements(x), Larger);
  return HasNaN(lanes) ? NAN : hn::ReduceMax(kFloats, lanes);
}

float RowMin(const float* x, int64_t count) {
  const Floats lanes = Fold(0, count, kInfinity, Elements(x), Smaller);
  return HasNaN(lanes) ? NAN : hn::ReduceMin(kFloats, lanes);
}

float RowDot(const float* a, const float* b, int64_t count) {
  return SumOf(0, count,
               [=](int64_t i, auto lanes) { return Load(a + i, lanes) * Load(b + i, lanes); });
}

void RowEnergies(const float* x, int64_t stride, int64_t rows, int64_t count, float* y) {
  for (int64_t row = 0; row < rows; ++row, x += stride) {
    Floats sum = Splat(0);
    ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      const Floats value = Padded(Load(x + i, lanes), lanes, 0);
      sum = hn::MulAdd(value, value, sum);
    });
    y[row] = hn::ReduceSum(kFloats, sum);
  }
}

void DistancesToColumns(const float* x, const float* columns, int64_t length, int64_t stride,
                        int64_t count, float* y) {
  constexpr int kVectors = 4;
  if (count >= kVectors * kLanes) {
    return ForEachWholeVector<kVectors * kLanes>(count, [&](int64_t i) MRT_INLINE_LAMBDA {
      DistancesToStrip<kVectors>(x, columns + i, length, stride, y + i, AllLanes());
    });
  }
  ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    DistancesToStrip<1>(x, columns + i, length, stride, y + i, lanes);
  });
}

void Softmax(const float* x, float* y, int64_t rows, int64_t count) {
  ForEachFewRows(rows, count, [=](int64_t begin, int64_t end) MRT_INLINE_LAMBDA {
    float peaks[kMostRowsAtOnce], scales[kMostRowsAtOnce];
    for (int64_t row = begin; row < end; ++row) peaks[row - begin] = Peak(x + row * count, count);
    for (int64_t row = begin; row < end; ++row) {
      scales[row - begin] =
          1 / SumOf(row * count, (row + 1) * count,
                    [x, y, peak = peaks[row - begin]](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
                      const Floats weight = ExpOfNegative(Load(x + i, lanes) - Splat(peak));
                      Store(weight, y + i, lanes);
                      return weight;
                    });
    }
    for (int64_t row = begin; row < end; ++row)
      kernels::Multiply(y + row * count, 1, &scales[row - begin], 0, y + row * count, count);
  });
}

void LogSoftmax(const float* x, float* y, int64_t rows, int64_t count) {
  for (; rows > 0; --rows, x += count, y += count) {
    const float peak = Peak(x, count);
    const float sum = SumOf(0, count, [=](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      return ExpOfNegative(Load(x + i, lanes) - Splat(peak));
    });
    const Floats log_sum = Splat(std::log(sum));
    ForEachVector(count, [&](int64_t i, auto lanes) {
      Store(Load(x + i, lanes) - Splat(peak) - log_sum, y + i, lanes);
    });
  }
}

void WeighScores(const Scores& arguments, float* factors) {
  const Scores scores = arguments;  // A copy, which no store can alias.
  const auto visible = [&](int64_t row) { return std::min(scores.visible + row, scores.count); };
  for (int64_t row = 0; row < scores.rows; ++row) {
    const float peak = Peak(scores.first + row * scores.stride, visible(row));
    factors[row] = scores.is_safe && peak == -kInfinity ? 0 : peak;
  }
  for (int64_t row = 0; row < scores.rows; ++row) {
    float* const x = scores.first + row * scores.stride;
    const Floats peak = Splat(factors[row]);
    Floats sums = Splat(0);
    ForEachVector(visible(row), [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      const Floats weight = ExpOfNegative(Padded(Load(x + i) - peak, lanes, -kInfinity));
      Store(weight, x + i);
      sums += weight;
    });
    for (int64_t i = RoundUp(visible(row), kLanes); i < scores.count; i += kLanes)
      Store(Splat(0), x + i);
    const float sum = hn::ReduceSum(kFloats, sums);
    factors[row] = sum == 0 ? 0 : 1 / sum;
  }
}

void SoftmaxOfColumns(const float* x, float* y, int64_t length, int64_t stride, int64_t count,
                      bool logarithm) {
  // A strip is long enough to be prefetched, and stays in the second cache between the passes.
  constexpr int64_t kStrip = 256;
  float peaks[kStrip], sums[kStrip];
  for (; count > 0; count -= kStrip, x += kStrip, y += kStrip) {
    const int64_t width = HWY_MIN(count, kStrip);
    const auto for_each_vector = [&](const auto& visit) MRT_INLINE_LAMBDA {
      for (int64_t row = 0; row < length; ++row) {
        ForEachVector(width, [&](int64_t i, auto lanes)
                                 MRT_INLINE_LAMBDA { visit(row * stride + i, i, lanes); });
      }
    };
    for (int64_t i = 0; i < width; i += kLanes) {
      Store(Splat(-kInfinity), peaks + i);
      Store(Splat(0), sums + i);
    }
    // A NaN may be lost here, but it reaches the sum.
    for_each_vector([&](int64_t at, int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      Store(hn::Max(Load(peaks + i), Load(x + at, lanes)), peaks + i);
    });
    for_each_vector([&](int64_t at, int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      const Floats shifted = Load(x + at, lanes) - Load(peaks + i), weight = ExpOfNegative(shifted);
      Store(Load(sums + i) + weight, sums + i);
      Store(logarithm ? shifted : weight, y + at, lanes);
    });
    for (int64_t i = 0; i < width; i += kLanes)
      Store(logarithm ? LogOf(Load(sums + i)) : Quotient(Splat(1), Load(sums + i)), sums + i);
    for_each_vector([&](int64_t at, int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      const Floats value = Load(y + at, lanes);
      Store(logarithm ? value - Load(sums + i) : value * Load(sums + i), y + at, lanes);
    });
  }
}

void ScaleRows(const float* x, int64_t stride, int64_t rows, const float* factors, int64_t count,
               float* y) {
  for (; rows > 0; --rows, x += stride, y += count) {
    ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      Store(Load(x + i, lanes) * Load(factors + i, lanes), y + i, lanes);
    });
  }
}

Moments RowMoments(const float* x, int64_t count, float epsilon) {
  const float mean = RowSum(x, count) / count;
  return {mean, 1 / std::sqrt(SquaresAround(x, count, mean) / count + epsilon)};
}

void LayerNorm(const NormalizedRows& job) {
  const float *const weight = job.weight, *const bias = job.bias;
  const int64_t count = job.count;
  ForEachFewRows(job.rows, count, [&](int64_t begin, int64_t end) MRT_INLINE_LAMBDA {
    for (int64_t row = begin; row < end; ++row)
      job.means[row] = RowSum(job.x + row * count, count) / count;
    for (int64_t row = begin; row < end; ++row) {
      const float squares = SquaresAround(job.x + row * count, count, job.means[row]);
      job.inverse_deviations[row] = 1 / std::sqrt(squares / count + job.epsilon);
    }
    for (int64_t row = begin; row < end; ++row) {
      const Floats mean = Splat(job.means[row]), scale = Splat(job.inverse_deviations[row]);
      const float* const x = job.x + row * count;
      float* const y = job.y + row * count;
      ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
        Floats value = (Load(x + i, lanes) - mean) * scale;
        if (weight) value *= Load(weight + i, lanes);
        if (bias) value += Load(bias + i, lanes);
        Store(value, y + i, lanes);
      });
    }
  });
}

void ChannelMoments(const float* x, int64_t stride, int64_t pixels, int64_t channels, float* means,
                    float* squares) {
  ForEachVector(channels, [&](int64_t channel, auto lanes) MRT_INLINE_LAMBDA {
    const auto sum_of = [&](const auto& term) MRT_INLINE_LAMBDA {
      Floats even = Splat(0), odd = Splat(0);
      const float* pixel = x + channel;
      MRT_NO_UNROLL for (int64_t pair = 0; pair < pixels / 2; ++pair, pixel += 2 * stride) {
        even += term(Load(pixel, lanes));
        odd += term(Load(pixel + stride, lanes));
      }
      return pixels % 2 == 0 ? even + odd : even + odd + term(Load(pixel, lanes));
    };
    const Floats mean = Quotient(sum_of([](Floats value) { return value; }), Splat(pixels));
    Store(mean, means + channel, lanes);
    Store(sum_of([&](Floats value) { return (value - mean) * (value - mean); }), squares + channel,
          lanes);
  });
}

void RescaleChannels(const float* x, int64_t stride, int64_t pixels, int64_t channels,
                     const float* factors, float* y) {
  const float *const gains = factors + channels, *const shifts = gains + channels;
  for (; pixels > 0; --pixels, x += stride, y += channels) {
    ForEachVector(channels, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      const Floats centred = Load(x + i, lanes) - Load(factors + i, lanes);
      Store(hn::MulAdd(centred, Load(gains + i, lanes), Load(shifts + i, lanes)), y + i, lanes);
    });
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(RowSum);
MRT_EXPORT_KERNEL(RowMax);
MRT_EXPORT_KERNEL(RowMin);
MRT_EXPORT_KERNEL(RowDot);
MRT_EXPORT_KERNEL(RowEnergies);
MRT_EXPORT_KERNEL(DistancesToColumns);
MRT_EXPORT_KERNEL(Softmax);
MRT_EXPORT_KERNEL(LogSoftmax);
MRT_EXPORT_KERNEL(SoftmaxOfColumns);
MRT_EXPORT_KERNEL(ScaleRows);
MRT_EXPORT_KERNEL(RowMoments);
MRT_EXPORT_KERNEL(LayerNorm);
MRT_EXPORT_KERNEL(WeighScores);
MRT_EXPORT_KERNEL(ChannelMoments);
MRT_EXPORT_KERNEL(RescaleChannels);
