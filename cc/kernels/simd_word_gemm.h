// A product of bytes on x86 without VNNI, which multiplies pairs of 16-bit words. Widening bytes in
// the inner loop takes a third of its time, so with enough rows both operands are widened before.
#pragma once

#include <cstring>

#include "cc/kernels/simd_byte_tiles.h"

#if defined(MRT_TIER_AVX2) || defined(MRT_TIER_AVX512)
#define MRT_MULTIPLIES_WORDS

MRT_BEGIN_TIER

inline constexpr int kWordRows = 6, kWordVectors = kRegisters == 32 ? 4 : 2;
inline constexpr int64_t kWordColumns = int64_t{kWordVectors} * kLanes;  // Of a strip.
inline constexpr hn::ScalableTag<int16_t> kPairs;
using Pairs = hn::Vec<hn::ScalableTag<int16_t>>;

// A step of the weights of one vector of columns, as two of a pair for each column.
HWY_INLINE std::array<Pairs, 2> WidenStep(const int8_t* step) {
  const Pairs four = hn::BitCast(kPairs, hn::LoadU(hn::ScalableTag<int8_t>(), step));
  const Pairs even = hn::ShiftRight<8>(hn::ShiftLeft<8>(four)), odd = hn::ShiftRight<8>(four);
  return {hn::InterleaveEven(kPairs, even, odd), hn::InterleaveOdd(kPairs, even, odd)};
}

// Where that vector's weights start, if a column has `depth` of them.
HWY_INLINE const int8_t* FirstStep(const int8_t* panels, int64_t column, int64_t depth) {
  return panels + column / kPanelWidth * kPanelWidth * depth + column % kPanelWidth * kBytesPerStep;
}

// `rows` are runs of `depth`, and `strip` is [depth / 2][kWordColumns][2].
template <int kHeight, int kWidth>
HWY_INLINE void AddWordProducts(const int16_t* rows, const int16_t* strip, ptrdiff_t depth,
                                Ints (&sums)[kHeight][kWidth]) {
#pragma clang loop unroll_count(2)
  for (ptrdiff_t k = 0; k < depth; k += 2, strip += 2 * kWordColumns) {
    ForEachInTile<kHeight, kWidth>([&](int r, int v) MRT_INLINE_LAMBDA {
      int32_t pair;
      std::memcpy(&pair, rows + r * depth + k, sizeof pair);
      sums[r][v] += hn::WidenMulPairwiseAdd(kInts, hn::BitCast(kPairs, SplatInt(pair)),
                                            hn::LoadU(kPairs, strip + ptrdiff_t{2} * v * kLanes));
      asm("" : "+v"(sums[r][v].raw));  // There is no register for a product to wait in.
    });
  }
}

class WordGemm {
 public:
  static int64_t Room(int64_t rows, int64_t steps) {
    return rows < kLeastRows ? 0
                             : (kWordColumns + std::min(rows, kMostRows)) * steps * kBytesPerStep;
  }

  explicit WordGemm(const ByteProduct& product)
      : product_(product),
        depth_(product.input.taps * ByteSteps(product.input.depth) * kBytesPerStep),
        weights_(product.room),
        rows_(weights_ + kWordColumns * depth_) {}

  void Run() {
    for (; first_row_ < product_.input.count; first_row_ += kMostRows) {
      const int64_t rows = std::min(kMostRows, product_.input.count - first_row_);
      for (int64_t row = 0; row < rows; ++row) WidenRow(row);
      for (int64_t column = 0; column < product_.columns; column += kWordColumns) {
        const int64_t end = std::min(column + kWordColumns, product_.columns);
        WidenStrip(column, end);
        CoverWithTiles<Tile, kWordRows, kWordVectors>(*this, rows, end, column);
      }
    }
  }

 private:
  static constexpr int64_t kLeastRows = 2 * int64_t{kWordRows}, kMostRows = 17 * int64_t{kWordRows};

  template <int kHeight, int kWidth>
  struct Tile {
    static void Run(const WordGemm& job, int64_t begin, int64_t end, int64_t column) {
      const ByteTileEnds<kHeight, kWidth> ends(job.product_, column, 0);
      for (int64_t row = begin; row < end; row += kHeight) {
        Ints sums[kHeight][kWidth];
        ForEachInTile<kHeight, kWidth>([&](int r, int v)
                                           MRT_INLINE_LAMBDA { sums[r][v] = ends.Start(v); });
        AddWordProducts(job.rows_ + row * job.depth_, job.weights_, job.depth_, sums);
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

  void WidenStrip(int64_t begin, int64_t end) const {
    for (int64_t column = begin; column < end; column += kLanes) {
      const int8_t* from = FirstStep(product_.panels, column, depth_);
      int16_t* to = weights_ + 2 * (column - begin);
      for (int64_t k = 0, depth = depth_; k < depth; k += kBytesPerStep) {
        StreamFrom(from + k * kPanelWidth);
        const auto [first, second] = WidenStep(from + k * kPanelWidth);
        hn::StoreU(first, kPairs, to + k * kWordColumns);
        hn::StoreU(second, kPairs, to + (k + 2) * kWordColumns);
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
