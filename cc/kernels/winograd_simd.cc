// The polynomials are evaluated at 0, +-a, +-b and infinity, with a = sqrt(1/2) and b = sqrt(2).
// That takes no more work than the usual 1 and 2, and rounds less. The interpolation's divisors are
// left to the output transform, where they cost nothing.
#include "cc/kernels/winograd.h"

#include <algorithm>
#include <array>

#include "cc/kernels/layout.h"
#include "cc/kernels/simd_math.h"

MRT_BEGIN_TIER
namespace {

constexpr float kA = 0.707106781F, kB = 1.41421356F;
constexpr float kDivisorA = -1.5F, kDivisorB = 6;

template <size_t kCount>
using Line = std::array<Floats, kCount>;

HWY_INLINE Floats Plus(Floats sum, float factor, Floats x) {
  return hn::MulAdd(Splat(factor), x, sum);
}
HWY_INLINE Floats Minus(Floats sum, float factor, Floats x) {
  return hn::NegMulAdd(Splat(factor), x, sum);
}

struct InputTransform {
  static constexpr int kFrom = 6, kTo = 6;
  static HWY_INLINE Line<6> Apply(const Line<6>& d) {
    const Floats even_a = Minus(d[4], 2, d[2]), odd_a = Minus(d[3], 2, d[1]);
    const Floats even_b = Minus(d[4], 0.5F, d[2]), odd_b = Minus(d[3], 0.5F, d[1]);
    return {Minus(d[0] + d[4], 2.5F, d[2]), Plus(even_a, kA, odd_a),
            Minus(even_a, kA, odd_a),       Plus(even_b, kB, odd_b),
            Minus(even_b, kB, odd_b),       Minus(d[1] + d[5], 2.5F, d[3])};
  }
};

struct WeightTransform {
  static constexpr int kFrom = 3, kTo = 6;
  static HWY_INLINE Line<6> Apply(const Line<3>& g) {
    const Floats even_a = Plus(g[0], 0.5F, g[2]), even_b = Plus(g[0], 2, g[2]);
    return {g[0],
            Plus(even_a, kA, g[1]),
            Minus(even_a, kA, g[1]),
            Plus(even_b, kB, g[1]),
            Minus(even_b, kB, g[1]),
            g[2]};
  }
};

struct OutputTransform {
  static constexpr int kFrom = 6, kTo = 4;
  static HWY_INLINE Line<4> Apply(const Line<6>& m) {
    const Floats even_a = m[1] + m[2], odd_a = m[1] - m[2];
    const Floats even_b = m[3] + m[4], odd_b = m[3] - m[4];
    return {Plus(Plus(m[0], 1 / kDivisorA, even_a), 1 / kDivisorB, even_b),
            Plus(odd_a * Splat(kA / kDivisorA), kB / kDivisorB, odd_b),
            Plus(even_a * Splat(0.5F / kDivisorA), 2 / kDivisorB, even_b),
            Plus(Plus(m[5], 0.5F * kA / kDivisorA, odd_a), 2 * kB / kDivisorB, odd_b)};
  }
};

// Along the rows and then down the columns of load(row, column), into store(row, column, value).
template <typename Transform, typename Source, typename Sink>
HWY_INLINE void TransformSquare(const Source& load, const Sink& store) {
  Line<Transform::kTo> rows[Transform::kFrom];
  Line<Transform::kFrom> line;
  MRT_UNROLL for (int row = 0; row < Transform::kFrom; ++row) {
    MRT_UNROLL for (int i = 0; i < Transform::kFrom; ++i) line[i] = load(row, i);
    rows[row] = Transform::Apply(line);
  }
  MRT_UNROLL for (int column = 0; column < Transform::kTo; ++column) {
    MRT_UNROLL for (int i = 0; i < Transform::kFrom; ++i) line[i] = rows[i][column];
    const Line<Transform::kTo> results = Transform::Apply(line);
    MRT_UNROLL for (int i = 0; i < Transform::kTo; ++i) store(i, column, results[i]);
  }
}

// Where a tile's first output pixel is.
struct Corner {
  Corner(const Window& window, int64_t tile) {
    const int64_t across = WinogradTiles::Along(window.x), down = WinogradTiles::Along(window.y);
    image = tile / across / down;
    y = tile / across % down * kWinogradTile;
    x = tile % across * kWinogradTile;
  }

