// What the products of small weights share.
#pragma once

#include "cc/kernels/simd_bytes.h"
#include "cc/kernels/small_gemm.h"

MRT_BEGIN_TIER

inline constexpr int64_t kLineBytes = 64;
inline constexpr hn::Rebind<uint16_t, decltype(kInts)> kLaneHalves;

HWY_INLINE Floats LoadBFloat16(const uint16_t* from) {
  return hn::BitCast(kFloats,
                     hn::ShiftLeft<16>(hn::PromoteTo(kWords, hn::LoadU(kLaneHalves, from))));
}

// Stores `sums` + bias + residual, in as many of `columns` as the product has.
HWY_INLINE void FinishRow(const Product& product, int64_t row, int64_t column, int64_t columns,
                          const Floats* sums) {
  const float* bias = product.bias + column;
  const float* residual =
      product.residual ? product.residual + row * product.residual_stride + column : nullptr;
  float* output = product.output + row * product.output_stride + column;
  ForEachVector(HWY_MIN(columns, product.columns - column),
                [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
                  const Floats sum = sums[i / kLanes] + Load(bias + i, lanes);
                  Store(residual ? sum + Load(residual + i, lanes) : sum, output + i, lanes);
                });
}

MRT_END_TIER
