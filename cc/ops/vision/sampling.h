// Reading an image between its pixels.
#pragma once

#include <cmath>

#include "cc/base/small_vector.h"
#include "cc/core/tensor.h"

namespace mrt::ops {

// The pixels that make up one sample. It starts as a single pixel of weight 1, and is spread along
// one axis after another.
template <typename T>
class Sample {
 public:
  struct Tap {
    int64_t offset;
    T weight;
  };
  using Taps = SmallVector<Tap, 4>;

  // Adds the pixel at `position` of an axis, unless that is outside it, where pixels count as zero.
  static void AddInside(Taps& taps, T position, T weight, int64_t size, int64_t stride) {
    if (!(position >= 0 && position < 0x1p62 && static_cast<int64_t>(position) < size)) return;
    taps.push_back({static_cast<int64_t>(position) * stride, weight});
  }

  void Spread(const Taps& along_axis) {
    const auto so_far = std::move(taps_);
    taps_.clear();
    for (const Tap& a : so_far) {
      for (const Tap& b : along_axis) taps_.push_back({a.offset + b.offset, a.weight * b.weight});
    }
  }

  void SpreadLinearly(const Tensor& image, int64_t dim, T position) {
    const T below = std::floor(position);
    Taps taps;
    AddInside(taps, below, below + 1 - position, image.sizes()[dim], image.strides()[dim]);
    AddInside(taps, below + 1, position - below, image.sizes()[dim], image.strides()[dim]);
    Spread(taps);
  }

  // Adds the sample of each of `count` channels, which lie `stride` apart, to `sums`.
  void AddTo(T* __restrict sums, const T* __restrict channels, int64_t count,
             int64_t stride) const {
    for (const auto [offset, weight] : taps_) {
      for (int64_t i = 0; i < count; ++i) sums[i] += weight * channels[offset + i * stride];
    }
  }

 private:
  SmallVector<Tap, 16> taps_ = {{0, 1}};
};

}  // namespace mrt::ops
