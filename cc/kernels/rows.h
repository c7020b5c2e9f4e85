// Reductions and normalisations of one run of floats. The output may be the input.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

// Summed pairwise, so the error grows with the logarithm of the count.
extern const Kernel<float(const float* x, int64_t count)> RowSum;

// NaN if any element is, and an infinity for an empty run.
extern const Kernel<float(const float* x, int64_t count)> RowMax, RowMin;

extern const Kernel<float(const float* a, const float* b, int64_t count)> RowDot;

// The sum of the squares of each of `rows` runs, which lie `stride` apart.
extern const Kernel<void(const float* x, int64_t stride, int64_t rows, int64_t count, float* y)>
    RowEnergies;

// The Euclidean distance of a run from each of `count` neighbouring columns, whose `length`
// elements lie `stride` apart.
extern const Kernel<void(const float* x, const float* columns, int64_t length, int64_t stride,
                         int64_t count, float* y)>
    DistancesToColumns;

// Of each of `rows` runs that follow each other.
extern const Kernel<void(const float* x, float* y, int64_t rows, int64_t count)> Softmax,
    LogSoftmax;

// Attention's scores. Each row has room for whole panels.
struct Scores {
  float* first;
  int64_t stride;
  int64_t rows;
  int64_t count;
  int64_t visible;  // Row r sees no more than its first visible + r scores.
  bool is_safe;     // A row of minus infinity gives zeros, and not NaN.
};

// Turns them into weights, but leaves each row's factor for the caller to apply.
extern const Kernel<void(const Scores& scores, float* factors)> WeighScores;

// The same down each of `count` neighbouring columns, whose `length` elements lie `stride` apart.
extern const Kernel<void(const float* x, float* y, int64_t length, int64_t stride, int64_t count,
                         bool logarithm)>
    SoftmaxOfColumns;

// Multiplies each of `rows` runs, which lie `stride` apart, by `factors`. The output has no gaps.
extern const Kernel<void(const float* x, int64_t stride, int64_t rows, const float* factors,
                         int64_t count, float* y)>
    ScaleRows;

struct Moments {
  float mean;
  float inverse_deviation;  // 1 / sqrt(variance + epsilon)
};

extern const Kernel<Moments(const float* x, int64_t count, float epsilon)> RowMoments;

// y = (x - mean) * inverse_deviation * weight + bias, for each of `rows` runs that follow each
// other. `weight` and `bias` may each be null.
struct NormalizedRows {
  const float* x;
  const float* weight;
  const float* bias;
  float* y;
  int64_t rows;
  int64_t count;
  float epsilon;
  float* means;
  float* inverse_deviations;
};

extern const Kernel<void(const NormalizedRows& job)> LayerNorm;

// Of each channel of a few pixels: its mean, and the sum of the squares of its distances from that.
extern const Kernel<void(const float* x, int64_t stride, int64_t pixels, int64_t channels,
                         float* means, float* squares)>
    ChannelMoments;

// y = (x - centre) * gain + shift, where `factors` is [centres, gains, shifts][channels]. The
// output has no gaps.
extern const Kernel<void(const float* x, int64_t stride, int64_t pixels, int64_t channels,
                         const float* factors, float* y)>
    RescaleChannels;

}  // namespace mrt::kernels
