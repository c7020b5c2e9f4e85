#include <cstring>

#include "cc/kernels/simd_small.h"
#include "cc/kernels/simd_tiles.h"

MRT_BEGIN_TIER
namespace {

constexpr hn::ScalableTag<int8_t> kLevels;
constexpr hn::ScalableTag<uint8_t> kBytes;
using Levels = hn::Vec<decltype(kLevels)>;

// Each tier has a Sum of one block's products. It reads kSteps of the depth at a time, for a vector
// of columns, and each element as element * kFactor + kOffset.
#if HWY_ARCH_ARM

constexpr int kSteps = 8;

struct Octet {
  Levels first;
  Levels last;
};

HWY_INLINE int8x8_t ReadInput(const int8_t* eight) { return vld1_s8(eight); }

// Four bits are read as the top of their byte, which keeps the sign.
template <int kBits>
struct SignedReader {
  static constexpr int kFactor = kBits == 4 ? 16 : 1, kOffset = 0;

  static HWY_INLINE Octet Read(const int8_t* from, int) {
    const Levels line = hn::LoadU(kLevels, from);
    if (kBits == 8) return {line, hn::LoadU(kLevels, from + kLineBytes)};
    return {hn::ShiftLeft<4>(line), line & hn::Set(kLevels, -16)};
  }
};

#if defined(MRT_TIER_DOT_PRODUCT) || defined(MRT_TIER_I8MM)

constexpr int kTileRows = 4;

template <int kBits>
struct Sum : SignedReader<kBits> {
  HWY_INLINE void Start(int32_t) { sum = vdupq_n_s32(0); }
  HWY_INLINE void Add(const Octet& weights, int8x8_t eight) {
    sum = vdotq_lane_s32(sum, weights.first.raw, eight, 0);
    sum = vdotq_lane_s32(sum, weights.last.raw, eight, 1);
  }
  HWY_INLINE Ints Total() const { return Ints(sum); }

  int32x4_t sum;
};

#else

constexpr int kTileRows = kRegisters == 32 ? 2 : 1;

// Two products fit in 16 bits, since no level of the input is -128.
template <int kBits>
struct Sum : SignedReader<kBits> {
  HWY_INLINE void Start(int32_t) { left = right = vdupq_n_s32(0); }
  HWY_INLINE void Add(const Octet& weights, int8x8_t input) {
    const int32x2_t eight = vreinterpret_s32_s8(input);
    const int8x8_t first = vreinterpret_s8_s32(vdup_lane_s32(eight, 0));
    const int8x8_t last = vreinterpret_s8_s32(vdup_lane_s32(eight, 1));
    left = vpadalq_s16(left, vmlal_s8(vmull_s8(vget_low_s8(weights.first.raw), first),
                                      vget_low_s8(weights.last.raw), last));
    right = vpadalq_s16(right, vmlal_s8(vmull_s8(vget_high_s8(weights.first.raw), first),
                                        vget_high_s8(weights.last.raw), last));
  }
  HWY_INLINE Ints Total() const {
    return hn::ConcatEven(kInts, Ints(right), Ints(left)) +
           hn::ConcatOdd(kInts, Ints(right), Ints(left));
  }

  int32x4_t left, right;  // Two lanes for each of two columns.
};

#endif
#else

constexpr int kSteps = 4, kTileRows = kRegisters == 32 ? 6 : 4;

// Otherwise the compiler reorders a block's integer sums, and has too few registers for that.
template <typename Vector>
HWY_INLINE void KeepInOrder([[maybe_unused]] Vector& sum) {
#if HWY_ARCH_X86_64
  asm volatile("" : "+v"(sum.raw)::"memory");
#endif
}

HWY_INLINE Levels ReadInput(const int8_t* four) {
  int32_t word;
  std::memcpy(&word, four, sizeof word);
  return hn::BitCast(kLevels, SplatInt(word));
}

// x86 multiplies unsigned bytes by signed ones.
template <int kBits>
struct UnsignedReader {
  static constexpr int kFactor = 1, kOffset = 1 << (kBits - 1);

  static HWY_INLINE Levels Read(const int8_t* from, int step) {
    const Levels line = hn::LoadU(kLevels, from);
    if (kBits == 8) return line ^ hn::Set(kLevels, -128);
    const auto words = hn::BitCast(kWords, line);
    const Levels low = step % 8 == 0 ? line : hn::BitCast(kLevels, hn::ShiftRight<4>(words));
    return (low & hn::Set(kLevels, 15)) ^ hn::Set(kLevels, 8);
  }
};

#if defined(MRT_TIER_VNNI)

template <int kBits>
struct Sum : UnsignedReader<kBits> {
  HWY_INLINE void Start(int32_t start) { sum = SplatInt(start); }
  HWY_INLINE void Add(Levels weights, Levels input) {
    sum.raw = _mm512_dpbusd_epi32(sum.raw, weights.raw, input.raw);
    KeepInOrder(sum);
  }
  HWY_INLINE Ints Total() const { return sum; }

