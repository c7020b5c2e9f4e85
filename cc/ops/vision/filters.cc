#include "cc/ops/vision/filters.h"

#include <algorithm>
#include <cmath>

namespace mrt::ops {
namespace {

// Rounds toward zero into [low, high]. NaN gives `low`.
int64_t Within(double value, int64_t low, int64_t high) {
  if (!(value > static_cast<double>(low))) return low;
  return value < static_cast<double>(high) ? static_cast<int64_t>(value) : high;
}

// Taps beyond an edge add their weight to the edge.
template <typename T>
void Interpolating(const Taps<T>& taps, bool cubic, const ResizedAxis& axis, int64_t i) {
  const T step = axis.Step<T>();
  T at = axis.align_corners ? step * i : step * (i + T{0.5}) - T{0.5};
  if (!cubic) at = std::max<T>(at, 0);
  const int64_t last = axis.input - 1;
  const int64_t below = Within(std::floor(at), -1, last);
  const T fraction = std::clamp<T>(at - below, 0, 1);
  const int64_t reach = cubic ? 2 : 1;
  taps.firsts[i] = std::max<int64_t>(below - reach + 1, 0);
  taps.counts[i] = std::min(below + reach, last) - taps.firsts[i] + 1;
  for (int64_t k = 1 - reach; k <= reach; ++k) {
    taps.weights_of(i)[std::clamp<int64_t>(below + k, 0, last) - taps.firsts[i]] +=
        cubic    ? CubicKernel<T>(fraction - k)
        : k == 0 ? 1 - fraction
                 : fraction;
  }
}

// When shrinking, the kernel is stretched so that every input position has a say.
template <typename T>
T Support(bool cubic, const ResizedAxis& axis) {
  return std::max<T>(axis.Step<T>(), 1) * (cubic ? 2 : 1);
}

template <typename T>
void Antialiasing(const Taps<T>& taps, bool cubic, const ResizedAxis& axis, int64_t i) {
  const T step = axis.Step<T>();
  const T center = step * (i + 0.5);
  const T support = Support<T>(cubic, axis);
  const int64_t first = Within(center - support + 0.5, 0, axis.input);
  const int64_t count =
      Within(center + support + 0.5, first, std::min(first + taps.widest, axis.input)) - first;
  T* weights = taps.weights_of(i);
  T total = 0;
  for (int64_t k = 0; k < count; ++k) {
    const T distance = (first + k - center + 0.5) / std::max<T>(step, 1);
    weights[k] = cubic ? CubicKernel<T>(distance, -0.5) : std::max<T>(1 - std::abs(distance), 0);
    total += weights[k];
  }
  for (int64_t k = 0; k < count && total != 0; ++k) weights[k] /= total;
  taps.firsts[i] = first;
  taps.counts[i] = count;
}

template <typename T>
void Averaging(const Taps<T>& taps, const ResizedAxis& axis, int64_t i) {
  taps.firsts[i] = CheckedMul(i, axis.input) / axis.output;
  taps.counts[i] = DivideRoundingUp(CheckedMul(i + 1, axis.input), axis.output) - taps.firsts[i];
  std::fill_n(taps.weights_of(i), taps.counts[i], T{1} / taps.counts[i]);
}

}  // namespace

template <typename T>
Taps<T>::Taps(Context& context, Filter filter, const ResizedAxis& axis) {
  const bool cubic = filter == Filter::kCubic || filter == Filter::kAntialiasedCubic;
  const bool antialiased =
      filter == Filter::kAntialiasedLinear || filter == Filter::kAntialiasedCubic;
  widest = antialiased ? Within(2 * std::ceil(Support<T>(cubic, axis)) + 1, 1, axis.input)
           : filter == Filter::kArea ? axis.input / axis.output + 2
           : cubic                   ? 4
                                     : 2;
  firsts = context.AllocateScratch<int64_t>(axis.output);
  counts = context.AllocateScratch<int64_t>(axis.output);
  weights = context.AllocateScratch<T>(CheckedMul(axis.output, widest));
  std::fill_n(weights.data(), axis.output * widest, 0);
  for (int64_t i = 0; i < axis.output; ++i) {
    if (antialiased) {
      Antialiasing(*this, cubic, axis, i);
    } else if (filter == Filter::kArea) {
      Averaging(*this, axis, i);
    } else {
      Interpolating(*this, cubic, axis, i);
    }
  }
}

template struct Taps<float>;
template struct Taps<double>;

}  // namespace mrt::ops
