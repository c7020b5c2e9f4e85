// Any smooth function of a float, as polynomials on pieces of its domain. That gives vector code to
// functions that are too rare for a formula of their own.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

// The highest bits of a float choose its piece, and the others are its place there.
struct Curve {
  static constexpr int kTerms = 8;
  static constexpr int kPlaceBits = 19;
  static constexpr int32_t kPiecesOfASign = 512;                           // 16 in each octave,
  static constexpr int32_t kFirstPiece = (127 - 24) << (23 - kPlaceBits);  // from 2^-24 to 2^8.

  // Calls the function some ten thousand times.
  explicit Curve(double (*function)(double));

  double (*exact)(double);
  // In the place, from 0 to 1. A piece where no polynomial is good to the last few bits, as beside
  // a zero or a pole, has NaN, and so has the last, which stands for all other floats.
  float terms[2 * kPiecesOfASign + 1][kTerms];
};

// Calls the function itself where a piece has NaN. The output may be the input.
extern const Kernel<void(const Curve& curve, const float* x, float* y, int64_t count)> FollowCurve;

}  // namespace mrt::kernels
