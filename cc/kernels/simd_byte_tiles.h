// How a tile of a product of bytes starts, and how its sums become results.
#pragma once

#include "cc/kernels/byte_gemm.h"
#include "cc/kernels/simd_bytes.h"
#include "cc/kernels/simd_tiles.h"

MRT_BEGIN_TIER

// The last step in full, for a tile's sums in memory. One copy of it serves every shape of tile.
inline HWY_NOINLINE void FinishAny(const ByteProduct& arguments, const Ints* sums,
                                   int64_t first_row, int rows, int64_t first_column,
                                   int64_t columns) {
  const ByteProduct product = arguments;  // A copy, which no store can alias.
  const ByteRounder rounder(product.range);
  for (int64_t row = first_row; row < first_row + rows; ++row) {
    ForEachVector(columns, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      const int64_t column = first_column + i, place = row * product.output_stride + column;
      const Floats scale = Load(product.scales + column), shift = Load(product.shifts + column);
      Ints sum = *sums++;
      if (product.weight_zero_points)
        sum -= LoadInts(product.weight_zero_points + column) * SplatInt(product.row_sums[row]);
      if (product.bytes) return rounder.Store(sum, scale, shift, product.bytes + place, lanes);
      Store(hn::ConvertTo(kFloats, sum) * scale + shift, product.floats + place, lanes);
    });
  }
}

template <int kRows, int kVectors>
class ByteTileEnds {
 public:
  // The tile's sums are of the input less `input_offset`.
  HWY_INLINE ByteTileEnds(const ByteProduct& product, int64_t column, int32_t input_offset)
      : product_(product),
        column_(column),
        columns_(std::min<int64_t>(kVectors * kLanes, product.columns - column)) {
    MRT_UNROLL for (int v = 0; v < kVectors; ++v) {
      const int64_t first = column + v * kLanes;
      starts_[v] =
          LoadInts(product.column_sums + first) * SplatInt(input_offset - product.input_zero_point);
      if (product.bytes) starts_[v] += LoadInts(product.bias + first);
    }
  }

  HWY_INLINE Ints Start(int vector) const { return starts_[vector]; }

  HWY_INLINE void Finish(const Ints (*sums)[kVectors], int64_t row) const {
    if (!product_.bytes || product_.weight_zero_points || columns_ < int64_t{kVectors} * kLanes) {
      Ints spilled[kRows * kVectors];
      ForEachInTile<kRows, kVectors>(
          [&](int r, int v) MRT_INLINE_LAMBDA { spilled[r * kVectors + v] = sums[r][v]; });
      return FinishAny(product_, spilled, row, kRows, column_, columns_);
    }
    const ByteRounder rounder(product_.range);
    const float *scales = product_.scales + column_, *shifts = product_.shifts + column_;
    const int64_t stride = product_.output_stride;
    uint8_t* output = product_.bytes + row * stride + column_;
    ForEachInTile<kRows, kVectors>([&](int r, int v) MRT_INLINE_LAMBDA {
      rounder.Store(sums[r][v], Load(scales + v * kLanes), Load(shifts + v * kLanes),
                    output + r * stride + v * kLanes, AllLanes());
    });
  }

 private:
  const ByteProduct& product_;
  int64_t column_;
  int64_t columns_;
  Ints starts_[kVectors];
};

MRT_END_TIER
