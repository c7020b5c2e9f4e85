// Where MegEngine places windows and samples differently from PyTorch.
#include <bit>
#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/vision/resizing.h"

namespace mrt::ops {
namespace {

void CheckPicture(const Tensor& self, const Dims& size) {
  MRT_CHECK(self.rank() == 4 && self.size(2) > 0 && self.size(3) > 0 && size.size() == 2 &&
                size[0] > 0 && size[1] > 0,
            "cannot bring ", self, " to the height and width ", size);
}

// The window and the stride of an adaptive pooling, which are the same everywhere.
std::tuple<Dims, Dims> EvenWindows(const Tensor& self, const Dims& size) {
  CheckPicture(self, size);
  Dims window, stride;
  for (const int i : {0, 1}) {
    MRT_CHECK(size[i] <= self.size(2 + i), "cannot pool ", self, " to the larger size ", size);
    stride.push_back(self.size(2 + i) / size[i]);
    window.push_back(self.size(2 + i) - (size[i] - 1) * stride[i]);
  }
  return {window, stride};
}

// What a transposed convolution must add to reach the shape of `like`.
Dims OutputPadding(const Tensor& input, const Tensor& filter, const Tensor& like,
                   const Dims& stride, const Dims& padding, const Dims& dilation) {
  MRT_CHECK(stride.size() == 2 && padding.size() == 2 && dilation.size() == 2,
            "expected settings for a height and a width");
  Dims added;
  for (const int i : {0, 1}) {
    const int64_t reach = CheckedAdd(CheckedMul(input.size(2 + i) - 1, stride[i]),
                                     CheckedMul(filter.size(2 + i) - 1, dilation[i]));
    added.push_back(
        WrappingSub(CheckedAdd(like.size(2 + i) - 1, CheckedMul(2, padding[i])), reach));
  }
  return added;
}

// MegEngine divides by the scale and PyTorch multiplies by its inverse, which rounds otherwise
// unless it is a power of two.
Tensor ResizeNearest(Context& context, const Tensor& self, const Dims& size) {
  CheckPicture(self, size);
  const auto is_exact = [&](int i) {
    return size[i] % self.size(2 + i) == 0 &&
           std::has_single_bit(static_cast<uint64_t>(size[i] / self.size(2 + i)));
  };
  if (is_exact(0) && is_exact(1)) return Resize(context, self, Filter::kNearest, size, {}, false);
  Tensor result = self;
  for (const int i : {1, 0}) {
    const int64_t extent = self.size(2 + i);
    const float scale = static_cast<float>(size[i]) / static_cast<float>(extent);
    const Tensor sources = context.Empty(DType::kInt64, {size[i]});
    for (int64_t at = 0; at < size[i]; ++at) {
      sources.mutable_data<int64_t>()[at] =
          std::min(TruncateToInt(static_cast<float>(at) / scale), extent - 1);
    }
    result = IndexSelect(context, result, 2 + i, sources);
  }
  return result;
}

// The numbers are MegEngine's.
enum Border : uint8_t { kReplicate, kReflect, kReflectWithoutEdge, kWrap, kConstant };

// The position that stands in for `at`, or -1 for the constant.
int64_t Inside(int64_t at, int64_t extent, int64_t border) {
  if (at >= 0 && at < extent) return at;
  if (border == kReplicate) return at < 0 ? 0 : extent - 1;
  if (border == kWrap) return FloorMod(at, extent);
  if (border != kReflect && border != kReflectWithoutEdge) return -1;
  const int64_t period = std::max<int64_t>(2 * (border == kReflect ? extent : extent - 1), 1);
  const int64_t phase = FloorMod(at, period);
  return phase < extent ? phase : period - phase - (border == kReflect ? 1 : 0);
}

// The two neighbours of a coordinate.
struct Neighbours {
  Neighbours(float coordinate, int64_t extent, int64_t border) {
    const float below = std::floor(coordinate);
    const int64_t first = std::clamp<int64_t>(TruncateToInt(below), INT32_MIN, INT32_MAX);
    for (const int i : {0, 1}) at[i] = Inside(first + i, extent, border);
    weights[1] = coordinate - below;
    weights[0] = 1 - weights[1];
  }

  int64_t at[2];
  float weights[2];
};

// Each matrix maps a pixel of the result to a point of the picture.
Tensor WarpPerspective(Context& context, const Tensor& self, const Tensor& matrices,
                       const Dims& size, int64_t border, double border_value) {
  CheckPicture(self, size);
  MRT_CHECK(matrices.sizes() == (Dims{self.size(0), 3, 3}), "expected a 3x3 matrix for each of ",
            self, ", but got ", matrices);
  const Tensor rows = Contiguous(context, matrices);
  Tensor result = context.Empty(DType::kFloat32, {self.size(0), self.size(1), size[0], size[1]});
  const float* const input = self.data<float>();
  const float* const all = rows.data<float>();
  float* const output = result.mutable_data<float>();
  const Dims& strides = self.strides();
  const int64_t channels = self.size(1), pixels = size[0] * size[1];
  const float constant = border_value;
  for (int64_t i = 0; channels > 0 && i < self.size(0) * pixels; ++i) {
    const int64_t n = i / pixels, pixel = i % pixels, row = pixel / size[1];
    const float* m = all + 9 * n;
    const float x = pixel % size[1], y = row, depth = m[6] * x + m[7] * y + m[8];
    const Neighbours across((m[0] * x + m[1] * y + m[2]) / depth, self.size(3), border);
    const Neighbours down((m[3] * x + m[4] * y + m[5]) / depth, self.size(2), border);
    for (int64_t channel = 0; channel < channels; ++channel) {
      const float* plane = input + n * strides[0] + channel * strides[1];
      float sum = 0;
      for (const int corner : {0, 1, 2, 3}) {
        const int64_t h = down.at[corner / 2], w = across.at[corner % 2];
        sum += (h < 0 || w < 0 ? constant : plane[h * strides[2] + w * strides[3]]) *
               across.weights[corner % 2] * down.weights[corner / 2];
      }
      output[(n * channels + channel) * pixels + pixel] =
          border == kConstant && !std::isfinite(sum) ? constant : sum;
    }
  }
  return result;
}

}  // namespace

MRT_OPERATOR("megengine::even_windows(self: Tensor, size: List[int]) -> List[int], List[int]",
             EvenWindows);
MRT_OPERATOR(
    "megengine::output_padding(input: Tensor, filter: Tensor, like: Tensor, stride: List[int], "
    "padding: List[int], dilation: List[int]) -> List[int]",
    OutputPadding);
MRT_OPERATOR("megengine::resize_nearest(self: Tensor, size: List[int]) -> Tensor", ResizeNearest);
MRT_OPERATOR(
    "megengine::warp_perspective(self: Tensor, matrices: Tensor, size: List[int], border: int, "
    "border_value: float) -> Tensor",
    WarpPerspective);

}  // namespace mrt::ops
