#include "cc/ops/convolution/gate.h"

#include <algorithm>

#include "cc/kernels/rows.h"
#include "cc/ops/copy/copy.h"

namespace mrt::ops {

bool Gate::Suits(const Tensor& factors, const Tensor& image, const Filter& filter) {
  return image.dtype() == DType::kFloat32 && factors.dtype() == DType::kFloat32 &&
         image.rank() == 4 && factors.sizes() == Dims{image.size(0), image.size(1), 1, 1} &&
         filter.groups == 1 && filter.sliding.kernel == Dims{1, 1} &&
         filter.sliding.stride == Dims{1, 1} && filter.sliding.padding == Dims{0, 0} &&
         filter.sliding.trailing == Dims{0, 0};
}

Gate::Gate(Context& context, const Tensor& factors, const Tensor& image)
    : factors_(Contiguous(context, factors)),
      image_pixels_(CheckedMul(image.size(2), image.size(3))) {}

kernels::InputRows<float> Gate::Apply(const kernels::InputRows<float>& rows, int64_t first,
                                      float* scratch) const {
  for (int64_t row = 0, count; row < rows.count; row += count) {
    const int64_t pixel = first + row;
    count = std::min(rows.count - row, image_pixels_ - pixel % image_pixels_);
    kernels::ScaleRows(rows.Piece(row, 0), rows.stride, count,
                       factors_.data<float>() + pixel / image_pixels_ * rows.depth, rows.depth,
                       scratch + row * rows.depth);
  }
  return {rows.count, rows.depth, scratch, rows.depth};
}

}  // namespace mrt::ops
