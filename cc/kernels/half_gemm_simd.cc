// Weights stay 32-bit floats, so models need no second set of them. Blocks of both operands are
// narrowed or copied on the way into the first cache, which also leaves one shape of tile.
#include <algorithm>
#include <cstring>
#include <utility>

#include "cc/base/arithmetic.h"
#include "cc/kernels/half_layers.h"
#include "cc/kernels/halves.h"
#include "cc/kernels/simd_depthwise.h"
#include "cc/kernels/simd_math.h"
#include "cc/kernels/simd_tiles.h"

MRT_BEGIN_TIER

#if !defined(MRT_TIER_DOT_PRODUCT)

void HalfGemm(const Product& product) { kernels::Gemm(product); }
const HalfLayers* NativeHalfLayers() { return nullptr; }

#else

namespace {

constexpr int kHalfLanes = 2 * kLanes;
constexpr int kTileRows = 8, kTileVectors = kPanelWidth / kHalfLanes;

// A longer sum would round too much. The two blocks take 30 KB.
constexpr int64_t kBlockDepth = 128, kBlockRows = 13 * kTileRows;

using HalfRow = float16_t[kBlockDepth];
using HalfStep = float16_t[kPanelWidth];

void Narrow(const float* from, int64_t count, float16_t* to) {
  int64_t i = 0;
  for (; i + kHalfLanes <= count; i += kHalfLanes) {
    vst1q_f16(to + i,
              vcvt_high_f16_f32(vcvt_f16_f32(vld1q_f32(from + i)), vld1q_f32(from + i + kLanes)));
  }
  MRT_NO_UNROLL for (; i < count; ++i) to[i] = from[i];
}

void Narrow(const HalfBits* from, int64_t count, float16_t* to) {
  std::memcpy(to, from, count * sizeof *to);
}

constexpr hn::Full128<HalfBits> kEightHalves;

HWY_INLINE Floats ReadFloats(const float* from) { return Load(from); }
HWY_INLINE Floats ReadFloats(const HalfBits* from) {
  return Floats(vcvt_f32_f16(vreinterpret_f16_s16(vld1_s16(from))));
}

HWY_INLINE void WriteFloats(Floats value, float* to) { Store(value, to); }
HWY_INLINE void WriteFloats(Floats value, HalfBits* to) {
  vst1_s16(to, vreinterpret_s16_f16(vcvt_f16_f32(value.raw)));
}

// Clamps have been applied in registers.
void ActivateRest(const Activation& activation, float* data, int64_t rows, int64_t count,
                  int64_t stride) {
  if (activation.kind != Activation::kClamp)
    kernels::Activate(activation, data, rows, count, stride);
}

void ActivateRest(const Activation& activation, HalfBits* data, int64_t rows, int64_t count,
                  int64_t stride) {
  if (activation.kind == Activation::kClamp) return;
  if (count == stride && !activation.slopes) count *= std::exchange(rows, 1);
  constexpr int64_t kPiece = 512;
  float wide[kPiece];
  for (; rows > 0; --rows, data += stride) {
    for (int64_t first = 0; first < count; first += kPiece) {
      const int64_t piece = std::min(kPiece, count - first);
      auto* const halves = reinterpret_cast<uint16_t*>(data + first);
      kernels::WidenHalves(halves, wide, piece);
      kernels::Activate(activation.From(first), wide, 1, piece, piece);
      kernels::NarrowToHalves(wide, halves, piece);
    }
  }
}

// Takes `depth` elements from `start` on, counted through all the pieces of the row.
template <typename T>
void NarrowRow(const InputRows<T>& input, int64_t row, int64_t start, int64_t depth,
               float16_t* to) {
  int64_t tap = start / input.depth, offset = start % input.depth;
  for (int64_t done = 0; done < depth; ++tap, offset = 0) {
    const int64_t count = std::min(depth - done, input.depth - offset);
    Narrow(input.Piece(row, tap) + offset, count, to + done);
    done += count;
  }
}

// The depth is a multiple of kHalfLanes.
HWY_NOINLINE void MultiplyTile(const HalfRow* rows, const HalfStep* steps, int64_t depth,
                               HalfStep* results) {
  float16x8_t sums[kTileRows][kTileVectors] = {};
  MRT_NO_UNROLL for (int64_t k = 0; k < depth; k += kHalfLanes) {
    float16x8_t inputs[kTileRows];
    MRT_UNROLL for (int r = 0; r < kTileRows; ++r) inputs[r] = vld1q_f16(rows[r] + k);
    MRT_UNROLL for (int lane = 0; lane < kHalfLanes; ++lane) {
      ForEachInTile<kTileRows, kTileVectors>([&](int r, int v) MRT_INLINE_LAMBDA {
        const float16x8_t weights = vld1q_f16(steps[k + lane] + v * kHalfLanes);
        sums[r][v] = vfmaq_f16(sums[r][v], weights, vdupq_n_f16(inputs[r][lane]));
      });
    }
  }
  ForEachInTile<kTileRows, kTileVectors>(
      [&](int r, int v) MRT_INLINE_LAMBDA { vst1q_f16(results[r] + v * kHalfLanes, sums[r][v]); });
}

// Adds the sums of `rows` rows of a panel to a bias and to `residual`, and writes them.
template <typename T>
HWY_NOINLINE void FinishPanel(const HalfStep* sums, int64_t rows, const float* bias,
                              const T* residual, int64_t residual_stride, const Activation& clamp,
                              T* output, int64_t output_stride) {
  const Floats low = Splat(clamp.a), high = Splat(clamp.b);
  Floats starts[kPanelVectors];
  MRT_UNROLL for (int v = 0; v < kPanelVectors; ++v) starts[v] = Load(bias + v * kLanes);
  MRT_NO_UNROLL for (int64_t r = 0; r < rows; ++r, output += output_stride) {
    Floats values[kPanelVectors];
    MRT_UNROLL for (int v = 0; v < kPanelVectors; ++v) values[v] =
        starts[v] + Floats(vcvt_f32_f16(vld1_f16(sums[r] + v * kLanes)));
    if (residual) {
      MRT_UNROLL for (int v = 0; v < kPanelVectors; ++v) values[v] +=
          ReadFloats(residual + r * residual_stride + v * kLanes);
    }
    MRT_UNROLL for (int v = 0; v < kPanelVectors; ++v)
        WriteFloats(Clamped(values[v], low, high), output + v * kLanes);
  }
}

// `last` says what the sums start from. A panel that is not whole goes through a buffer.
template <typename T>
void Finish(const ProductOf<T>& last, const float* bias, const HalfStep* sums, int64_t row,
            int64_t rows, int64_t column) {
  const T* residual = last.residual ? last.residual + row * last.residual_stride + column : nullptr;
  T* const output = last.output + row * last.output_stride + column;
  const int64_t columns = last.columns - column;
  if (columns >= kPanelWidth)
    return FinishPanel(sums, rows, bias, residual, last.residual_stride, last.activation, output,
                       last.output_stride);
  T whole[kTileRows][kPanelWidth] = {};
  MRT_NO_UNROLL for (int64_t r = 0; residual && r < rows; ++r)
      std::memcpy(whole[r], residual + r * last.residual_stride, columns * sizeof(T));
  FinishPanel(sums, rows, bias, residual ? whole[0] : nullptr, kPanelWidth, last.activation,
              whole[0], kPanelWidth);
  MRT_NO_UNROLL for (int64_t r = 0; r < rows; ++r)
      std::memcpy(output + r * last.output_stride, whole[r], columns * sizeof(T));
}

template <typename T>
void MultiplyBlock(const ProductOf<T>& product, int64_t first_row, int64_t rows, int64_t start) {
  const int64_t whole_depth = product.input.taps * product.input.depth;
  const int64_t depth = std::min(kBlockDepth, whole_depth - start);
  const int64_t padded_depth = RoundUp(depth, kHalfLanes);
  ProductOf<T> last = product;
  if (start > 0) {
    last.bias = nullptr;
    last.residual = product.output;
    last.residual_stride = product.output_stride;
  }
  if (start + depth < whole_depth || !product.activation.Clamps()) last.activation = {};

  HalfRow inputs[kBlockRows];
  for (int64_t r = 0; r < RoundUp(rows, kTileRows); ++r) {
    NarrowRow(product.input, first_row + std::min(r, rows - 1), start, depth, inputs[r]);
    std::fill(inputs[r] + depth, inputs[r] + padded_depth, 0);
  }
  HalfStep steps[kBlockDepth], sums[kTileRows];
  for (int64_t k = depth; k < padded_depth; ++k) std::fill_n(steps[k], kPanelWidth, 0);
  for (int64_t column = 0; column < product.columns; column += kPanelWidth) {
    const float* panel =
        product.panels + column * (whole_depth + product.unread_depth) + start * kPanelWidth;
    for (int64_t k = 0; k < depth; ++k) Narrow(panel + k * kPanelWidth, kPanelWidth, steps[k]);
    float bias[kPanelWidth] = {};
    if (last.bias)
      std::copy_n(last.bias + column, std::min(kPanelWidth, product.columns - column), bias);
    for (int64_t r = 0; r < rows; r += kTileRows) {
      MultiplyTile(inputs + r, steps, padded_depth, sums);
      Finish(last, bias, sums, first_row + r, std::min<int64_t>(kTileRows, rows - r), column);
    }
  }
}

template <typename T>
void MultiplyInHalves(const ProductOf<T>& product) {
  const InputRows<T>& input = product.input;
  for (int64_t row = 0; row < input.count; row += kBlockRows) {
    for (int64_t start = 0; start < input.taps * input.depth; start += kBlockDepth)
      MultiplyBlock(product, row, std::min(kBlockRows, input.count - row), start);
  }
  ActivateRest(product.activation, product.output, input.count, product.columns,
               product.output_stride);
}

struct HalfArithmetic {
  using Line = DepthwiseLine<HalfBits, HalfBits>;
  using Sum = float16x8_t;
  static constexpr int kWidth = kHalfLanes;

