#include "cc/kernels/curve.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace mrt::kernels {
namespace {

// Interpolates at Chebyshev's extrema. Those include the start, where whole numbers lie.
bool FitPiece(double (*function)(double), double start, double end, float* terms) {
  constexpr int kLast = Curve::kTerms - 1;
  const auto at = [&](double place) { return function(start + place * (end - start)); };
  double places[Curve::kTerms], fit[Curve::kTerms], least = INFINITY;
  for (int i = 0; i <= kLast; ++i) {
    places[i] = (1 - std::cos(i * std::numbers::pi / kLast)) / 2;
    fit[i] = at(places[i]);
    least = std::min(least, std::abs(fit[i]));
    // A value far below the first is what remains when terms cancel.
    if (!(fit[i] / fit[0] > 0.3 && least > 1e-30 && std::abs(fit[i]) < 1e30)) return false;
  }
  // Newton's divided differences, which are then multiplied out.
  for (int order = 1; order <= kLast; ++order) {
    for (int i = kLast; i >= order; --i)
      fit[i] = (fit[i] - fit[i - 1]) / (places[i] - places[i - order]);
  }
  for (int root = kLast - 1; root >= 0; --root) {
    for (int i = root; i < kLast; ++i) fit[i] -= places[root] * fit[i + 1];
  }
  double weight = 0;
  for (const double term : fit) weight += std::abs(term);
  for (const double place : {0.1, 0.5, 0.9}) {
    double sum = 0;
    for (int i = kLast; i >= 0; --i) sum = sum * place + fit[i];
    if (!(std::abs(sum - at(place)) < 5e-8 * least)) return false;
  }
  std::ranges::copy(fit, terms);
  return weight < 8 * least;
}

}  // namespace

Curve::Curve(double (*function)(double)) : exact(function) {
  for (int32_t piece = 0; piece <= 2 * kPiecesOfASign; ++piece) {
    const auto bound = [&](int32_t next) {
      const auto size =
          std::bit_cast<float>((kFirstPiece + piece % kPiecesOfASign + next) << kPlaceBits);
      return piece < kPiecesOfASign ? size : -size;
    };
    if (piece == 2 * kPiecesOfASign || !FitPiece(function, bound(0), bound(1), terms[piece]))
      std::ranges::fill(terms[piece], NAN);
  }
}

}  // namespace mrt::kernels
