// The transforms of Winograd's F(4x4, 3x3), which computes a tile of 4x4 outputs from 6x6 inputs
// with 36 multiplications instead of 144. Between the transforms lie 36 matrix products, one for
// each position of the 6x6. A transform needs at least kWinogradChannels.
#pragma once

#include <cstdint>

#include "cc/base/arithmetic.h"
#include "cc/kernels/elementwise.h"
#include "cc/kernels/window.h"

namespace mrt::kernels {

inline constexpr int64_t kWinogradTile = 4;
inline constexpr int64_t kWinogradPositions = 36;
inline constexpr int64_t kWinogradChannels = 8;

// Some of the tiles that cover the output of a 3x3 window of stride 1, numbered in row-major order
// through the batch.
struct WinogradTiles {
  static int64_t Along(const Axis& axis) {
    return (axis.output + kWinogradTile - 1) / kWinogradTile;
  }
  static int64_t Total(const Window& window) {
    return window.batch * Along(window.y) * Along(window.x);
  }

  const Window& window;
  int64_t first;
  int64_t count;
};

// A matrix for each position, `stride` apart.
struct WinogradMatrices {
  float* operator[](int64_t position) const { return first + position * stride; }

  float* first;
  int64_t stride;
};

// Writes matrices [tile][channel].
extern const Kernel<void(const WinogradTiles& tiles, const float* image, int64_t pixel_stride,
                         int64_t channels, WinogradMatrices to)>
    WinogradInput;

// Writes panels of `depth` steps, from nine such that are `tap_stride` apart.
extern const Kernel<void(const float* panel, int64_t tap_stride, int64_t depth,
                         WinogradMatrices to)>
    WinogradWeights;

// With few tiles, storing the transformed weights costs more than multiplying by them. This forms
// them in registers, and does all 36 products for one panel and kWinogradGroup tiles.
inline constexpr int64_t kWinogradGroup = 4;
struct WinogradGroupProduct {
  const float* inputs;  // [6 rows of positions][channels][6 positions][tile]
  const float* panel;
  int64_t channels;
  WinogradMatrices sums;  // [tile][kPanelWidth]
};

// Null on the tiers that lack the registers for it, which are all of ARM's.
#if defined(__x86_64__)
inline constexpr bool kMayMultiplyGroups = true;
#else
inline constexpr bool kMayMultiplyGroups = false;
#endif
using WinogradGroupFunction = void (*)(const WinogradGroupProduct& product);
extern const Kernel<WinogradGroupFunction()> WinogradGroupMultiplier;

// The images are channels-last, and their pointers are to the first of `channels`.
struct WinogradResult {
  int64_t channels;
  const float* bias;
  const float* residual;  // May be null.
  int64_t residual_stride;
  float* output;
  int64_t output_stride;
  Activation activation;
};

// Reads matrices [tile][channel].
extern const Kernel<void(const WinogradTiles& tiles, WinogradMatrices from,
                         const WinogradResult& result)>
    WinogradOutput;

// F(4, 3) along the lines alone serves any other window of stride 1 there, with half the
// multiplications. It has six positions. Each row of the filter is cut into triples of taps, and
// the depth runs over rows, triples and channels. A tile's four outputs lie a dilation apart.
inline constexpr int64_t kLinePositions = 6;

struct LineTiles {
  static int64_t Along(const Axis& x) {
    return DivideRoundingUp(x.output, kWinogradTile * x.dilation) * x.dilation;
  }
  static int64_t Total(const Window& window) { return window.output_lines() * Along(window.x); }
  static int64_t Triples(const Axis& x) { return DivideRoundingUp(x.kernel, 3); }
  static int64_t Pieces(const Window& window) {
    return window.z.kernel * window.y.kernel * Triples(window.x);
  }
  // The first output of a line's tile.
  static int64_t Start(const Axis& x, int64_t tile) {
    return tile + (kWinogradTile - 1) * (x.dilation == 1 ? tile : tile - tile % x.dilation);
  }
};

// As WinogradInput and WinogradOutput, for those tiles.
extern const Kernel<void(const WinogradTiles& tiles, const float* image, int64_t pixel_stride,
                         int64_t channels, WinogradMatrices to)>
    LineInput;
extern const Kernel<void(const WinogradTiles& tiles, WinogradMatrices from,
                         const WinogradResult& result)>
    LineOutput;

// Writes panels of `depth` steps, from those of up to three taps that are `tap_stride` apart.
extern const Kernel<void(const float* panel, int64_t tap_stride, int64_t taps, int64_t depth,
                         WinogradMatrices to)>
    LineWeights;

}  // namespace mrt::kernels