  int64_t image, y, x;
};

}  // namespace

void WinogradInput(const WinogradTiles& tiles, const float* image, int64_t pixel_stride,
                   int64_t channels, WinogradMatrices to) {
  const Axis y = tiles.window.y, x = tiles.window.x;
  for (int64_t tile = 0; tile < tiles.count; ++tile) {
    const Corner corner(tiles.window, tiles.first + tile);
    const float* pixels[6][6];
    for (int i = 0; i < 6; ++i) {
      for (int j = 0; j < 6; ++j) {
        const int64_t row = corner.y - y.padding + i, column = corner.x - x.padding + j;
        pixels[i][j] =
            y.Contains(row) && x.Contains(column)
                ? image + ((corner.image * y.input + row) * x.input + column) * pixel_stride
                : nullptr;
      }
    }
    ForEachWholeVector(channels, [&](int64_t channel) MRT_INLINE_LAMBDA {
      TransformSquare<InputTransform>(
          [&](int i, int j)
              MRT_INLINE_LAMBDA { return pixels[i][j] ? Load(pixels[i][j] + channel) : Splat(0); },
          [&](int i, int j, Floats value)
              MRT_INLINE_LAMBDA { Store(value, to[6 * i + j] + tile * channels + channel); });
    });
  }
}

void WinogradWeights(const float* panel, int64_t tap_stride, int64_t depth, WinogradMatrices to) {
  MRT_NO_UNROLL for (int64_t k = 0; k < depth * kPanelWidth; k += kLanes) {
    TransformSquare<WeightTransform>(
        [&](int i, int j) MRT_INLINE_LAMBDA { return Load(panel + (3 * i + j) * tap_stride + k); },
        [&](int i, int j, Floats value) MRT_INLINE_LAMBDA { Store(value, to[6 * i + j] + k); });
  }
}

void WinogradOutput(const WinogradTiles& tiles, WinogradMatrices from,
                    const WinogradResult& arguments) {
  const WinogradResult result = arguments;  // A copy, which no store can alias.
  const Activation clamp =
      result.activation.kind == Activation::kClamp ? result.activation : Activation();
  const int64_t height = tiles.window.y.output, width = tiles.window.x.output;
  for (int64_t tile = 0; tile < tiles.count; ++tile) {
    const Corner corner(tiles.window, tiles.first + tile);
    const int64_t first = (corner.image * height + corner.y) * width + corner.x;
    const int64_t rows = std::min(kWinogradTile, height - corner.y),
                  columns = std::min(kWinogradTile, width - corner.x);
    ForEachWholeVector(result.channels, [&](int64_t channel) MRT_INLINE_LAMBDA {
      const Floats bias = Load(result.bias + channel);
      TransformSquare<OutputTransform>(
          [&](int i, int j) MRT_INLINE_LAMBDA {
            return Load(from[6 * i + j] + tile * result.channels + channel);
          },
          [&](int i, int j, Floats value) MRT_INLINE_LAMBDA {
            if (i >= rows || j >= columns) return;
            const int64_t pixel = first + i * width + j;
            value += bias;
            if (result.residual)
              value += Load(result.residual + pixel * result.residual_stride + channel);
            Store(Clamped(value, Splat(clamp.a), Splat(clamp.b)),
                  result.output + pixel * result.output_stride + channel);
          });
    });
    for (int64_t i = 0; result.activation.kind != Activation::kClamp && i < rows; ++i) {
      kernels::Activate(result.activation,
                        result.output + (first + i * width) * result.output_stride, columns,
                        result.channels, result.output_stride);
    }
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(WinogradInput);
MRT_EXPORT_KERNEL(WinogradWeights);
MRT_EXPORT_KERNEL(WinogradOutput);
