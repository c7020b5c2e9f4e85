// Which pixels of an image, and how much of each, make the pixels of a scaled copy.
#pragma once

#include <vector>

#include "cc/image/transform.h"

namespace mrt::image {

struct Interval {
  int64_t start;
  int64_t length;
};

// For one axis. Every output blends `width` neighbours, all inside the image; some may weigh 0.
struct Taps {
  // For `source`, scaled to a length of `scaled`, of which only `wanted` is needed.
  Taps(Filter filter, Interval source, int64_t scaled, Interval wanted);

  int64_t count() const { return std::ssize(firsts); }

  // Counts from the other end of an axis of this length. The outputs keep their order.
  void Reflect(int64_t length);

  // Returns a list of pixels that has all those that are read, and counts in it from now on.
  std::vector<int32_t> Compact(bool skip_unread);

  // For the interpolating kernels. Empty unless the filter is bilinear and the width 2.
  std::vector<int32_t> Fractions() const;

  Filter filter;
  int64_t width = 1;
  std::vector<int32_t> firsts;
  std::vector<int32_t> weights;  // [count][width]
};

}  // namespace mrt::image