  Ints sum;
};

#else

constexpr hn::ScalableTag<int16_t> kShorts;
using Shorts = hn::Vec<decltype(kShorts)>;

HWY_INLINE Shorts PairProducts(Levels magnitudes, Levels input) {
  return hn::SatWidenMulPairwiseAdd(kShorts, hn::BitCast(kBytes, magnitudes), input);
}
HWY_INLINE Ints AddPairs(Shorts pairs) {
  return hn::WidenMulPairwiseAdd(kInts, pairs, hn::Set(kShorts, 1));
}

template <int kBits>
struct Sum;

// The sixteen products of a lane fit in its 16 bits.
template <>
struct Sum<4> : UnsignedReader<4> {
  HWY_INLINE void Start(int32_t first) { start = first, pairs = hn::Zero(kShorts); }
  HWY_INLINE void Add(Levels weights, Levels input) {
    pairs += PairProducts(weights, input);
    KeepInOrder(pairs);
  }
  HWY_INLINE Ints Total() const { return AddPairs(pairs) + SplatInt(start); }

  Shorts pairs;
  int32_t start;
};

// With an offset, a pair would saturate. So the weights' signs go to the input.
template <>
struct Sum<8> {
  static constexpr int kFactor = 1, kOffset = 0;

  static HWY_INLINE Levels Read(const int8_t* from, int) { return hn::LoadU(kLevels, from); }
  HWY_INLINE void Start(int32_t) { sum = SplatInt(0); }
  HWY_INLINE void Add(Levels weights, Levels input) {
    sum += AddPairs(
        PairProducts(hn::Abs(weights), hn::IfNegativeThenNegOrUndefIfZero(weights, input)));
    KeepInOrder(sum);
  }
  HWY_INLINE Ints Total() const { return sum; }

  Ints sum;
};

#endif
#endif

constexpr int kTilePanels = kLanes == kPanelWidth ? 2 : 1;

HWY_NOINLINE void FinishTile(const Product& product, int64_t row, int rows, int64_t column,
                             int vectors, const Floats* totals) {
  for (int64_t r = 0; r < rows; ++r)
    FinishRow(product, row + r, column, int64_t{vectors} * kLanes, totals + r * vectors);
}

template <int kBits, int kRows, int kPanels>
class BlockTile {
 public:
  static HWY_NOINLINE void Run(const SmallPanels& weights, const InputBlock* rows,
                               const Product& product, int64_t row, int64_t column) {
    const int64_t blocks = weights.blocks;
    const SmallPanels strip = weights.From(column);
    const auto* elements = reinterpret_cast<const int8_t*>(strip.elements);
    const uint16_t* scales = strip.block_scales;
    const InputBlock* input = rows + row * blocks;

    Floats totals[kRows * kVectors];
    MRT_UNROLL for (Floats& total : totals) total = Splat(0);
    for (int64_t block = 0; block < blocks; ++block, ++input, scales += kPanelWidth) {
      BlockTile tile(input, blocks);
      MRT_UNROLL for (int step = 0; step < kBlockDepth; step += kSteps) tile.Add(elements, step);
      elements += kBlockBytes;
      StreamFrom(scales);
      ForEachInTile<kRows, kVectors>([&](int r, int v) MRT_INLINE_LAMBDA {
        const Floats scale = LoadBFloat16(scales + Place(v, blocks * kPanelWidth, kLanes)) *
                             Splat(input[r * blocks].scale / Sum<kBits>::kFactor);
        Floats& total = totals[r * kVectors + v];
        total = hn::MulAdd(hn::ConvertTo(kFloats, tile.Total(r, v)), scale, total);
      });
    }
    Floats stored[kRows * kVectors];  // Those above stay in registers, as far as they can.
    MRT_UNROLL for (int i = 0; i < kRows * kVectors; ++i) stored[i] = totals[i];
    FinishTile(product, row, kRows, column, kVectors, stored);
  }

 private:
  static constexpr int kVectors = kPanels * kPanelVectors;
  static constexpr int kStepsInLine = 32 / kBits;
  static constexpr int64_t kBlockBytes = kBlockDepth / kStepsInLine * kLineBytes;

  static HWY_INLINE int64_t Place(int v, int64_t panel_size, int64_t vector_size) {
    return v / kPanelVectors * panel_size + v % kPanelVectors * vector_size;
  }

