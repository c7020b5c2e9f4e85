#include "cc/kernels/layout.h"

#include <algorithm>

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER
namespace {

constexpr hn::Full128<float> kQuad;
constexpr hn::CappedTag<float, 8> kWide;  // Wider loads would take more shuffles than they save.
using Quad = hn::Vec<hn::Full128<float>>;

// Four floats from each of as many rows as the vector has room for.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> LoadQuads(Tag tag, const float* from, int64_t stride) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::LoadU(tag, from);
  } else {
    constexpr hn::Half<Tag> kHalf;
    return hn::Combine(tag, LoadQuads(kHalf, from + hn::MaxLanes(kHalf) / 4 * stride, stride),
                       LoadQuads(kHalf, from, stride));
  }
}

// Calls store(i, column i) for the block at `from`, which has 4 columns and a row for each lane.
template <typename Tag, typename Sink>
HWY_INLINE void TransposeBlock(Tag tag, const float* from, int64_t stride, const Sink& store) {
  const auto rows = [&](int first) MRT_INLINE_LAMBDA {
    return LoadQuads(tag, from + first * stride, 4 * stride);
  };
  const auto a = rows(0), b = rows(1), c = rows(2), d = rows(3);
  const auto ac_low = hn::InterleaveLower(tag, a, c), ac_high = hn::InterleaveUpper(tag, a, c);
  const auto bd_low = hn::InterleaveLower(tag, b, d), bd_high = hn::InterleaveUpper(tag, b, d);
  store(0, hn::InterleaveLower(tag, ac_low, bd_low));
  store(1, hn::InterleaveUpper(tag, ac_low, bd_low));
  store(2, hn::InterleaveLower(tag, ac_high, bd_high));
  store(3, hn::InterleaveUpper(tag, ac_high, bd_high));
}

// Between two or three planes and their pixels, in either direction. Says whether it was that.
bool TransposeFewChannels(const float* from, int64_t from_stride, int64_t rows, int64_t columns,
                          float* to, int64_t to_stride) {
  const bool joins = rows == to_stride && columns >= kLanes;
  const bool parts = columns == from_stride && rows >= kLanes;
  const int64_t channels = joins && rows < 4 ? rows : parts ? columns : 0;
  if (channels != 2 && channels != 3) return false;
  ForEachWholeVector(channels == rows ? columns : rows, [&](int64_t i) MRT_INLINE_LAMBDA {
    Floats a, b, c;
    if (channels == rows) {
      a = Load(from + i), b = Load(from + from_stride + i);
      if (channels == 2) return hn::StoreInterleaved2(a, b, kFloats, to + 2 * i);
      return hn::StoreInterleaved3(a, b, Load(from + 2 * from_stride + i), kFloats, to + 3 * i);
    }
    if (channels == 2) {
      hn::LoadInterleaved2(kFloats, from + 2 * i, a, b);
    } else {
      hn::LoadInterleaved3(kFloats, from + 3 * i, a, b, c);
      Store(c, to + 2 * to_stride + i);
    }
    Store(a, to + i);
    Store(b, to + to_stride + i);
  });
  return true;
}

// There must be a row for each lane, and 4 columns. The last blocks overlap their neighbours.
template <typename Tag>
void TransposeBlocks(Tag tag, const float* from, int64_t from_stride, int64_t rows, int64_t columns,
                     float* to, int64_t to_stride) {
  // A strip of 64 rows fills four cache lines in each row of the result, which hides their misses.
  constexpr int64_t kStrip = 64, kHeight = hn::MaxLanes(Tag());
  for (int64_t top = 0; top < rows; top += kStrip) {
    const int64_t bottom = std::min(top + kStrip, rows);
    ForEachWholeVector<4>(columns, [&](int64_t column) MRT_INLINE_LAMBDA {
      MRT_NO_UNROLL for (int64_t next = top; next < bottom; next += kHeight) {
        const int64_t row = std::min(next, rows - kHeight);
        TransposeBlock(tag, from + row * from_stride + column, from_stride,
                       [&](int i, auto line) MRT_INLINE_LAMBDA {
                         hn::StoreU(line, tag, to + (column + i) * to_stride + row);
                       });
      }
    });
  }
}

// Rows that are a multiple of 1 KB apart compete for a few places in the first cache, and would
// evict each other between the visits to a line. So whole lines are set aside first.
void TransposeThroughBuffer(const float* from, int64_t from_stride, int64_t rows, int64_t columns,
                            float* to, int64_t to_stride) {
  constexpr int64_t kHeight = 32, kWidth = 32;
  alignas(64) float lines[kHeight][kWidth];
  ForEachWholeVector<kWidth>(columns, [&](int64_t column) MRT_INLINE_LAMBDA {
    for (int64_t next = 0; next < rows; next += kHeight) {
      const int64_t top = std::min(next, rows - 8), height = std::min(kHeight, rows - top);
      for (int64_t row = 0; row < height; ++row) {
        MRT_UNROLL for (int i = 0; i < kWidth; i += kLanes)
            Store(Load(from + (top + row) * from_stride + column + i), lines[row] + i);
      }
      TransposeBlocks(kWide, lines[0], kWidth, height, kWidth, to + column * to_stride + top,
                      to_stride);
    }
  });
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
      TransposeBlock(kQuad, source + i * stride + k, stride,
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
  if (TransposeFewChannels(from, from_stride, rows, columns, to, to_stride)) return;
  if (from_stride % 256 == 0 && columns >= 32 && rows > 8)
    return TransposeThroughBuffer(from, from_stride, rows, columns, to, to_stride);
  if (columns >= 4 && rows >= 4) {
    return rows >= 8 ? TransposeBlocks(kWide, from, from_stride, rows, columns, to, to_stride)
                     : TransposeBlocks(kQuad, from, from_stride, rows, columns, to, to_stride);
  }
  // The long side goes innermost.
  int64_t from_step = 1, to_step = 1;
  if (rows > columns) {
    std::swap(rows, columns);
    std::swap(from_stride, from_step);
    std::swap(to_stride, to_step);
  }
  for (; rows > 0; --rows, from += from_stride, to += to_step) {
#pragma clang loop unroll(disable) vectorize(disable)
    for (int64_t i = 0; i < columns; ++i) to[i * to_stride] = from[i * from_step];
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
MRT_EXPORT_KERNEL(PackColumns);
MRT_EXPORT_KERNEL(PackRows);
