// A 3x3 convolution of bytes at stride 1 by Winograd's F(2x2, 3x3), which takes 16 multiplications
// for 36. In integers it is exact, so the result is that of ByteGemm.
#pragma once

#include "cc/kernels/byte_gemm.h"
#include "cc/kernels/window.h"

namespace mrt::kernels {

// Some tiles of 2x2 outputs, numbered in row-major order through the batch, and some columns.
struct ByteTiles {
  static constexpr int64_t kPositions = 16, kMostStripColumns = 4 * kPanelWidth;

  // Four times a sum must fit 32 bits.
  static bool Takes(int64_t channels) {
    return channels >= 32 && channels <= 1024 && channels % kBytesPerStep == 0;
  }
  static int64_t Along(const Axis& axis) { return (axis.output + 1) / 2; }
  // The elements of the product's room.
  static int64_t Room(int64_t tiles, int64_t channels) {
    return kPositions *
           ((tiles + kMostStripColumns) * channels + 2 * tiles * kMostStripColumns + 3 * kSkew);
  }
  static constexpr int64_t kSkew = 32;  // Keeps the positions' matrices from evicting each other.

  const Window& window;
  int64_t first;
  int64_t count;
};

// The product's input is the whole image, with a row for each pixel, and its bytes the whole
// output. The weights may have no zero points.
using ByteWinogradFunction = void (*)(const ByteTiles& tiles, const ByteProduct& product);

// Null on the tiers that multiply four bytes at once, or lack the code.
extern const Kernel<ByteWinogradFunction()> ByteWinograd;

}  // namespace mrt::kernels
