#include "cc/image/taps.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cc/image/pixels.h"

namespace mrt::image {
namespace {

// A triangle about an output's centre. To antialias, it widens as the image shrinks.
class Triangle {
 public:
  Triangle(Filter filter, int64_t length, int64_t scaled, int64_t output) {
    const double scale = static_cast<double>(length) / scaled;
    const double reach = filter == Filter::kAntialiased ? std::max(scale, 1.0) : 1;
    centre_ = (output + 0.5) * scale;
    if (filter == Filter::kNearest) centre_ = std::min<int64_t>(centre_, length - 1) + 0.5;
    slope_ = 1 / reach;
    begin_ = std::max<int64_t>(std::lround(centre_ - reach), 0);
    end_ = std::min<int64_t>(std::lround(centre_ + reach), length);
    if (HeightAt(end_ - 1) == 0) --end_;
  }

  int64_t begin() const { return begin_; }
  int64_t end() const { return end_; }

  double HeightAt(int64_t pixel) const {
    return std::max(1 - std::abs((pixel - centre_ + 0.5) * slope_), 0.0);
  }

 private:
  double centre_;
  double slope_;
  int64_t begin_;
  int64_t end_;
};

}  // namespace

Taps::Taps(Filter filter, Interval source, int64_t scaled, Interval wanted) : filter(filter) {
  std::vector<Triangle> triangles;
  triangles.reserve(wanted.length);
  for (int64_t i = 0; i < wanted.length; ++i) {
    const Triangle& added = triangles.emplace_back(filter, source.length, scaled, wanted.start + i);
    width = std::max(width, added.end() - added.begin());
  }
  firsts.reserve(wanted.length);
  weights.resize(wanted.length * width);
  for (const Triangle& triangle : triangles) {
    const int64_t first = std::min(triangle.begin(), source.length - width);
    double total = 0;
    for (int64_t pixel = triangle.begin(); pixel < triangle.end(); ++pixel)
      total += triangle.HeightAt(pixel);
    for (int64_t pixel = triangle.begin(); pixel < triangle.end(); ++pixel) {
      weights[count() * width + pixel - first] =
          std::lround(triangle.HeightAt(pixel) / total * (1 << kernels::kWeightBits));
    }
    firsts.push_back(source.start + first);
  }
}

void Taps::Reflect(int64_t length) {
  for (int32_t& first : firsts) first = length - first - width;
  for (auto own = weights.begin(); own != weights.end(); own += width)
    std::reverse(own, own + width);
}

std::vector<int32_t> Taps::Fractions() const {
  std::vector<int32_t> fractions(filter == Filter::kBilinear && width == 2 ? count() : 0);
  for (size_t i = 0; i < fractions.size(); ++i)
    fractions[i] = kernels::FractionOf(weights[2 * i + 1]);
  return fractions;
}

std::vector<int32_t> Taps::Compact(bool skip_unread) {
  const int32_t lowest = std::min(firsts.front(), firsts.back());
  const int64_t span = std::abs(firsts.back() - firsts.front()) + width;
  std::vector<int32_t> pixels(skip_unread ? std::min(span, count() * width) : span);
  if (std::ssize(pixels) == span) {
    std::iota(pixels.begin(), pixels.end(), lowest);
    for (int32_t& first : firsts) first -= lowest;
    return pixels;
  }
  for (int64_t i = 0; i < count(); ++i) {
    std::iota(pixels.begin() + i * width, pixels.begin() + (i + 1) * width, firsts[i]);
    firsts[i] = i * width;
  }
  return pixels;
}

}  // namespace mrt::image