  HWY_INLINE BlockTile(const InputBlock* input, int64_t blocks) : input_(input), blocks_(blocks) {
    ForEachInTile<kRows, kVectors>([&](int r, int v) MRT_INLINE_LAMBDA {
      sums_[r][v].Start(-Sum<kBits>::kOffset * input[r * blocks].level_sum);
    });
  }

  HWY_INLINE void Add(const int8_t* block, int step) {
    const int8_t* line = block + step / kStepsInLine * kLineBytes;
    const int64_t panel_size = blocks_ * kBlockBytes;
    // With several panels, the fetching runs so many ahead that it leaves no gap.
    MRT_UNROLL for (int64_t i = kPanels - 1; i < 2 * kPanels - 1; ++i) {
      if (step % kStepsInLine == 0) StreamFrom(line + i * panel_size);
      if (kSteps > kStepsInLine) StreamFrom(line + i * panel_size + kLineBytes);
    }
    decltype(Sum<kBits>::Read(line, step)) weights[kVectors];
    MRT_UNROLL for (int v = 0; v < kVectors; ++v) {
      weights[v] = Sum<kBits>::Read(line + Place(v, panel_size, sizeof(Levels)), step);
    }
    MRT_UNROLL for (int r = 0; r < kRows; ++r) {
      const auto input = ReadInput(input_[r * blocks_].levels + step);
      MRT_UNROLL for (int v = 0; v < kVectors; ++v) {
#if defined(MRT_TIER_I8MM)
        if constexpr (kInSquares) {
          AddSquare(weights[v], r, v, step);
          continue;
        }
#endif
        sums_[r][v].Add(weights[v], input);
      }
    }
  }

  HWY_INLINE Ints Total(int r, int v) const {
#if defined(MRT_TIER_I8MM)
    if constexpr (kInSquares) {
      const Ints left = sums_[r & ~1][v].Total(), right = sums_[r | 1][v].Total();
      return r % 2 == 0 ? hn::ConcatLowerLower(kInts, right, left)
                        : hn::ConcatUpperUpper(kInts, right, left);
    }
#endif
    return sums_[r][v].Total();
  }

#if defined(MRT_TIER_I8MM)
  // smmla multiplies two rows by two columns. Of a pair of rows, the first holds the sums of both
  // for the left columns, and the second for the right.
  static constexpr bool kInSquares = kRows % 2 == 0;

  HWY_INLINE void AddSquare(const Octet& weights, int r, int v, int step) {
    const int8x16_t rows = vcombine_s8(vld1_s8(input_[(r & ~1) * blocks_].levels + step),
                                       vld1_s8(input_[(r | 1) * blocks_].levels + step));
    const Ints first = hn::BitCast(kInts, weights.first), last = hn::BitCast(kInts, weights.last);
    const Ints columns = r % 2 == 0 ? hn::InterleaveLower(kInts, first, last)
                                    : hn::InterleaveUpper(kInts, first, last);
    sums_[r][v].sum = vmmlaq_s32(sums_[r][v].sum, rows, hn::BitCast(kLevels, columns).raw);
  }
#endif

  Sum<kBits> sums_[kRows][kVectors];
  const InputBlock* input_;
  int64_t blocks_;
};

template <int kBits, int kPanels>
HWY_INLINE void RunStrip(const SmallPanels& weights, const InputBlock* rows, const Product& product,
                         int64_t column) {
  int64_t row = 0;
  for (; row + kTileRows <= product.input.count; row += kTileRows)
    BlockTile<kBits, kTileRows, kPanels>::Run(weights, rows, product, row, column);
  for (; row < product.input.count; ++row)
    BlockTile<kBits, 1, kPanels>::Run(weights, rows, product, row, column);
}

template <int kBits>
void RunStrips(const SmallPanels& weights, const InputBlock* rows, const Product& product) {
  int64_t column = 0;
  for (; column + (kTilePanels - 1) * kPanelWidth < product.columns;
       column += kTilePanels * kPanelWidth)
    RunStrip<kBits, kTilePanels>(weights, rows, product, column);
  if (column < product.columns) RunStrip<kBits, 1>(weights, rows, product, column);
}

}  // namespace

void BlockGemm(const SmallPanels& weights, const InputBlock* rows, const Product& product) {
  (weights.element == Element::kInt4 ? RunStrips<4> : RunStrips<8>)(weights, rows, product);
  kernels::Activate(product.activation, product.output, product.input.count, product.columns,
                    product.output_stride);
}

MRT_END_TIER

MRT_EXPORT_KERNEL(BlockGemm);
