#include "cc/kernels/double_gemm.h"

#include <algorithm>

#include "cc/kernels/simd_tiles.h"

MRT_BEGIN_TIER
namespace {

// The compiler's own vectors, since 32-bit ARM has none of doubles.
constexpr int kLanesOfDoubles = kLanes / 2;
using DoubleLanes __attribute__((vector_size(sizeof(Floats)), aligned(sizeof(double)))) = double;

constexpr int kDoubleRows = 6, kDoubleVectors = 2, kStripWidth = kDoubleVectors * kLanesOfDoubles;
constexpr int64_t kStripDepth = 128;
using DoubleStep = DoubleLanes[kDoubleVectors];

// Rows beyond the last repeat it.
HWY_INLINE void AddTile(const DoubleProduct& part, const DoubleStep* strip, int64_t first,
                        bool is_first) {
#pragma clang fp contract(fast)
  const double* rows[kDoubleRows];
  MRT_UNROLL for (int r = 0; r < kDoubleRows; ++r) rows[r] =
      part.left + std::min(first + r, part.rows - 1) * part.left_stride;
  DoubleStep sums[kDoubleRows] = {};
  MRT_NO_UNROLL for (int64_t k = 0; k < part.depth; ++k) {
    ForEachInTile<kDoubleRows, kDoubleVectors>(
        [&](int r, int v) MRT_INLINE_LAMBDA { sums[r][v] += rows[r][k] * strip[k][v]; });
  }
  double results[kDoubleRows][kStripWidth];
  ForEachInTile<kDoubleRows, kDoubleVectors>([&](int r, int v) MRT_INLINE_LAMBDA {
    reinterpret_cast<DoubleLanes*>(results[r])[v] = sums[r][v];
  });
  MRT_NO_UNROLL for (int64_t r = 0; r < std::min<int64_t>(kDoubleRows, part.rows - first); ++r) {
    double* const to = part.output + (first + r) * part.stride;
    if (part.columns < kStripWidth) {
      MRT_NO_UNROLL for (int64_t i = 0; i < part.columns; ++i) to[i] =
          results[r][i] + (is_first ? 0 : to[i]);
      continue;
    }
    MRT_UNROLL for (int v = 0; v < kDoubleVectors; ++v) {
      DoubleLanes& sum = reinterpret_cast<DoubleLanes*>(to)[v];
      sum = reinterpret_cast<const DoubleLanes*>(results[r])[v] + (is_first ? DoubleLanes() : sum);
    }
  }
}

}  // namespace

void DoubleGemm(const DoubleProduct& product) {
  DoubleProduct part = product;
  alignas(64) DoubleStep strip[kStripDepth] = {};
  for (int64_t start = 0; start < product.depth; start += kStripDepth) {
    part.depth = std::min(kStripDepth, product.depth - start);
    part.left = product.left + start;
    for (int64_t column = 0; column < product.columns; column += kStripWidth) {
      part.columns = std::min<int64_t>(kStripWidth, product.columns - column);
      part.output = product.output + column;
      for (int64_t k = 0; k < part.depth; ++k) {
        const double* from = product.right + (start + k) * product.stride + column;
        auto* const to = reinterpret_cast<double*>(strip[k]);
        part.columns == kStripWidth ? std::copy_n(from, kStripWidth, to)
                                    : std::copy_n(from, part.columns, to);
      }
      for (int64_t row = 0; row < product.rows; row += kDoubleRows)
        AddTile(part, strip, row, start == 0);
    }
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(DoubleGemm);
