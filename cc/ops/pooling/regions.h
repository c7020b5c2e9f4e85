// The box of an image that each output pixel of a pooling reduces.
#pragma once

#include <span>

#include "cc/kernels/pooling.h"
#include "cc/ops/layer/sliding.h"

namespace mrt::ops {

// One side of a box.
struct Span {
  int64_t start;
  int64_t count;
  int64_t padded_count;  // With the padding that the window covers.
};

struct Region {
  // The box in channels-last pixels.
  template <typename T>
  kernels::Box<T> In(const T* image, int64_t pixel_stride, int64_t channels) const {
    return {image + first * pixel_stride,
            channels,
            {counts[0], counts[1], counts[2]},
            {steps[0] * pixel_stride, steps[1] * pixel_stride, steps[2] * pixel_stride}};
  }

  // Calls visit(index in the plane) for each pixel, in row-major order.
  template <typename Visitor>
  [[gnu::always_inline]] void ForEachPixel(const Visitor& visit) const {
    for (int64_t z = 0; z < counts[0]; ++z) {
      for (int64_t y = 0; y < counts[1]; ++y) {
        for (int64_t x = 0; x < counts[2]; ++x)
          visit(first + z * steps[0] + y * steps[1] + x * steps[2]);
      }
    }
  }

  int64_t size() const { return counts[0] * counts[1] * counts[2]; }

  int64_t first;  // All in pixels of one plane.
  int64_t counts[3];
  int64_t steps[3];
  double padded_size;
};

class Regions {
 public:
  // place(dim, position) gives the span of an output position, whose pixels are dilation[dim]
  // apart.
  using Placement = FunctionRef<Span(int64_t dim, int64_t position)>;
  Regions(Context& context, const Dims& image, const Dims& output_space, const Dims& dilation,
          Placement place);

  // An empty stride stands for the kernel size.
  static Regions Strided(Context& context, const Tensor& image, const Dims& kernel,
                         const Dims& stride, const Dims& padding, const Dims& dilation,
                         bool ceil_mode);
  static Regions Adaptive(Context& context, const Tensor& image, const Dims& output_space);

  const Dims& output_sizes() const { return output_sizes_; }
  int64_t input_pixels() const { return inputs_[0] * inputs_[1] * inputs_[2]; }  // Of a plane.
  int64_t output_pixels() const { return outputs_[0] * outputs_[1] * outputs_[2]; }

  // These need an output that is not empty.
  std::span<const Span> spans_of_line() const {
    return {spans_[2].data(), static_cast<size_t>(outputs_[2])};
  }
  Region At(int64_t line_of_plane, int64_t position) const {
    return Of(spans_[0][line_of_plane / outputs_[1]], spans_[1][line_of_plane % outputs_[1]],
              spans_[2][position]);
  }

  // Visits every region of `planes` planes, on the threads. `pixel` counts through all of them, and
  // `channels` tells what a visit costs.
  using Visitor = FunctionRef<void(int64_t plane, int64_t pixel, const Region& region)>;
  void ForEach(Context& context, int64_t planes, int64_t channels, Visitor visit) const;

 private:
  Region Of(const Span& z, const Span& y, const Span& x) const {
    return {(z.start * inputs_[1] + y.start) * inputs_[2] + x.start,
            {z.count, y.count, x.count},
            {dilations_[0] * inputs_[1] * inputs_[2], dilations_[1] * inputs_[2], dilations_[2]},
            static_cast<double>(z.padded_count) * y.padded_count * x.padded_count};
  }

  Dims output_sizes_;
  int64_t inputs_[3] = {1, 1, 1};
  int64_t outputs_[3] = {1, 1, 1};
  int64_t dilations_[3] = {1, 1, 1};
  Scratch<Span> spans_[3];
};

// Runs a kernel on each box of the image, and lays the result out as PyTorch does. The result has
// the image's dtype and quantizer.
template <typename T>
using BoxKernel = FunctionRef<void(const kernels::Box<T>& box, const Region& region, T* output)>;
template <typename T>
Tensor PoolBoxes(Context& context, const Tensor& image, const Regions& regions,
                 BoxKernel<T> kernel);

// Converts a row-major result to the dtype of the image, and to the layout that PyTorch gives it.
Tensor LaidOutFor(Context& context, const Tensor& image, const Tensor& result, DType dtype);

// float64 or int64, which hold any element that can be pooled.
DType PlainPoolingDType(DType dtype);

// In three dimensions, PyTorch's poolings of floats give row-major results, but for max_pool3d.
Tensor RowMajorIfVolume(Context& context, int64_t rank, const Tensor& input);

}  // namespace mrt::ops
