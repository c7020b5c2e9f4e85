// Rearranging: transposition, reversal, and packing the right operand of a product into panels.
//
// A panel holds kPanelWidth columns of a matrix, one step of the depth after another, so a product
// reads it as a single stream. Panels follow each other, and the last is filled up with zeros. The
// layout is the same on every CPU: a vector is a panel's width, or a half or a quarter of it.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

inline constexpr int64_t kPanelWidth = 16;

constexpr int64_t PanelCount(int64_t columns) { return (columns + kPanelWidth - 1) / kPanelWidth; }

// to[column * to_stride + row] = from[row * from_stride + column]
extern const Kernel<void(const float* from, int64_t from_stride, int64_t rows, int64_t columns,
                         float* to, int64_t to_stride)>
    Transpose;

extern const Kernel<void(const uint8_t* from, int64_t from_stride, int64_t rows, int64_t columns,
                         uint8_t* to, int64_t to_stride)>
    TransposeBytes;

// Reverses each of `rows` runs of `count` items of `size` bytes. Neither side has gaps, and the two
// do not overlap.
extern const Kernel<void(const uint8_t* from, uint8_t* to, int64_t rows, int64_t count,
                         int64_t size)>
    ReverseRuns;

// A matrix that is stored by columns, as PyTorch stores weights. Each column is a run of
// [channels][taps], which packing reorders to [taps][channels].
struct Columns {
  const float* first;
  int64_t stride;
  int64_t count;
  int64_t channels;
  int64_t taps = 1;
  const float* scales = nullptr;  // A factor for each column.
};

extern const Kernel<void(const Columns& columns, float* panels)> PackColumns;

// For a matrix that is stored by rows.
extern const Kernel<void(const float* first, int64_t stride, int64_t depth, int64_t columns,
                         float* panels)>
    PackRows;

}  // namespace mrt::kernels
