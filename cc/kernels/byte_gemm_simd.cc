#include "cc/kernels/byte_gemm.h"

#include <algorithm>
#include <cstring>

#include "cc/kernels/simd_byte_tiles.h"
#include "cc/kernels/simd_word_gemm.h"

MRT_BEGIN_TIER
namespace {

// Each tier says how it adds the products of four input bytes with four weights in every lane.
// LoadWeights gets the start of a step and a vector's index; the input is taken less kInputOffset.
#if defined(MRT_TIER_I8MM)

// usmmla multiplies two rows by two columns, over two steps. Tile has the loop for it.
constexpr int kTileRows = 6, kTileVectors = 4, kInputOffset = 0;

#elif defined(MRT_TIER_DOT_PRODUCT)

// sdot wants both operands signed.
constexpr int kTileRows = 5, kTileVectors = 4, kInputOffset = 128;
using Weights = int8x16_t;
HWY_INLINE Weights LoadWeights(const int8_t* step, int v, ptrdiff_t) {
  return vld1q_s8(step + 16 * v);
}
HWY_INLINE int8x16_t Signed(uint8x16_t bytes) {
  return vreinterpretq_s8_u8(veorq_u8(bytes, vdupq_n_u8(128)));
}
HWY_INLINE int8x16_t Spread(uint32_t four) {
  return Signed(vreinterpretq_u8_u32(vdupq_n_u32(four)));
}
template <int kLane = 0>
HWY_INLINE Ints AddProducts(Ints sum, int8x16_t input, Weights weights) {
  return Ints(vdotq_laneq_s32(sum.raw, weights, input, kLane));
}

#elif HWY_ARCH_ARM

// Loading with a stride of four gives a vector of columns for each step of the depth.
constexpr int kTileRows = 4, kTileVectors = kRegisters == 32 ? 4 : 2, kInputOffset = 0;
using Weights = int16x4x4_t;
HWY_INLINE Weights LoadWeights(const int8_t* step, int v, ptrdiff_t) {
  const int8x8x4_t bytes = vld4_s8(step + 32 * (v / 2));
  Weights weights;
  MRT_UNROLL for (int k = 0; k < 4; ++k) {
    const int16x8_t wide = vmovl_s8(bytes.val[k]);
    weights.val[k] = v % 2 == 0 ? vget_low_s16(wide) : vget_high_s16(wide);
  }
  return weights;
}
HWY_INLINE int16x4_t Spread(uint32_t four) {
  return vreinterpret_s16_u16(vget_low_u16(vmovl_u8(vreinterpret_u8_u32(vdup_n_u32(four)))));
}
HWY_INLINE Ints AddProducts(Ints sum, int16x4_t input, const Weights& weights) {
  sum.raw = vmlal_lane_s16(sum.raw, weights.val[0], input, 0);
  sum.raw = vmlal_lane_s16(sum.raw, weights.val[1], input, 1);
  sum.raw = vmlal_lane_s16(sum.raw, weights.val[2], input, 2);
  return Ints(vmlal_lane_s16(sum.raw, weights.val[3], input, 3));
}

#else

// One instruction with VNNI. Without, Highway widens the even and the odd bytes to 16 bits, which
// takes two registers for each operand; pmaddubsw would be quicker, but saturates.
#if defined(MRT_TIER_VNNI)
constexpr int kTileRows = 6;
#else
constexpr int kTileRows = 4;
#endif
constexpr int kTileVectors = kRegisters == 32 ? 4 : 2, kInputOffset = 0;
constexpr hn::ScalableTag<int8_t> kSignedBytes;
constexpr hn::ScalableTag<uint8_t> kBytes;
using Weights = hn::Vec<decltype(kSignedBytes)>;
HWY_INLINE Weights LoadWeights(const int8_t* step, int v, ptrdiff_t panel_size) {
  return hn::LoadU(kSignedBytes,
                   step + v * (kLanes == kPanelWidth ? panel_size : kLanes * kBytesPerStep));
}
HWY_INLINE auto Spread(uint32_t four) { return hn::BitCast(kBytes, hn::Set(kWords, four)); }
HWY_INLINE Ints AddProducts(Ints sum, hn::Vec<decltype(kBytes)> input, Weights weights) {
#if defined(MRT_TIER_VNNI)
  return Ints{_mm512_dpbusd_epi32(sum.raw, input.raw, weights.raw)};
#else
  return hn::SumOfMulQuadAccumulate(kInts, input, weights, sum);
#endif
}

#endif

HWY_INLINE uint32_t FourBytes(const uint8_t* from) {
  uint32_t four;
  std::memcpy(&four, from, sizeof four);
  return four;
}

// The one to three bytes of a piece that do not make a whole step.
HWY_INLINE uint32_t LastBytes(const uint8_t* piece, ptrdiff_t depth) {
  if (depth >= 4) return FourBytes(piece + depth - 4) >> (32 - 8 * (depth % 4));
  return piece[0] | piece[depth / 2] << 8 | piece[depth - 1] << 16;  // Spare bytes meet zeros.
}

template <int kRows, int kVectors>
class Tile {
 public:
  static void Run(const ByteProduct& product, int64_t begin, int64_t end, int64_t column) {
    const InputRows<uint8_t>& input = product.input;
    Tile tile;
    tile.panel_size_ = input.taps * ByteSteps(input.depth) * kStepSize;
    const int8_t* strip = product.panels + column / kPanelWidth * tile.panel_size_ +
                          column % kPanelWidth * kBytesPerStep;

    const ByteTileEnds<kRows, kVectors> ends(product, column, kInputOffset);
    for (int64_t row = begin; row < end; row += kRows) {
      ForEachInTile<kHeldRows, kVectors>(
          [&](int r, int v) MRT_INLINE_LAMBDA { tile.sums_[r][v] = ends.Start(v); });
      tile.weights_ = strip;
      tile.Regroup();
      for (int64_t tap = 0; tap < input.taps; ++tap) tile.Accumulate(input, row, tap);
      tile.Regroup();
      ends.Finish(tile.sums_, row);
    }
  }

