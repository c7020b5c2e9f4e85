// Matrix products of floats, on one thread. Callers cut large ones into blocks that fit the cache.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cc/kernels/elementwise.h"
#include "cc/kernels/layout.h"

namespace mrt::kernels {

// The left operand, which is read where it lies. Its rows are either a stride apart, or each made
// of `taps` pieces that a table from PointAtTaps points to: the product is then a convolution.
template <typename T>
struct InputRows {
  const T* Piece(int64_t row, int64_t tap) const {
    return table ? static_cast<const T*>(table[tap * count + row]) : first + row * stride;
  }

  int64_t count;
  int64_t depth;  // Of one piece.
  const T* first = nullptr;
  int64_t stride = 0;
  const void* const* table = nullptr;
  int64_t taps = 1;
  const void* zeros = nullptr;  // The piece that stands for padding, which a product may skip.
};

// output = activation(input * panels + bias + residual)
template <typename T>
struct ProductOf {
  InputRows<T> input;
  const float* panels;
  int64_t columns;
  T* output;
  int64_t output_stride;
  const float* bias = nullptr;
  const T* residual = nullptr;  // May be the output, which accumulates.
  int64_t residual_stride = 0;
  Activation activation;
  // If the panels were widened: the next ones, of which up to half as many bytes are fetched.
  const std::byte* upcoming = nullptr;
  int64_t unread_depth = 0;  // Steps at the end of each panel that the input does not reach.
};

using Product = ProductOf<float>;

extern const Kernel<void(const Product& product)> Gemm;

// As Gemm, but with 16-bit arithmetic on the CPUs where that is twice as fast: ARMv8.2 and later.
// Sums of 128 terms are formed in 16 bits, and all else in 32. The depth may not be zero.
extern const Kernel<void(const Product& product)> HalfGemm;

// Blocks whose height is a multiple of this have no short tile on x86, and few on ARM.
inline constexpr int64_t kGemmRowStep = 6;

// As Gemm, for so few columns that they would leave most lanes idle. In place of panels it takes
// each column as one run, and lays its vectors along the depth.
extern const Kernel<void(const Product& product)> ThinGemm;
inline constexpr int64_t kLeastThinDepth = 12;  // Of a piece.
#if defined(__x86_64__)
inline constexpr int64_t kMostThinColumns = 4;
#else
inline constexpr int64_t kMostThinColumns = 2;  // Three nearly fill NEON's vectors.
#endif

// The dot product of `row` with each column: for so few rows that packing would not pay.
extern const Kernel<void(const float* row, const Columns& columns, float* output)> DotColumns;

// The sum of the columns, each times its factor.
extern const Kernel<void(const float* factors, const Columns& columns, float* output)> MixColumns;

// For measuring the CPU's peak: does nothing but multiply-adds, and returns how many.
extern const Kernel<int64_t(int64_t rounds)> SpinMultiplyAdds;

}  // namespace mrt::kernels
