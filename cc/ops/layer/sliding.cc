#include "cc/ops/layer/sliding.h"

#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

template <typename Window>
auto& AxisOf(Window& window, int64_t dim, int64_t rank) {
  return dim == rank - 1 ? window.x : dim == rank - 2 ? window.y : window.z;
}

}  // namespace

Dims PerDimension(const Dims& list, int64_t rank, int64_t least, const char* name) {
  MRT_CHECK(list.size() == 1 || std::ssize(list) == rank, "the ", name, " ", list,
            " must have 1 or ", rank, " items");
  for (const int64_t item : list) {
    MRT_CHECK(item >= least && item <= INT32_MAX, "the ", name, " ", list, " must lie between ",
              least, " and 2^31 - 1");
  }
  return list.size() == 1 ? Dims(rank, list[0]) : list;
}

Sliding::Sliding(int64_t rank, const Dims& kernel, const Dims& stride, const Dims& padding,
                 const Dims& dilation)
    : kernel(PerDimension(kernel, rank, 1, "kernel size")),
      stride(PerDimension(stride, rank, 1, "stride")),
      padding(PerDimension(padding, rank, 0, "padding")),
      dilation(PerDimension(dilation, rank, 1, "dilation")),
      trailing(rank, 0) {}

void Sliding::Transpose(const Dims& output_padding) {
  transposed = true;
  trailing = PerDimension(output_padding, rank(), 0, "output padding");
  for (int64_t dim = 0; dim < rank(); ++dim) {
    MRT_CHECK(trailing[dim] < std::max(stride[dim], dilation[dim]), "the output padding ", trailing,
              " must be less than the stride or the dilation");
  }
}

kernels::Window Sliding::Over(const Dims& image) const {
  kernels::Window window = {.batch = image[0], .transposed = transposed};
  for (int64_t dim = 0; dim < rank(); ++dim) {
    const int64_t input = image[dim + 2], step = stride[dim];
    const int64_t reach = (kernel[dim] - 1) * dilation[dim] + 1;
    int64_t output;
    if (transposed) {
      output = CheckedAdd(CheckedMul(input - 1, step), reach + trailing[dim]) - 2 * padding[dim];
    } else {
      const int64_t padded = CheckedAdd(input, 2 * padding[dim] + trailing[dim] + step);
      output = FloorDiv(padded - reach + (ceil_mode ? -1 : -step), step) + 1;
      if (ceil_mode && (output - 1) * step >= input + padding[dim]) --output;
    }
    MRT_CHECK(output > 0, "an input of shape ", image, " is too small for a kernel of size ",
              kernel, " with padding ", padding, " and dilation ", dilation);
    AxisOf(window, dim, rank()) = {input, output, kernel[dim], step, padding[dim], dilation[dim]};
  }
  return window;
}

Dims Sliding::OutputSizes(const kernels::Window& window, int64_t channels) const {
  Dims sizes = {window.batch, channels};
  for (int64_t dim = 0; dim < rank(); ++dim) sizes.push_back(AxisOf(window, dim, rank()).output);
  return sizes;
}

Batched::Batched(const Tensor& input, int64_t spatial_rank)
    : added_(input.rank() == spatial_rank + 1) {
  MRT_CHECK(added_ || input.rank() == spatial_rank + 2, "expected an input with ", spatial_rank + 2,
            " dimensions, or ", spatial_rank + 1, " without a batch, but got ", input);
  image_ = added_ ? Unsqueeze(input, 0) : input;
}

Tensor Batched::Restore(const Tensor& result) const { return added_ ? Squeeze(result, 0) : result; }

}  // namespace mrt::ops