 private:
  static constexpr int64_t kStepSize = kPanelWidth * kBytesPerStep;

  template <typename Visitor>
  HWY_INLINE void ForEachSum(const Visitor& visit) {
    ForEachInTile<kRows, kVectors>([&](int r, int v)
                                       MRT_INLINE_LAMBDA { visit(sums_[r][v], r, v); });
  }

#if defined(MRT_TIER_I8MM)
  // An odd last row is computed twice.
  static constexpr int kPairs = (kRows + 1) / 2, kHeldRows = 2 * kPairs;

  // From two rows of four columns to two squares of two by two, or back.
  HWY_INLINE void Regroup() {
    ForEachInTile<kPairs, kVectors>([&](int pair, int v) MRT_INLINE_LAMBDA {
      Ints &first = sums_[2 * pair][v], &second = sums_[2 * pair + 1][v];
      const Ints left = hn::ConcatLowerLower(kInts, second, first);
      second = hn::ConcatUpperUpper(kInts, second, first);
      first = left;
    });
  }

  // One or two steps. load(r) is eight bytes of row r.
  template <int kSteps, typename Loader>
  HWY_INLINE void Step(const Loader& load) {
    uint8x16_t pairs[kPairs];
    MRT_UNROLL for (int p = 0; p < kPairs; ++p) {
      pairs[p] = vcombine_u8(load(2 * p), load(std::min(2 * p + 1, kRows - 1)));
    }
    MRT_UNROLL for (int v = 0; v < kVectors; ++v) {
      const int32x4_t first = vreinterpretq_s32_s8(vld1q_s8(weights_ + 16 * v));
      const int32x4_t second = kSteps == 1
                                   ? vdupq_n_s32(0)
                                   : vreinterpretq_s32_s8(vld1q_s8(weights_ + kStepSize + 16 * v));
      const int32x4_t columns[] = {vzip1q_s32(first, second), vzip2q_s32(first, second)};
      ForEachInTile<2, kPairs>([&](int half, int p) MRT_INLINE_LAMBDA {
        int32x4_t& sum = sums_[2 * p + half][v].raw;
        sum = vusmmlaq_s32(sum, pairs[p], vreinterpretq_s8_s32(columns[half]));
        asm volatile("" : "+w"(sum)::"memory");  // There is no register for a load to move up into.
      });
    }
    weights_ += kSteps * kStepSize;
  }

  HWY_INLINE void Accumulate(const InputRows<uint8_t>& input, int64_t row, int64_t tap) {
    const uint8_t* rows[kRows];
    MRT_UNROLL for (int r = 0; r < kRows; ++r) rows[r] = input.Piece(row + r, tap);
    const ptrdiff_t depth = input.depth;
    ptrdiff_t k = 0;
    MRT_NO_UNROLL for (; k + 2 * kBytesPerStep <= depth; k += 2 * kBytesPerStep) {
      Step<2>([&](int r) MRT_INLINE_LAMBDA { return vld1_u8(rows[r] + k); });
    }
    MRT_NO_UNROLL for (; k < depth; k += kBytesPerStep) {
      uint32_t four[kRows];
      MRT_UNROLL for (int r = 0; r < kRows; ++r) {
        four[r] = k + kBytesPerStep <= depth ? FourBytes(rows[r] + k) : LastBytes(rows[r], depth);
      }
      Step<1>([&](int r) MRT_INLINE_LAMBDA { return vcreate_u8(four[r]); });
    }
  }
#else
  static constexpr int kHeldRows = kRows;

  HWY_INLINE void Regroup() {}

  template <typename Add>
  HWY_INLINE void Step(const Add& add) {
    Weights weights[kVectors];
    MRT_UNROLL for (int v = 0; v < kVectors; ++v) weights[v] =
        LoadWeights(weights_, v, panel_size_);
    weights_ += kStepSize;
    ForEachSum([&](Ints& sum, int r, int v) MRT_INLINE_LAMBDA { sum = add(sum, r, weights[v]); });
  }