  HWY_INLINE Sum ReadInput(const HalfBits* from, auto lanes) const {
    return vreinterpretq_f16_s16(LoadLanes(kEightHalves, from, lanes).raw);
  }
  HWY_INLINE Sum ReadWeights(const HalfBits* from, auto lanes) const {
    return ReadInput(from, lanes);
  }
  HWY_INLINE Sum Start(ptrdiff_t channel, auto lanes) const {
    return ReadInput(bias + channel, lanes);
  }
  static HWY_INLINE Sum MulAdd(Sum input, Sum weight, Sum sum) {
    return vfmaq_f16(sum, input, weight);
  }
  HWY_INLINE void Write(Sum sum, ptrdiff_t, HalfBits* to, auto lanes) const {
    const Sum clamped = vminq_f16(vmaxq_f16(sum, vdupq_n_f16(low)), vdupq_n_f16(high));
    StoreLanes(hn::Vec128<HalfBits>(vreinterpretq_s16_f16(clamped)), kEightHalves, to, lanes);
  }

  const HalfBits* bias;
  float16_t low;
  float16_t high;
};

void DepthwiseInHalves(const HalfArithmetic::Line& line, const HalfBits* bias,
                       const Activation& activation) {
  const Activation clamp = activation.kind == Activation::kClamp ? activation : Activation();
  DepthwiseLoops<HalfArithmetic>::Run(
      line, {bias, static_cast<float16_t>(clamp.a), static_cast<float16_t>(clamp.b)});
  ActivateRest(activation, line.output, line.x.output, line.channels, line.output_stride);
}

}  // namespace

void HalfGemm(const Product& product) { MultiplyInHalves(product); }

const HalfLayers* NativeHalfLayers() {
  static constexpr HalfLayers kLayers = {MultiplyInHalves<HalfBits>, DepthwiseInHalves};
  return &kLayers;
}

#endif

MRT_END_TIER

MRT_EXPORT_KERNEL(HalfGemm);
MRT_EXPORT_KERNEL(NativeHalfLayers);
