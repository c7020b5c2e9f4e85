// Between floats and their small forms, in registers.
#include <bit>
#include <cmath>

#include "cc/kernels/simd_small.h"

MRT_BEGIN_TIER
namespace {

constexpr int kStepsAtOnce = 8;

// Step `step` of eight that start at `from`, for vector `v` of the panel.
template <Element kElement>
HWY_INLINE Floats ElementsAt(const uint8_t* from, int step, int v) {
  constexpr int kBits = BitsOf(kElement);
  const auto* halves = reinterpret_cast<const uint16_t*>(from) + step * kPanelWidth + v * kLanes;
  if constexpr (kElement == Element::kBFloat16) {
    return LoadBFloat16(halves);
  } else if constexpr (kElement == Element::kFloat16) {
    const hn::Rebind<hwy::float16_t, decltype(kFloats)> tag;
    return hn::PromoteTo(kFloats, hn::BitCast(tag, hn::LoadU(kLaneHalves, halves)));
  } else {
    const int line = kBits == 8 ? step / 4 : 0;
    const int lowest_bit = step % 4 * 8 + (kBits == 4 ? step / 4 * 4 : 0);
    const Ints words =
        LoadInts(reinterpret_cast<const int32_t*>(from + line * kLineBytes) + v * kLanes);
    return hn::ConvertTo(
        kFloats, hn::ShiftRight<32 - kBits>(hn::ShiftLeftSame(words, 32 - kBits - lowest_bit)));
  }
}

// Calls visit(first, step, v, weights) for all of one panel, but for its depth scales. The place in
// the depth is first + step, of which the step is a constant.
template <Element kElement, typename Visitor>
HWY_INLINE void ForEachWeight(const SmallPanels panel, const Visitor& visit) {
  constexpr int64_t kBytesAtOnce = BlockBytes(kElement) * kStepsAtOnce / kBlockDepth;
  const uint8_t* from = panel.elements;
  for (int64_t span = 0, first = 0; first < panel.blocks * kBlockDepth; ++span) {
    Floats scales[kPanelVectors], offsets[kPanelVectors];
    MRT_UNROLL for (int v = 0; v < kPanelVectors; ++v) {
      const int64_t lane = v * kLanes, place = span * kPanelWidth;
      scales[v] = panel.maps ? Load(panel.maps + 2 * place + lane)
                             : LoadBFloat16(panel.block_scales + place + lane);
      offsets[v] = panel.maps ? Load(panel.maps + 2 * place + kPanelWidth + lane) : Splat(0);
    }
    const int64_t end = first + panel.span * kBlockDepth;
    MRT_NO_UNROLL for (; first < end; first += kStepsAtOnce, from += kBytesAtOnce) {
      MRT_UNROLL for (int64_t i = 0; i < kBytesAtOnce; i += kLineBytes) StreamFrom(from + i);
      MRT_UNROLL for (int step = 0; step < kStepsAtOnce; ++step) {
        MRT_UNROLL for (int v = 0; v < kPanelVectors; ++v) {
          visit(first, step, v,
                hn::MulAdd(ElementsAt<kElement>(from, step, v), scales[v], offsets[v]));
        }
      }
    }
  }
}

template <Element kElement>
struct OnePanel {
  static void Widen(const SmallPanels& panel, float* to) {
    const float* depth_scales = panel.depth_scales;
    ForEachWeight<kElement>(panel,
                            [&](int64_t first, int step, int v, Floats weights) MRT_INLINE_LAMBDA {
                              if (BitsOf(kElement) < 16 && depth_scales)
                                weights *= Splat(depth_scales[first + step]);
                              Store(weights, to + (first + step) * kPanelWidth + v * kLanes);
                            });
  }

