#include "cc/kernels/byte_gemm.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace mrt::kernels {

void PackByteColumns(const int8_t* weights, int64_t columns, int64_t pieces, int64_t depth,
                     int8_t* panels, int32_t* column_sums) {
  constexpr int64_t kStepSize = kPanelWidth * kBytesPerStep;
  const int64_t panel_size = pieces * ByteSteps(depth) * kStepSize;
  std::fill_n(panels, PanelCount(columns) * panel_size, 0);
  for (int64_t column = 0; column < columns; ++column) {
    column_sums[column] = std::accumulate(weights, weights + pieces * depth, 0U);
    int8_t* to = panels + column / kPanelWidth * panel_size + column % kPanelWidth * kBytesPerStep;
    for (int64_t piece = 0; piece < pieces; ++piece, weights += depth) {
      int64_t k = 0;
      for (; k + kBytesPerStep <= depth; k += kBytesPerStep, to += kStepSize)
        std::memcpy(to, weights + k, kBytesPerStep);
      if (k == depth) continue;
      std::memcpy(to, weights + k, depth - k);
      to += kStepSize;
    }
  }
}

void SumRows(const InputRows<uint8_t>& input, int32_t zero_point, int32_t* row_sums) {
  for (int64_t row = 0; row < input.count; ++row) {
    auto sum = static_cast<uint32_t>(-zero_point * input.taps * input.depth);
    for (int64_t tap = 0; tap < input.taps; ++tap) {
      const uint8_t* piece = input.Piece(row, tap);
      sum = std::accumulate(piece, piece + input.depth, sum);
    }
    row_sums[row] = sum;
  }
}

}  // namespace mrt::kernels