  HWY_INLINE void Accumulate(const InputRows<uint8_t>& input, int64_t row, int64_t tap) {
    const uint8_t* rows[kRows];
    MRT_UNROLL for (int r = 0; r < kRows; ++r) rows[r] = input.Piece(row + r, tap);
    const ptrdiff_t depth = input.depth;
    ptrdiff_t k = 0;
#if defined(MRT_TIER_DOT_PRODUCT)
    MRT_NO_UNROLL for (; k + 16 <= depth; k += 16) {
      int8x16_t bytes[kRows];
      MRT_UNROLL for (int r = 0; r < kRows; ++r) bytes[r] = Signed(vld1q_u8(rows[r] + k));
      Step([&](Ints sum, int r, Weights w)
               MRT_INLINE_LAMBDA { return AddProducts<0>(sum, bytes[r], w); });
      Step([&](Ints sum, int r, Weights w)
               MRT_INLINE_LAMBDA { return AddProducts<1>(sum, bytes[r], w); });
      Step([&](Ints sum, int r, Weights w)
               MRT_INLINE_LAMBDA { return AddProducts<2>(sum, bytes[r], w); });
      Step([&](Ints sum, int r, Weights w)
               MRT_INLINE_LAMBDA { return AddProducts<3>(sum, bytes[r], w); });
    }
#endif
    MRT_NO_UNROLL for (; k + kBytesPerStep <= depth; k += kBytesPerStep) {
      Step([&](Ints sum, int r, const Weights& w)
               MRT_INLINE_LAMBDA { return AddProducts(sum, Spread(FourBytes(rows[r] + k)), w); });
    }
    if (k == depth) return;
    uint32_t last[kRows];
    MRT_UNROLL for (int r = 0; r < kRows; ++r) last[r] = LastBytes(rows[r], depth);
    Step([&](Ints sum, int r, const Weights& w)
             MRT_INLINE_LAMBDA { return AddProducts(sum, Spread(last[r]), w); });
  }
#endif

  Ints sums_[kHeldRows][kVectors];
  const int8_t* weights_;
  ptrdiff_t panel_size_;
};

#if defined(MRT_MULTIPLIES_WORDS)
// One row does not repay widening the weights. Its bytes are cut in halves instead, whose products
// pmaddubsw can sum for eight steps without saturating. Returns how many columns it has computed.
int64_t MultiplyRowByNibbles(const ByteProduct& product) {
  constexpr int kVectors = 4;
  constexpr int64_t kColumns = int64_t{kVectors} * kLanes, kRun = 8 * kBytesPerStep;
  const int64_t depth = product.input.depth;
  const uint8_t* const row = product.input.Piece(0, 0);
  int64_t column = 0;
  for (; column + kColumns <= product.columns; column += kColumns) {
    const ByteTileEnds<1, kVectors> ends(product, column, 0);
    const int8_t* const strip = FirstStep(product.panels, column, depth);
    Ints sums[1][kVectors];
    MRT_UNROLL for (int v = 0; v < kVectors; ++v) sums[0][v] = ends.Start(v);
    for (int64_t first = 0; first < depth; first += kRun) {
      Pairs parts[2][kVectors];
      Clear(parts);
      MRT_NO_UNROLL for (int64_t k = first; k < std::min(first + kRun, depth); k += kBytesPerStep) {
        const auto bytes = Spread(FourBytes(row + k));
        const decltype(bytes) halves[] = {bytes & hn::Set(kBytes, 15), hn::ShiftRight<4>(bytes)};
        ForEachInTile<kVectors, 2>([&](int v, int half) MRT_INLINE_LAMBDA {
          const int8_t* step = FirstStep(strip, int64_t{v} * kLanes, depth) + k * kPanelWidth;
          parts[half][v] +=
              hn::SatWidenMulPairwiseAdd(kPairs, halves[half], hn::LoadU(kSignedBytes, step));
        });
      }
      ForEachInTile<kVectors, 2>([&](int v, int half) MRT_INLINE_LAMBDA {
        sums[0][v] +=
            hn::WidenMulPairwiseAdd(kInts, parts[half][v], hn::Set(kPairs, 1 + 15 * half));
      });
    }
    ends.Finish(sums, 0);
  }
  return column;
}
#endif

}  // namespace

int64_t ByteGemmRoom([[maybe_unused]] int64_t rows, [[maybe_unused]] int64_t steps) {
#if defined(MRT_MULTIPLIES_WORDS)
  return WordGemm::Room(rows, steps);
#else
  return 0;
#endif
}

void ByteGemm(const ByteProduct& product) {
  const InputRows<uint8_t>& input = product.input;
#if defined(MRT_MULTIPLIES_WORDS)
  if (product.room) return WordGemm(product).Run();
  const bool is_row = input.count == 1 && input.taps == 1 && input.depth % kBytesPerStep == 0;
  const int64_t done = is_row ? MultiplyRowByNibbles(product) : 0;
#else
  const int64_t done = 0;
#endif
  CoverWithTiles<Tile, kTileRows, kTileVectors>(product, input.count, product.columns, done);
}

MRT_END_TIER

MRT_EXPORT_KERNEL(ByteGemmRoom);
MRT_EXPORT_KERNEL(ByteGemm);
