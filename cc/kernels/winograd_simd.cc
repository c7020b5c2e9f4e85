// The polynomials are evaluated at 0, +-a, +-b and infinity, with a = sqrt(1/2) and b = sqrt(2).
// That takes no more work than the usual 1 and 2, and rounds less. The interpolation's divisors are
// left to the output transform, where they cost nothing.
#include "cc/kernels/winograd.h"

#include <algorithm>
#include <array>

#include "cc/kernels/layout.h"
#include "cc/kernels/simd_math.h"
#include "cc/kernels/simd_tiles.h"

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

template <typename Transform>
HWY_INLINE void TransformWith(const auto& load, const auto& store) {
  TransformSquare<Transform::kFrom, Transform::kTo>(
      [](const auto& line) MRT_INLINE_LAMBDA { return Transform::Apply(line); }, load, store);
}

#if defined(MRT_TIER_AVX512)

// One row of positions. Meanwhile it fetches its share of the next panel.
template <int kRow>
void MultiplyRow(const WinogradGroupProduct& product) {
  constexpr int kFetchStep = 9 * sizeof(Floats) / 6, kRowSize = 6 * kWinogradGroup;
  const int64_t depth = product.channels, tap_stride = depth * kPanelWidth;
  const float* taps = product.panel;
  const float* inputs = product.inputs + kRow * depth * kRowSize;
  uintptr_t ahead = reinterpret_cast<uintptr_t>(taps + 9 * tap_stride) + kRow * depth * kFetchStep;
  Floats sums[6][kWinogradGroup];
  Clear(sums);
  MRT_NO_UNROLL for (int64_t k = 0; k < depth; ++k, taps += kPanelWidth, inputs += kRowSize) {
    Line<3> row;
    MRT_UNROLL for (int x = 0; x < 3; ++x) {
      const auto tap = [&](int y)
                           MRT_INLINE_LAMBDA { return Load(taps + (3 * y + x) * tap_stride); };
      row[x] = WeightTransform::Apply({tap(0), tap(1), tap(2)})[kRow];
    }
    const Line<6> weights = WeightTransform::Apply(row);
    ForEachInTile<6, kWinogradGroup>([&](int i, int tile) MRT_INLINE_LAMBDA {
      sums[i][tile] =
          hn::MulAdd(weights[i], Splat(inputs[i * kWinogradGroup + tile]), sums[i][tile]);
    });
    Prefetch(ahead);
    Prefetch(ahead + kFetchStep / 2);
    ahead += kFetchStep;
  }
  ForEachInTile<6, kWinogradGroup>([&, to = product.sums](int i, int tile) MRT_INLINE_LAMBDA {
    Store(sums[i][tile], to[6 * kRow + i] + tile * kPanelWidth);
  });
}

void MultiplyGroup(const WinogradGroupProduct& product) {
  for (const auto multiply : {MultiplyRow<0>, MultiplyRow<1>, MultiplyRow<2>, MultiplyRow<3>,
                              MultiplyRow<4>, MultiplyRow<5>})
    multiply(product);
}

#else

constexpr WinogradGroupFunction MultiplyGroup = nullptr;

#endif

// Calls visit(channel, lanes). Only the widest vectors can have more lanes than there are channels.
HWY_INLINE void ForEachChannelVector(int64_t channels, const auto& visit) {
  if constexpr (kLanes > kWinogradChannels) {
    if (channels < kLanes) return visit(0, channels);
  }
  ForEachWholeVector(channels,
                     [&](int64_t channel) MRT_INLINE_LAMBDA { visit(channel, AllLanes()); });
}

HWY_INLINE void Finish(Floats sum, const WinogradResult& result, const Activation& clamp,
                       int64_t pixel, int64_t channel, auto lanes) {
  if (result.residual)
    sum += Load(result.residual + pixel * result.residual_stride + channel, lanes);
  Store(Clamped(sum, Splat(clamp.a), Splat(clamp.b)),
        result.output + pixel * result.output_stride + channel, lanes);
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
    ForEachChannelVector(channels, [&](int64_t channel, auto lanes) MRT_INLINE_LAMBDA {
      TransformWith<InputTransform>(
          [&](int i, int j) MRT_INLINE_LAMBDA {
            return pixels[i][j] ? Load(pixels[i][j] + channel, lanes) : Splat(0);
          },
          [&](int i, int j, Floats value) MRT_INLINE_LAMBDA {
            Store(value, to[6 * i + j] + tile * channels + channel, lanes);
          });
    });
  }
}

void WinogradWeights(const float* panel, int64_t tap_stride, int64_t depth, WinogradMatrices to) {
  MRT_NO_UNROLL for (int64_t k = 0; k < depth * kPanelWidth; k += kLanes) {
    TransformWith<WeightTransform>(
        [&](int i, int j) MRT_INLINE_LAMBDA { return Load(panel + (3 * i + j) * tap_stride + k); },
        [&](int i, int j, Floats value) MRT_INLINE_LAMBDA { Store(value, to[6 * i + j] + k); });
  }
}

