// Matrix products of unsigned by signed bytes, summed exactly in 32 bits, on one thread.
//
// The weights are in panels as floats are, but a step of the depth holds four bytes of each column:
// what one lane of a dot product instruction takes. Each piece is filled up to a whole step.
#pragma once

#include <cstdint>

#include "cc/kernels/gemm.h"
#include "cc/kernels/quantized.h"

namespace mrt::kernels {

inline constexpr int64_t kBytesPerStep = 4;

constexpr int64_t ByteSteps(int64_t depth) { return (depth + kBytesPerStep - 1) / kBytesPerStep; }

// Packs `columns` contiguous runs of [pieces][depth], and adds up each.
void PackByteColumns(const int8_t* weights, int64_t columns, int64_t pieces, int64_t depth,
                     int8_t* panels, int32_t* column_sums);

// Adds up each row, less the zero point.
void SumRows(const InputRows<uint8_t>& input, int32_t zero_point, int32_t* row_sums);

// With sum = (input - its zero point) * (weights - theirs), either
//   bytes = range.Round((sum + bias) * scales + shifts), or
//   floats = sum * scales + shifts.
// The arrays with an item for each column are filled up to whole panels.
struct ByteProduct {
  InputRows<uint8_t> input;
  int32_t input_zero_point;
  const int8_t* panels;
  int64_t columns;
  const int32_t* column_sums;
  const int32_t* weight_zero_points;  // Null if all are zero.
  const int32_t* row_sums;            // Needed only with those.
  const float* scales;
  const float* shifts;
  int64_t output_stride;

  uint8_t* bytes;
  const int32_t* bias;
  ByteRange range;

  float* floats;

  int16_t* room = nullptr;  // As large as ByteGemmRoom asks for.
};

// How many elements of working memory speed up a product of so many rows and steps. It may be none.
extern const Kernel<int64_t(int64_t rows, int64_t steps)> ByteGemmRoom;

extern const Kernel<void(const ByteProduct& product)> ByteGemm;

}  // namespace mrt::kernels
