#include "cc/kernels/gemm.h"

#include <algorithm>

#include "cc/base/arithmetic.h"
#include "cc/kernels/planar.h"
#include "cc/kernels/simd_math.h"
#include "cc/kernels/simd_tiles.h"

MRT_BEGIN_TIER
namespace {

// arm64 loads a vector from each row and multiplies by its lanes. Others broadcast from memory.
constexpr bool kByLane = HWY_ARCH_ARM_A64;

// The largest tile that leaves registers for a vector of weights a column, and for the input: one
// to broadcast into, or one a row.
constexpr int kTileVectors = kRegisters == 32 ? 4 : 2;
constexpr int kTileRows = kByLane ? 5 : 6;

// Steps of the depth in a turn of the inner loop.
constexpr int kStepsPerTurn = kLanes == kPanelWidth ? 2 : 4;

struct Lookahead {
  uintptr_t address;
  uintptr_t step;
};

// A model's weights come from main memory. The tiles of one strip share the fetching of the next, a
// little at each step, so that its first tile need not wait.
HWY_NOINLINE Lookahead PlanPrefetch(const Product& product, const float* strip, int64_t panels,
                                    int64_t tiles) {
  constexpr int64_t kLine = kPanelWidth * sizeof(float);
  const uintptr_t step = std::min(kLine, panels * kLine * kStepsPerTurn / tiles);
  if (product.upcoming) {
    const uintptr_t offset = (strip - product.panels) * 2;
    return {reinterpret_cast<uintptr_t>(product.upcoming) + offset, (step + 1) / 2};
  }
  const uintptr_t strip_size = panels * product.input.taps * product.input.depth * kLine;
  return {reinterpret_cast<uintptr_t>(strip) + strip_size, step};
}

// The bias of so many vectors of columns. Where it is absent or short, `room` gets it with zeros.
HWY_NOINLINE const float* WholeBias(const Product& product, int64_t column, int vectors,
                                    float* room) {
  const int64_t count = product.bias ? product.columns - column : 0;
  if (count >= int64_t{vectors} * kLanes) return product.bias + column;
  MRT_NO_UNROLL for (int64_t i = 0; i < int64_t{vectors} * kLanes; i += kLanes) Store(
      i < count ? Load(product.bias + column + i, std::min<int64_t>(count - i, kLanes)) : Splat(0),
      room + i);
  return room;
}

// Only the widest vectors have cheap masks. With others, a tile whose last vector is not whole ends
// here, where one copy of the code serves every shape.
[[maybe_unused]] HWY_NOINLINE void FinishRagged(const Product& product, const Floats* sums,
                                                int64_t first_row, int rows, int64_t column,
                                                int64_t columns) {
  const Activation clamp = product.activation.Clamps() ? product.activation : Activation();
  for (int64_t row = first_row; row < first_row + rows; ++row) {
    const float* residual =
        product.residual ? product.residual + row * product.residual_stride + column : nullptr;
    float* const output = product.output + row * product.output_stride + column;
    ForEachVector(columns, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      const Floats sum = residual ? *sums + Load(residual + i, lanes) : *sums;
      Store(Clamped(sum, Splat(clamp.a), Splat(clamp.b)), output + i, lanes);
      ++sums;
    });
  }
}

template <int kRows, int kVectors>
class Tile {
 public:
  static void Run(const Product& product, int64_t begin, int64_t end, int64_t column) {
    const InputRows<float>& input = product.input;
    const int64_t panel_size = (input.taps * input.depth + product.unread_depth) * kPanelWidth;
    const float* strip = product.panels + column / kPanelWidth * panel_size + column % kPanelWidth;
    const int64_t last_lanes = std::min<int64_t>(kLanes, product.columns - column - kLast * kLanes);

    float room[kVectors * kLanes];
    const float* const bias = WholeBias(product, column, kVectors, room);

    Tile tile;
    tile.panel_size_ = panel_size;
    tile.ahead_ = PlanPrefetch(product, strip, kLast / kPanelVectors + 1, (end - begin) / kRows);
    for (int64_t row = begin; row < end; row += kRows) {
      tile.Start(bias);
      tile.weights_ = strip;
      for (int64_t tap = 0; tap < input.taps; ++tap) tile.Accumulate(input, row, tap);
      if (last_lanes == kLanes) {
        tile.Finish(product, row, column, AllLanes());
      } else if constexpr (kLanes == kPanelWidth) {
        tile.Finish(product, row, column, last_lanes);
      } else {
        Floats sums[kRows * kVectors];
        tile.ForEachSum([&](Floats& sum, int r, int v)
                            MRT_INLINE_LAMBDA { sums[r * kVectors + v] = sum; });
        FinishRagged(product, sums, row, kRows, column, kLast * kLanes + last_lanes);
      }
    }
  }