WinogradGroupFunction WinogradGroupMultiplier() { return MultiplyGroup; }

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
    ForEachChannelVector(result.channels, [&](int64_t channel, auto lanes) MRT_INLINE_LAMBDA {
      const Floats bias = Load(result.bias + channel, lanes);
      TransformWith<OutputTransform>(
          [&](int i, int j) MRT_INLINE_LAMBDA {
            return Load(from[6 * i + j] + tile * result.channels + channel, lanes);
          },
          [&](int i, int j, Floats value) MRT_INLINE_LAMBDA {
            if (i >= rows || j >= columns) return;
            Finish(value + bias, result, clamp, first + i * width + j, channel, lanes);
          });
    });
  }
  // By the rows of neighbouring tiles together, once their stores have landed.
  for (int64_t tile = 0, run; result.activation.kind != Activation::kClamp && tile < tiles.count;
       tile += run) {
    const Corner corner(tiles.window, tiles.first + tile);
    run = std::min(tiles.count - tile,
                   WinogradTiles::Along(tiles.window.x) - corner.x / kWinogradTile);
    for (int64_t y = corner.y; y < std::min(corner.y + kWinogradTile, height); ++y) {
      kernels::Activate(
          result.activation,
          result.output + ((corner.image * height + y) * width + corner.x) * result.output_stride,
          std::min(run * kWinogradTile, width - corner.x), result.channels, result.output_stride);
    }
  }
}

void LineInput(const WinogradTiles& tiles, const float* image, int64_t pixel_stride,
               int64_t channels, WinogradMatrices to) {
  const Window& window = tiles.window;
  const Axis x = window.x;
  const int64_t along = LineTiles::Along(x), triples = LineTiles::Triples(x),
                depth = LineTiles::Pieces(window) * channels;
  for (int64_t done = 0, run; done < tiles.count; done += run) {
    const int64_t line = (tiles.first + done) / along, first = (tiles.first + done) % along;
    run = std::min(tiles.count - done, along - first);
    for (int64_t piece = 0; piece * channels < depth; ++piece) {
      const int64_t row = piece / triples, tap = piece % triples * 3;
      const int64_t source = window.SourceLine(line, row / window.y.kernel, row % window.y.kernel);
      for (int64_t tile = 0; tile < run; ++tile) {
        const float* pixels[6];
        const int64_t start = x.Source(LineTiles::Start(x, first + tile), tap);
        MRT_UNROLL for (int i = 0; i < 6; ++i) {
          const int64_t column = start + i * x.dilation;
          pixels[i] = source >= 0 && x.Contains(column)
                          ? image + (source * x.input + column) * pixel_stride
                          : nullptr;
        }
        const int64_t offset = (done + tile) * depth + piece * channels;
        ForEachChannelVector(channels, [&](int64_t channel, auto lanes) MRT_INLINE_LAMBDA {
          Line<6> values;
          MRT_UNROLL for (int i = 0; i < 6; ++i) values[i] =
              pixels[i] ? Load(pixels[i] + channel, lanes) : Splat(0);
          values = InputTransform::Apply(values);
          MRT_UNROLL for (int i = 0; i < 6; ++i) Store(values[i], to[i] + offset + channel, lanes);
        });
      }
    }
  }
}

void LineWeights(const float* panel, int64_t tap_stride, int64_t taps, int64_t depth,
                 WinogradMatrices to) {
  MRT_NO_UNROLL for (int64_t k = 0; k < depth * kPanelWidth; k += kLanes) {
    const auto tap = [&](int i) MRT_INLINE_LAMBDA {
      return i < taps ? Load(panel + i * tap_stride + k) : Splat(0);
    };
    const Line<6> values = WeightTransform::Apply({Load(panel + k), tap(1), tap(2)});
    MRT_UNROLL for (int i = 0; i < 6; ++i) Store(values[i], to[i] + k);
  }
}

void LineOutput(const WinogradTiles& tiles, WinogradMatrices from,
                const WinogradResult& arguments) {
  const WinogradResult result = arguments;  // A copy, which no store can alias.
  const bool clamps = result.activation.kind == Activation::kClamp;
  const Activation clamp = clamps ? result.activation : Activation();
  const Axis x = tiles.window.x;
  const int64_t along = LineTiles::Along(x);
  for (int64_t tile = 0; tile < tiles.count; ++tile) {
    const int64_t start = LineTiles::Start(x, (tiles.first + tile) % along);
    const int64_t first = (tiles.first + tile) / along * x.output + start;
    int64_t count = kWinogradTile;
    while (count > 0 && start + (count - 1) * x.dilation >= x.output) --count;
    if (count == 0) continue;
    ForEachChannelVector(result.channels, [&](int64_t channel, auto lanes) MRT_INLINE_LAMBDA {
      Line<6> sums;
      MRT_UNROLL for (int i = 0; i < 6; ++i) sums[i] =
          Load(from[i] + tile * result.channels + channel, lanes);
      const Line<4> values = OutputTransform::Apply(sums);
      const Floats bias = Load(result.bias + channel, lanes);
      MRT_UNROLL for (int i = 0; i < 4; ++i) {
        if (i < count)
          Finish(values[i] + bias, result, clamp, first + i * x.dilation, channel, lanes);
      }
    });
    if (clamps) continue;
    kernels::Activate(result.activation, result.output + first * result.output_stride, count,
                      result.channels, x.dilation * result.output_stride);
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(WinogradInput);
MRT_EXPORT_KERNEL(WinogradWeights);
MRT_EXPORT_KERNEL(WinogradGroupMultiplier);
MRT_EXPORT_KERNEL(WinogradOutput);
MRT_EXPORT_KERNEL(LineInput);
MRT_EXPORT_KERNEL(LineWeights);
MRT_EXPORT_KERNEL(LineOutput);
