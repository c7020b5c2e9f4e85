// Non-maximum suppression.
#include <algorithm>
#include <cmath>

#include "cc/ops/creation/creation.h"
#include "cc/ops/define.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// A box is left, top, right and bottom.
template <typename T>
T IntersectionOverUnion(const T* a, const T* b) {
  const T width = std::max<T>(0, std::min(a[2], b[2]) - std::max(a[0], b[0]));
  const T height = std::max<T>(0, std::min(a[3], b[3]) - std::max(a[1], b[1]));
  const T shared = width * height;
  return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared);
}

// NaN ranks highest, and equal scores keep their order.
Tensor ByFallingScore(Context& context, const Tensor& scores) {
  const Tensor wide = RowMajorAs(context, scores, DType::kFloat64);
  const double* score = wide.data<double>();
  Tensor order = Arange(context, scores.numel());
  std::ranges::sort(std::span(order.mutable_data<int64_t>(), order.numel()),
                    [&](int64_t a, int64_t b) {
                      if (std::isnan(score[a]) != std::isnan(score[b])) return std::isnan(score[a]);
                      return score[a] > score[b] || (!(score[a] < score[b]) && a < b);
                    });
  return order;
}

Tensor Nms(Context& context, const Tensor& boxes, const Tensor& scores, double threshold) {
  MRT_CHECK(scores.rank() == 1 && boxes.sizes() == Dims({scores.numel(), 4}), boxes, " and ",
            scores, " are not boxes and their scores");
  if (scores.numel() == 0) return Arange(context, 0);
  const Tensor corners = RowMajorAs(context, boxes, LayerDType(boxes));
  const Tensor order = ByFallingScore(context, scores);
  // The boxes that are kept gather at the front of the order.
  int64_t* kept = order.mutable_data<int64_t>();
  int64_t count = 0;
  DispatchDType<float, double>(corners.dtype(), [&]<typename T>() {
    const T* all = corners.data<T>();
    for (const int64_t candidate : std::span(kept, order.numel())) {
      context.CheckInterrupt();
      const auto suppresses = [&](int64_t better) {
        return IntersectionOverUnion(all + 4 * better, all + 4 * candidate) > threshold;
      };
      if (std::none_of(kept, kept + count, suppresses)) kept[count++] = candidate;
    }
  });
  return Narrow(order, 0, 0, count);
}

}  // namespace

MRT_OPERATOR("torchvision::nms", Nms);

}  // namespace mrt::ops