 private:
  static constexpr int kLast = kVectors - 1;

  template <typename Visitor>
  HWY_INLINE void ForEachSum(const Visitor& visit) {
    ForEachInTile<kRows, kVectors>([&](int r, int v)
                                       MRT_INLINE_LAMBDA { visit(sums_[r][v], r, v); });
  }

  HWY_INLINE void FetchAhead() {
    Prefetch(ahead_.address);
    ahead_.address += ahead_.step;
  }

  HWY_INLINE void Start(const float* bias) {
    ForEachSum([&](Floats& sum, int, int v) MRT_INLINE_LAMBDA { sum = Load(bias + v * kLanes); });
  }

  // One step of the depth. factor(r) is the input of row r, in every lane.
  template <typename Factor>
  HWY_INLINE void Step(const Factor& factor) {
    Floats weights[kVectors];
    MRT_UNROLL for (int v = 0; v < kVectors; ++v) {
      weights[v] = Load(weights_ + v / kPanelVectors * panel_size_ + v % kPanelVectors * kLanes);
    }
    weights_ += kPanelWidth;
    MRT_UNROLL for (int r = 0; r < kRows; ++r) {
      const Floats input = factor(r);
      MRT_UNROLL for (int v = 0; v < kVectors; ++v) sums_[r][v] =
          hn::MulAdd(weights[v], input, sums_[r][v]);
#if defined(MRT_TIER_AVX2)
      // There is no register for a load to move up into.
      if constexpr (kVectors == 3) {
        asm volatile(""
                     : "+v"(sums_[r][0].raw), "+v"(sums_[r][1].raw),
                       "+v"(sums_[r][2].raw)::"memory");
      }
#endif
    }
  }

  HWY_INLINE void Accumulate(const InputRows<float>& input, int64_t row, int64_t tap) {
    const float* rows[kRows];
    MRT_UNROLL for (int r = 0; r < kRows; ++r) rows[r] = input.Piece(row + r, tap);
    const ptrdiff_t depth = input.depth;
    const auto is_padding = [&](const float* piece) { return piece == input.zeros; };
    if (is_padding(rows[0]) && is_padding(rows[kRows - 1]) &&
        std::ranges::all_of(rows, is_padding)) {
      weights_ += depth * kPanelWidth;
      return;
    }
    ptrdiff_t k = 0;
    MRT_NO_UNROLL for (; k + kStepsPerTurn <= depth; k += kStepsPerTurn) {
      if constexpr (kByLane) {
        Floats quads[kRows];
        MRT_UNROLL for (int r = 0; r < kRows; ++r) quads[r] = Load(rows[r] + k);
        Step([&](int r) MRT_INLINE_LAMBDA { return hn::Broadcast<0>(quads[r]); });
        Step([&](int r) MRT_INLINE_LAMBDA { return hn::Broadcast<1>(quads[r]); });
        Step([&](int r) MRT_INLINE_LAMBDA { return hn::Broadcast<2>(quads[r]); });
        Step([&](int r) MRT_INLINE_LAMBDA { return hn::Broadcast<3>(quads[r]); });
      } else {
        MRT_UNROLL for (int i = 0; i < kStepsPerTurn; ++i) {
          Step([&](int r) MRT_INLINE_LAMBDA { return Splat(rows[r][k + i]); });
        }
      }
      if constexpr (kRows > 1) FetchAhead();
    }
    MRT_NO_UNROLL for (; k < depth; ++k) {
      Step([&](int r) MRT_INLINE_LAMBDA { return Splat(rows[r][k]); });
    }
  }

  template <typename Lanes>
  HWY_INLINE void Finish(const Product& product, int64_t row, int64_t column, Lanes last_lanes) {
    if (product.residual) {
      const int64_t stride = product.residual_stride;
      const float* residual = product.residual + row * stride + column;
      ForEachSum([&](Floats& sum, int r, int v) MRT_INLINE_LAMBDA {
        const float* from = residual + r * stride + v * kLanes;
        sum += v == kLast ? Load(from, last_lanes) : Load(from);
      });
    }
    if (product.activation.Clamps()) {
      const Floats low = Splat(product.activation.a), high = Splat(product.activation.b);
      ForEachSum([&](Floats& sum, int, int) MRT_INLINE_LAMBDA { sum = Clamped(sum, low, high); });
    }
    const int64_t stride = product.output_stride;
    float* output = product.output + row * stride + column;
    ForEachSum([&](Floats& sum, int r, int v) MRT_INLINE_LAMBDA {
      float* to = output + r * stride + v * kLanes;
      v == kLast ? Store(sum, to, last_lanes) : Store(sum, to);
    });
  }

  Floats sums_[kRows][kVectors];
  const float* weights_;
  ptrdiff_t panel_size_;
  Lookahead ahead_;
};

