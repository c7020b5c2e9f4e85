#include "cc/kernels/quantized.h"

#include "cc/kernels/simd_bytes.h"

MRT_BEGIN_TIER
namespace {

template <typename Function>
HWY_INLINE void ZipBytes(const uint8_t* a, const uint8_t* b, uint8_t* y, int64_t count,
                         BytePair pair, Function function) {
  const ByteRounder rounder(pair.range);
  ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    const Ints sum = function(LoadBytes(a + i, lanes) - SplatInt(pair.a_zero_point),
                              LoadBytes(b + i, lanes) - SplatInt(pair.b_zero_point));
    rounder.Store(hn::ConvertTo(kFloats, sum) * Splat(pair.scale), y + i, lanes);
  });
}

// Returns how many were done. Only these tiers can index a table that is held in registers.
int64_t LookUpVectors([[maybe_unused]] const uint8_t* x, [[maybe_unused]] uint8_t* y,
                      [[maybe_unused]] int64_t count, [[maybe_unused]] const uint8_t* table) {
  int64_t i = 0;
#if defined(MRT_TIER_AVX512)
  const __m512i parts[] = {_mm512_loadu_si512(table), _mm512_loadu_si512(table + 64),
                           _mm512_loadu_si512(table + 128), _mm512_loadu_si512(table + 192)};
  // Only words can be permuted: find the pair that holds each byte, and shift the byte down.
  for (; i + 32 <= count; i += 32) {
    const __m256i bytes = _mm256_loadu_epi8(x + i);
    const __m512i index = _mm512_cvtepu8_epi16(bytes), pair = _mm512_srli_epi16(index, 1);
    const __m512i pairs = _mm512_mask_blend_epi16(
        _mm256_movepi8_mask(bytes), _mm512_permutex2var_epi16(parts[0], pair, parts[1]),
        _mm512_permutex2var_epi16(parts[2], pair, parts[3]));
    const __mmask32 odd = _mm512_test_epi16_mask(index, _mm512_set1_epi16(1));
    _mm256_storeu_epi8(y + i, _mm512_cvtepi16_epi8(_mm512_mask_srli_epi16(pairs, odd, pairs, 8)));
  }
#elif defined(MRT_TIER_AVX2)
  // A shuffle takes 16 entries, and gives zero for a negative index. So in each half of the table,
  // every row is held as its difference from the one before, and those up to the wanted one add up.
  constexpr hn::ScalableTag<uint8_t> kBytes;
  const auto row_at = [&](ptrdiff_t row) { return hn::LoadDup128(kBytes, table + 16 * row); };
  hn::Vec<decltype(kBytes)> rows[16];
  for (int row = 0; row < 16; ++row)
    rows[row] = row % 8 == 0 ? row_at(row) : row_at(row) ^ row_at(row - 1);
  for (; i + 32 <= count; i += 32) {
    const auto bytes = hn::LoadU(kBytes, x + i);
    auto index = bytes & hn::Set(kBytes, 127), low = hn::Zero(kBytes), high = low;
    MRT_UNROLL for (int row = 0; row < 8; ++row, index -= hn::Set(kBytes, 16)) {
      low ^= hn::TableLookupBytesOr0(rows[row], index);
      high ^= hn::TableLookupBytesOr0(rows[8 + row], index);
    }
    hn::StoreU(hn::IfThenElse(bytes > hn::Set(kBytes, 127), high, low), kBytes, y + i);
  }
#elif HWY_ARCH_ARM_A64
  const uint8x16x4_t parts[] = {vld1q_u8_x4(table), vld1q_u8_x4(table + 64),
                                vld1q_u8_x4(table + 128), vld1q_u8_x4(table + 192)};
  for (; i + 16 <= count; i += 16) {
    uint8x16_t index = vld1q_u8(x + i), found = vdupq_n_u8(0);
    MRT_UNROLL for (const uint8x16x4_t& part : parts) {
      found = vorrq_u8(found, vqtbl4q_u8(part, index));
      index = vsubq_u8(index, vdupq_n_u8(64));
    }
    vst1q_u8(y + i, found);
  }
#endif
  return i;
}

}  // namespace

void QuantizeRun(const float* x, uint8_t* y, int64_t count, float inverse_scale, ByteRange range) {
  const ByteRounder rounder(range);
  ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    const Floats steps = Load(x + i, lanes) * Splat(inverse_scale);
    rounder.Store(hn::IfThenElse(hn::IsNaN(steps), Splat(-256), steps), y + i, lanes);
  });
}

void DequantizeRun(const uint8_t* x, float* y, int64_t count, float scale, int32_t zero_point) {
  ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    Store(hn::ConvertTo(kFloats, LoadBytes(x + i, lanes) - SplatInt(zero_point)) * Splat(scale),
          y + i, lanes);
  });
}

void LookUp(const uint8_t* x, uint8_t* y, int64_t count, const uint8_t* table) {
  for (int64_t i = LookUpVectors(x, y, count, table); i < count; ++i) y[i] = table[x[i]];
}

void AddBytes(const uint8_t* a, const uint8_t* b, uint8_t* y, int64_t count, const BytePair& pair) {
  const Ints a_factor = SplatInt(pair.a_factor), b_factor = SplatInt(pair.b_factor);
  ZipBytes(a, b, y, count, pair,
           [&](Ints left, Ints right) { return left * a_factor + right * b_factor; });
}

void MultiplyBytes(const uint8_t* a, const uint8_t* b, uint8_t* y, int64_t count,
                   const BytePair& pair) {
  ZipBytes(a, b, y, count, pair, [](Ints left, Ints right) { return left * right; });
}

MRT_END_TIER

MRT_EXPORT_KERNEL(QuantizeRun);
MRT_EXPORT_KERNEL(DequantizeRun);
MRT_EXPORT_KERNEL(LookUp);
MRT_EXPORT_KERNEL(AddBytes);
MRT_EXPORT_KERNEL(MultiplyBytes);
