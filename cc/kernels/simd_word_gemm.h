// A product of bytes on x86 without VNNI, which multiplies pairs of 16-bit words. Widening bytes in
// the inner loop takes a third of its time, so with enough rows both operands are widened before.
#pragma once

#include <cstring>

#include "cc/kernels/simd_byte_tiles.h"

#if defined(MRT_TIER_AVX2) || defined(MRT_TIER_AVX512)
#define MRT_MULTIPLIES_WORDS

MRT_BEGIN_TIER

class WordGemm {
 public:
  static int64_t Room(int64_t rows, int64_t steps) {
    return rows < kLeastRows ? 0
                             : (kStripColumns + std::min(rows, kMostRows)) * steps * kBytesPerStep;
  }

  explicit WordGemm(const ByteProduct& product)
      : product_(product),
        depth_(product.input.taps * ByteSteps(product.input.depth) * kBytesPerStep),
        weights_(product.room),
        rows_(weights_ + kStripColumns * depth_) {}

  void Run() {
    for (; first_row_ < product_.input.count; first_row_ += kMostRows) {
      const int64_t rows = std::min(kMostRows, product_.input.count - first_row_);
      for (int64_t row = 0; row < rows; ++row) WidenRow(row);
      for (int64_t column = 0; column < product_.columns; column += kStripColumns) {
        const int64_t end = std::min(column + kStripColumns, product_.columns);
        WidenStrip(column, end);
        CoverWithTiles<Tile, kRows, kVectors>(*this, rows, end, column);
      }
    }
  }

 private:
  static constexpr int kRows = 6, kVectors = kRegisters == 32 ? 4 : 2;
  static constexpr int64_t kStripColumns = int64_t{kVectors} * kLanes;
  static constexpr int64_t kLeastRows = 2 * int64_t{kRows}, kMostRows = 17 * int64_t{kRows};
  static constexpr hn::ScalableTag<int16_t> kPairs{};

  template <int kHeight, int kWidth>
  struct Tile {
    static void Run(const WordGemm& job, int64_t begin, int64_t end, int64_t column) {
      const ByteTileEnds<kHeight, kWidth> ends(job.product_, column, 0);
      const ptrdiff_t depth = job.depth_;
      for (int64_t row = begin; row < end; row += kHeight) {
        Ints sums[kHeight][kWidth];
        ForEachInTile<kHeight, kWidth>([&](int r, int v)
                                           MRT_INLINE_LAMBDA { sums[r][v] = ends.Start(v); });
        const int16_t *weights = job.weights_, *inputs = job.rows_ + row * depth;
#pragma clang loop unroll_count(2)
        for (ptrdiff_t k = 0; k < depth; k += 2, weights += 2 * kStripColumns) {
          ForEachInTile<kHeight, kWidth>([&](int r, int v) MRT_INLINE_LAMBDA {
            int32_t pair;
            std::memcpy(&pair, inputs + r * depth + k, sizeof pair);
            sums[r][v] += hn::WidenMulPairwiseAdd(kInts, hn::BitCast(kPairs, SplatInt(pair)),
                                                  hn::LoadU(kPairs, weights + 2 * v * kLanes));
            asm("" : "+v"(sums[r][v].raw));  // There is no register for a product to wait in.
          });
        }
        ends.Finish(sums, job.first_row_ + row);
      }
    }
  };

  template <int kCount>
  static HWY_INLINE void Widen(const uint8_t* from, int64_t count, int16_t* to) {
    const hn::FixedTag<uint8_t, kCount> bytes;
    const hn::FixedTag<int16_t, kCount> words;
    ForEachWholeVector<kCount>(count, [&](ptrdiff_t i) MRT_INLINE_LAMBDA {
      hn::StoreU(hn::PromoteTo(words, hn::LoadU(bytes, from + i)), words, to + i);
    });
  }

  // What fills up a piece's last step meets weights of zero.
  void WidenRow(int64_t row) const {
    const InputRows<uint8_t>& input = product_.input;
    int16_t* to = rows_ + row * depth_;
    for (int64_t tap = 0; tap < input.taps; ++tap, to += ByteSteps(input.depth) * kBytesPerStep) {
      const uint8_t* piece = input.Piece(first_row_ + row, tap);
      input.depth >= 16  ? Widen<16>(piece, input.depth, to)
      : input.depth >= 8 ? Widen<8>(piece, input.depth, to)
                         : Widen<1>(piece, input.depth, to);
    }
  }

  // Each step becomes two, of a pair for each column.
  void WidenStrip(int64_t begin, int64_t end) const {
    for (int64_t column = begin; column < end; column += kLanes) {
      const int8_t* from = product_.panels + column / kPanelWidth * kPanelWidth * depth_ +
                           column % kPanelWidth * kBytesPerStep;
      int16_t* to = weights_ + 2 * (column - begin);
      for (int64_t k = 0; k < depth_; k += kBytesPerStep) {
        StreamFrom(from + k * kPanelWidth);
        const auto four =
            hn::BitCast(kPairs, hn::LoadU(hn::ScalableTag<int8_t>(), from + k * kPanelWidth));
        const auto even = hn::ShiftRight<8>(hn::ShiftLeft<8>(four)), odd = hn::ShiftRight<8>(four);
        hn::StoreU(hn::InterleaveEven(kPairs, even, odd), kPairs, to + k * kStripColumns);
        hn::StoreU(hn::InterleaveOdd(kPairs, even, odd), kPairs, to + (k + 2) * kStripColumns);
      }
    }
  }

  const ByteProduct& product_;
  const int64_t depth_;
  int16_t* const weights_;
  int16_t* const rows_;
  int64_t first_row_ = 0;
};

MRT_END_TIER

#endif