// One or two rows need more columns than the usual tile has, to keep the multipliers busy. Returns
// how many it has computed.
template <int kRows>
HWY_INLINE int64_t CoverWithWideTiles(const Product& product) {
  constexpr int kVectors = 8 / kRows, kColumns = kVectors * kLanes;
  int64_t column = 0;
  for (; kVectors > kTileVectors && column + kColumns <= product.columns; column += kColumns)
    Tile<kRows, kVectors>::Run(product, 0, kRows, column);
  return column;
}

HWY_INLINE void MultiplyTiles(const Product& product) {
  const int64_t rows = product.input.count;
  const int64_t done = rows == 1   ? CoverWithWideTiles<1>(product)
                       : rows == 2 ? CoverWithWideTiles<2>(product)
                                   : 0;
  int64_t end = product.columns;
  // A lone last vector would wait for its loads, so it joins the panel before it.
  const int64_t vectors = DivideRoundingUp(end - done, kLanes);
  if (kPanelVectors == 2 && vectors > 1 && vectors % 2 == 1) end = done + (vectors - 3) * kLanes;
  CoverWithTiles<Tile, kTileRows, kTileVectors>(product, rows, end, done);
  if constexpr (kPanelVectors == 2) CoverWithTiles<Tile, 4, 3>(product, rows, product.columns, end);
}

// For a sum over a run of at least kLeastThinDepth. Where masks are dear, its last vector overlaps
// the one before, and the lanes that were counted are zero.
HWY_INLINE Floats LoadTerms(const float* from, AllLanes) { return Load(from); }
HWY_INLINE Floats LoadTerms(const float* from, int64_t lanes) {
  if (kLanes > kLeastThinDepth) return Load(from, lanes);
  return hn::IfThenZeroElse(hn::FirstN(kFloats, kLanes - lanes), Load(from + lanes - kLanes));
}

// The last rows may be fewer than a tile, and are then computed more than once.
template <int kColumns>
void RunThinTiles(const Product& product, int64_t column) {
  constexpr int kRows = kColumns == 1 ? 6 : 4;
  const InputRows<float> input = product.input;
  const ptrdiff_t column_size = input.taps * input.depth;
  for (int64_t first = 0; first < input.count; first += kRows) {
    const int64_t last = std::min<int64_t>(first + kRows, input.count) - 1;
    Floats sums[kRows][kColumns];
    Clear(sums);
    const float* weights = product.panels + column * column_size;
    for (int64_t tap = 0; tap < input.taps; ++tap, weights += input.depth) {
      const float* rows[kRows];
      MRT_UNROLL for (int r = 0; r < kRows; ++r) rows[r] =
          input.Piece(std::min(first + r, last), tap);
      ForEachVector(input.depth, [&](ptrdiff_t k, auto lanes) MRT_INLINE_LAMBDA {
        Floats factors[kColumns];
        MRT_UNROLL for (int c = 0; c < kColumns; ++c) factors[c] =
            LoadTerms(weights + c * column_size + k, lanes);
        MRT_UNROLL for (int r = 0; r < kRows; ++r) {
          const Floats value = LoadTerms(rows[r] + k, lanes);
          MRT_UNROLL for (int c = 0; c < kColumns; ++c) sums[r][c] =
              hn::MulAdd(value, factors[c], sums[r][c]);
        }
      });
    }
    float totals[kRows][kColumns];
    ForEachInTile<kRows, kColumns>(
        [&](int r, int c) MRT_INLINE_LAMBDA { totals[r][c] = hn::ReduceSum(kFloats, sums[r][c]); });
    MRT_NO_UNROLL for (int64_t row = first; row <= last; ++row) {
      MRT_NO_UNROLL for (int64_t c = column; c < column + kColumns; ++c) {
        float total = totals[row - first][c - column] + (product.bias ? product.bias[c] : 0);
        if (product.residual) total += product.residual[row * product.residual_stride + c];
        product.output[row * product.output_stride + c] = total;
      }
    }
  }
}

template <int kCount>
HWY_INLINE void Dots(const float* row, const float* columns, int64_t stride, int64_t depth,
                     float* output) {
  Floats sums[kCount];
  MRT_UNROLL for (Floats& sum : sums) sum = Splat(0);
  ForEachVector(depth, [&](int64_t k, auto lanes) MRT_INLINE_LAMBDA {
    const Floats factor = Load(row + k, lanes);
    MRT_UNROLL for (int i = 0; i < kCount; ++i) {
      if (kLanes >= 8) StreamFrom(columns + i * stride + k);
      sums[i] = hn::MulAdd(factor, Load(columns + i * stride + k, lanes), sums[i]);
    }
  });
  MRT_UNROLL for (int i = 0; i < kCount; ++i) output[i] = hn::ReduceSum(kFloats, sums[i]);
}

