#include "cc/kernels/layout.h"

#include <algorithm>

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER
namespace {

// Moving data is bound by memory, so 128 bits serve on every tier.
constexpr hn::Full128<float> kQuad;
using Quad = hn::Vec<hn::Full128<float>>;

// Calls store(i, column i) for the 4x4 block at `from`.
template <typename Sink>
HWY_INLINE void TransposeBlock(const float* from, int64_t stride, const Sink& store) {
  const Quad a = hn::LoadU(kQuad, from), b = hn::LoadU(kQuad, from + stride);
  const Quad c = hn::LoadU(kQuad, from + 2 * stride), d = hn::LoadU(kQuad, from + 3 * stride);
  const Quad ac_low = hn::InterleaveLower(kQuad, a, c), ac_high = hn::InterleaveUpper(kQuad, a, c);
  const Quad bd_low = hn::InterleaveLower(kQuad, b, d), bd_high = hn::InterleaveUpper(kQuad, b, d);
  store(0, hn::InterleaveLower(kQuad, ac_low, bd_low));
  store(1, hn::InterleaveUpper(kQuad, ac_low, bd_low));
  store(2, hn::InterleaveLower(kQuad, ac_high, bd_high));
  store(3, hn::InterleaveUpper(kQuad, ac_high, bd_high));
}

// The planes of a colour picture. Returns how many pixels were done.
template <typename T, typename Tag>
int64_t InterleaveThree(Tag tag, const T* from, int64_t stride, int64_t count, T* to) {
  constexpr int64_t kStep = hn::MaxLanes(Tag());
  int64_t i = 0;
  for (; i + kStep <= count; i += kStep) {
    hn::StoreInterleaved3(hn::LoadU(tag, from + i), hn::LoadU(tag, from + stride + i),
                          hn::LoadU(tag, from + 2 * stride + i), tag, to + 3 * i);
  }
  return i;
}

void PackPanel(const Columns& columns, int64_t first, float* panel) {
  const int64_t width = std::min(kPanelWidth, columns.count - first);
  const int64_t stride = columns.stride, taps = columns.taps, channels = columns.channels;
  const int64_t depth = channels * taps;
  const float* source = columns.first + first * stride;
  float scales[kPanelWidth];
  for (int64_t i = 0; i < kPanelWidth; ++i) {
    scales[i] = columns.scales && i < width ? columns.scales[first + i] : 1;
  }
  int64_t channel = 0, tap = 0;
  const auto next_row = [&] {
    float* row = panel + (tap * channels + channel) * kPanelWidth;
    if (++tap == taps) tap = 0, ++channel;
    return row;
  };

  int64_t k = 0;
  for (; width == kPanelWidth && k + 4 <= depth; k += 4) {
    float* const rows[] = {next_row(), next_row(), next_row(), next_row()};
    MRT_UNROLL for (int i = 0; i < kPanelWidth; i += 4) {
      const Quad scale = hn::LoadU(kQuad, scales + i);
      TransposeBlock(source + i * stride + k, stride,
                     [&](int row, Quad quad) { hn::StoreU(quad * scale, kQuad, rows[row] + i); });
    }
  }
  for (; k < depth; ++k) {
    float* row = next_row();
    std::fill_n(row, kPanelWidth, 0);
    for (int64_t i = 0; i < width; ++i) row[i] = source[i * stride + k] * scales[i];
  }
}

}  // namespace

void Transpose(const float* from, int64_t from_stride, int64_t rows, int64_t columns, float* to,
               int64_t to_stride) {
  // A strip of 16 rows fills whole cache lines of the result.
  constexpr int64_t kStrip = 16;
  for (int64_t top = 0; top < rows; top += kStrip) {
    const int64_t bottom = std::min(top + kStrip, rows);
    const auto move_singly = [&](int64_t row, int64_t column) {
      for (; row < bottom; ++row) to[column * to_stride + row] = from[row * from_stride + column];
    };
    int64_t column =
        rows == 3 && to_stride == 3 ? InterleaveThree(kFloats, from, from_stride, columns, to) : 0;
    for (; column + 4 <= columns; column += 4) {
      int64_t row = top;
      for (; row + 4 <= bottom; row += 4) {
        TransposeBlock(from + row * from_stride + column, from_stride, [&](int i, Quad quad) {
          hn::StoreU(quad, kQuad, to + (column + i) * to_stride + row);
        });
      }
      for (int i = 0; row < bottom && i < 4; ++i) move_singly(row, column + i);
    }
    for (; column < columns; ++column) move_singly(top, column);
  }
}

void InterleaveBytes(const uint8_t* from, int64_t from_stride, int64_t rows, int64_t columns,
                     uint8_t* to) {
  const int64_t done =
      rows == 3 ? InterleaveThree(hn::Full128<uint8_t>(), from, from_stride, columns, to) : 0;
  for (int64_t column = done; column < columns; ++column) {
    for (int64_t row = 0; row < rows; ++row)
      to[column * rows + row] = from[row * from_stride + column];
  }
}

void PackColumns(const Columns& columns, float* panels) {
  for (int64_t first = 0; first < columns.count; first += kPanelWidth) {
    PackPanel(columns, first, panels + first * columns.channels * columns.taps);
  }
}

void PackRows(const float* first, int64_t stride, int64_t depth, int64_t columns, float* panels) {
  const int64_t padded = PanelCount(columns) * kPanelWidth;
  for (int64_t k = 0; k < depth; ++k, first += stride, panels += kPanelWidth) {
    const auto place = [&](int64_t i) {
      return panels + (i & -kPanelWidth) * depth + (i & (kPanelWidth - 1));
    };
    ForEachVector(columns, [&](int64_t i, auto lanes) { Store(Load(first + i, lanes), place(i)); });
    for (int64_t i = padded - kLanes; i >= columns; i -= kLanes) Store(Splat(0), place(i));
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(Transpose);
MRT_EXPORT_KERNEL(InterleaveBytes);
MRT_EXPORT_KERNEL(PackColumns);
MRT_EXPORT_KERNEL(PackRows);
