// How the float and the integer product cover their result with register tiles.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "cc/kernels/layout.h"
#include "cc/kernels/simd.h"

MRT_BEGIN_TIER

inline constexpr int kPanelVectors = kPanelWidth / kLanes;

// A tile function computes rows [begin, end), a whole number of its height, at one column.
template <typename Job>
using TileFunction = void (*)(const Job& job, int64_t begin, int64_t end, int64_t column);

template <typename Job, template <int, int> typename Tile, int kVectors, int... kIndex>
constexpr auto TileTable(std::integer_sequence<int, kIndex...>) {
  return std::array<TileFunction<Job>, sizeof...(kIndex)>{
      Tile<kIndex / kVectors + 1, kIndex % kVectors + 1>::Run...};
}

// Every shape up to kRows by kVectors has its own code, so no edge computes more than it keeps.
// The tiles of one strip of columns run together, while its weights are in the nearest cache.
template <template <int, int> typename Tile, int kRows, int kVectors, typename Job>
HWY_INLINE void CoverWithTiles(const Job& job, int64_t rows, int64_t columns,
                               int64_t first_column = 0) {
  static constexpr auto kTiles =
      TileTable<Job, Tile, kVectors>(std::make_integer_sequence<int, kRows * kVectors>());
  // A short tile may have too few sums to hide their latency, so the last two share rows evenly.
  const int64_t spare_rows = rows % kRows;
  const int64_t shared_rows = spare_rows > 0 && rows > kRows ? kRows + spare_rows : 0;
  const int64_t first_shared = rows - shared_rows;
  const int64_t middle = first_shared + shared_rows / 2;
  for (int64_t column = first_column; column < columns;) {
    const int64_t left = (columns - column + kLanes - 1) / kLanes;
    int64_t vectors = left < kVectors ? left : kVectors;
    // A lone vector would do one multiplication for each load. Narrower tiers stay inside a panel.
    if (kLanes == kPanelWidth && left == kVectors + 1) --vectors;
    const auto cover = [&](int64_t begin, int64_t end) {
      const int64_t height = std::min<int64_t>(end - begin, kRows);
      if (height > 0) kTiles[(height - 1) * kVectors + vectors - 1](job, begin, end, column);
    };
    cover(0, first_shared);
    cover(first_shared, middle);
    cover(middle, rows);
    column += vectors * kLanes;
  }
}

// Calls visit(row, vector) for each register of a tile.
template <int kRows, int kVectors, typename Visitor>
HWY_INLINE void ForEachInTile(const Visitor& visit) {
  MRT_UNROLL for (int row = 0; row < kRows; ++row) {
    MRT_UNROLL for (int vector = 0; vector < kVectors; ++vector) visit(row, vector);
  }
}

// For Winograd's transforms: along the rows and then down the columns of load(row, column), into
// store(row, column, value).
template <int kFrom, int kTo>
HWY_INLINE void TransformSquare(const auto& transform, const auto& load, const auto& store) {
  using Vector = decltype(load(0, 0));
  std::array<Vector, kTo> rows[kFrom];
  std::array<Vector, kFrom> line;
  MRT_UNROLL for (int row = 0; row < kFrom; ++row) {
    MRT_UNROLL for (int i = 0; i < kFrom; ++i) line[i] = load(row, i);
    rows[row] = transform(line);
  }
  MRT_UNROLL for (int column = 0; column < kTo; ++column) {
    MRT_UNROLL for (int i = 0; i < kFrom; ++i) line[i] = rows[i][column];
    const std::array<Vector, kTo> results = transform(line);
    MRT_UNROLL for (int i = 0; i < kTo; ++i) store(i, column, results[i]);
  }
}

MRT_END_TIER