template <int kVectors, typename Lanes>
HWY_INLINE void Mix(const float* factors, const Columns& columns, int64_t first, Lanes lanes,
                    float* output) {
  Floats sums[kVectors];
  MRT_UNROLL for (Floats& sum : sums) sum = Splat(0);
  for (int64_t i = 0; i < columns.count; ++i) {
    const float* column = columns.first + i * columns.stride + first;
    MRT_UNROLL for (int v = 0; v < kVectors; ++v) {
      if (v * kLanes % 16 == 0) StreamFrom(column + v * kLanes);
      sums[v] = hn::MulAdd(Splat(factors[i]), Load(column + v * kLanes, lanes), sums[v]);
    }
  }
  MRT_UNROLL for (int v = 0; v < kVectors; ++v) Store(sums[v], output + first + v * kLanes, lanes);
}

// Colours and coordinates are so few that vectors are better laid across the rows.
constexpr int64_t kFewPlanes = 4;

bool SuitsPlanes(const Product& product) {
  const InputRows<float>& input = product.input;
  return product.columns <= kFewPlanes && input.depth <= kFewPlanes && !input.table &&
         !product.residual && input.count >= kLeastPlanarWidth;
}

HWY_NOINLINE void MultiplyPlanes(const Product& product) {
  constexpr int64_t kRun = 256;
  const InputRows<float>& input = product.input;
  float planes[kFewPlanes][kRun], sums[kFewPlanes][kRun];
  const float* const inputs[] = {planes[0], planes[1], planes[2], planes[3]};
  const float no_bias[kFewPlanes] = {};
  for (int64_t next = 0; next < input.count; next += kRun) {
    const int64_t first = std::min(next, input.count - kLeastPlanarWidth);
    const int64_t count = std::min(kRun, input.count - first);
    kernels::Transpose(input.Piece(first, 0), input.stride, count, input.depth, planes[0], kRun);
    kernels::MixLines({inputs, input.depth, count, product.panels, kPanelWidth,
                       product.bias ? product.bias : no_bias, product.columns, sums[0], kRun});
    kernels::Transpose(sums[0], kRun, product.columns, count,
                       product.output + first * product.output_stride, product.output_stride);
  }
}

}  // namespace

void Gemm(const Product& product) {
  const bool by_planes = SuitsPlanes(product);
  by_planes ? MultiplyPlanes(product) : MultiplyTiles(product);
  if (by_planes || product.activation.kind != Activation::kClamp) {
    kernels::Activate(product.activation, product.output, product.input.count, product.columns,
                      product.output_stride);
  }
}

void ThinGemm(const Product& product) {
  const int64_t columns = product.columns;
  if (columns == 1) RunThinTiles<1>(product, 0);
  if constexpr (kMostThinColumns >= 3) {
    if (columns == 3) RunThinTiles<3>(product, 0);
  }
  for (int64_t column = 0; columns % 2 == 0 && column < columns; column += 2)
    RunThinTiles<2>(product, column);
  kernels::Activate(product.activation, product.output, product.input.count, columns,
                    product.output_stride);
}

void DotColumns(const float* row, const Columns& columns, float* output) {
  const int64_t stride = columns.stride;
  int64_t i = 0;
  for (; i + 4 <= columns.count; i += 4) {
    Dots<4>(row, columns.first + i * stride, stride, columns.channels, output + i);
  }
  for (; i < columns.count; ++i) {
    Dots<1>(row, columns.first + i * stride, stride, columns.channels, output + i);
  }
}

void MixColumns(const float* factors, const Columns& columns, float* output) {
  constexpr int kVectors = kLanes == 16 ? 4 : 8, kWidth = kVectors * kLanes;
  int64_t first = 0;
  for (; first + kWidth <= columns.channels; first += kWidth)
    Mix<kVectors>(factors, columns, first, AllLanes(), output);
  ForEachVector(columns.channels - first, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    Mix<1>(factors, columns, first + i, lanes, output);
  });
}

int64_t SpinMultiplyAdds(int64_t rounds) {
  constexpr int kChains = 12;
  Floats chains[kChains];
  MRT_UNROLL for (int i = 0; i < kChains; ++i) chains[i] = Splat(i);
  for (int64_t round = 0; round < rounds; ++round) {
    MRT_UNROLL for (Floats& chain : chains) chain = hn::MulAdd(chain, Splat(0.5F), Splat(1));
  }
  MRT_UNROLL for (const Floats& chain : chains) hwy::PreventElision(hn::ReduceSum(kFloats, chain));
  return rounds * kChains * kLanes;
}

MRT_END_TIER

MRT_EXPORT_KERNEL(Gemm);
MRT_EXPORT_KERNEL(ThinGemm);
MRT_EXPORT_KERNEL(DotColumns);
MRT_EXPORT_KERNEL(MixColumns);
MRT_EXPORT_KERNEL(SpinMultiplyAdds);