  static void Multiply(const SmallPanels& panel, const float* row, Floats* totals) {
    constexpr int kChains = kPanelVectors > 2 ? 2 : 4;  // To hide the latency of a sum.
    Floats sums[kChains * kPanelVectors];
    MRT_UNROLL for (Floats& sum : sums) sum = Splat(0);
    ForEachWeight<kElement>(panel,
                            [&](int64_t first, int step, int v, Floats weights) MRT_INLINE_LAMBDA {
                              Floats& sum = sums[step % kChains * kPanelVectors + v];
                              sum = hn::MulAdd(weights, Splat(row[first + step]), sum);
                            });
    MRT_UNROLL for (int i = kChains * kPanelVectors - 1; i >= kPanelVectors; --i) {
      sums[i - kPanelVectors] += sums[i];
    }
    MRT_UNROLL for (int v = 0; v < kPanelVectors; ++v) totals[v] = sums[v];
  }
};

struct PanelFunctions {
  void (*widen)(const SmallPanels&, float*);
  void (*multiply)(const SmallPanels&, const float*, Floats*);
};

template <Element... kElements>
constexpr PanelFunctions kFunctionsOf[] = {
    {OnePanel<kElements>::Widen, OnePanel<kElements>::Multiply}...};

const PanelFunctions& FunctionsFor(Element element) {
  using enum Element;
  return kFunctionsOf<kFloat16, kBFloat16, kInt8, kInt4>[static_cast<int>(element)];
}

}  // namespace

void WidenPanels(const SmallPanels& weights, int64_t columns, int64_t depth, float* panels) {
  for (int64_t column = 0; column < columns; column += kPanelWidth)
    FunctionsFor(weights.element).widen(weights.From(column), panels + column * depth);
}

void WideningGemm(const SmallPanels& weights, const Product& product) {
  const auto multiply = FunctionsFor(weights.element).multiply;
  for (int64_t column = 0; column < product.columns; column += kPanelWidth) {
    const SmallPanels panel = weights.From(column);
    for (int64_t row = 0; row < product.input.count; ++row) {
      Floats sums[kPanelVectors];
      multiply(panel, product.input.Piece(row, 0), sums);
      FinishRow(product, row, column, kPanelWidth, sums);
    }
  }
  kernels::Activate(product.activation, product.output, product.input.count, product.columns,
                    product.output_stride);
}

void RoundInput(const float* row, const float* depth_scales, int64_t depth, InputBlock* blocks) {
  constexpr int kVectors = kBlockDepth / kLanes;
  constexpr float kLeastMagnitude = 0x1p-100F;  // Its reciprocal stays finite.
  const hn::Rebind<int8_t, decltype(kInts)> lane_levels;
  for (int64_t first = 0; first < depth; first += kBlockDepth, ++blocks) {
    float padded[kBlockDepth];
    const float* from = row + first;
    if (first + kBlockDepth > depth) {
      for (int64_t k = 0; k < kBlockDepth; ++k) padded[k] = first + k < depth ? from[k] : 0;
      from = padded;
    }
    // As integers, magnitudes are in order, and NaN is the largest.
    Floats values[kVectors];
    Ints largest = hn::BitCast(kInts, Splat(kLeastMagnitude)), sum = SplatInt(0);
    MRT_UNROLL for (int64_t v = 0; v < kVectors; ++v) {
      values[v] = Load(from + v * kLanes) * Load(depth_scales + first + v * kLanes);
      largest = hn::Max(largest, hn::BitCast(kInts, hn::Abs(values[v])));
    }
    const float magnitude = std::bit_cast<float>(hn::ReduceMax(kInts, largest));
    const bool is_finite = std::isfinite(magnitude);
    const Floats inverse = Splat(127 / magnitude);
    MRT_UNROLL for (int64_t v = 0; v < kVectors; ++v) {
      const Ints levels = is_finite ? hn::NearestInt(values[v] * inverse) : SplatInt(0);
      hn::StoreU(hn::DemoteTo(lane_levels, levels), lane_levels, blocks->levels + v * kLanes);
      sum += levels;
    }
    blocks->scale = is_finite ? magnitude * (1.0F / 127) : NAN;
    blocks->level_sum = hn::ReduceSum(kInts, sum);
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(WidenPanels);
MRT_EXPORT_KERNEL(WideningGemm);
MRT_EXPORT_KERNEL(RoundInput);
