#include "cc/ops/layer/filter.h"

namespace mrt::ops {
namespace {

Dims KernelOf(const Dims& weight) {
  MRT_CHECK(weight.size() >= 3 && weight.size() <= 5,
            "the weight of a convolution has 3 to 5 dimensions, but this has shape ", weight);
  return {weight.begin() + 2, weight.end()};
}

}  // namespace

Filter::Filter(const Dims& weight, const Dims& stride, const Dims& padding, const Dims& dilation,
               int64_t groups, const Dims* output_padding)
    : sliding(std::ssize(KernelOf(weight)), KernelOf(weight), stride, padding, dilation),
      groups(groups) {
  MRT_CHECK(groups > 0 && weight[0] >= groups && weight[0] % groups == 0, "a weight of shape ",
            weight, " cannot be divided into ", groups, " groups");
  outputs = weight[0];
  inputs = weight[1] * groups;
  if (output_padding) {
    sliding.Transpose(*output_padding);
    std::swap(inputs, outputs);
  }
}

Filter Filter::OfMatrix(const Dims& weight) {
  MRT_CHECK(weight.size() == 2, "the weight of a linear layer must be a matrix, but has shape ",
            weight);
  return {{weight[0], weight[1], 1}, {1}, {0}, {1}, 1};
}

kernels::Window Filter::Over(const Dims& image) const {
  MRT_CHECK(std::ssize(image) == sliding.rank() + 2, "a convolution in ", sliding.rank(),
            " dimensions cannot take an input of shape ", image);
  MRT_CHECK(image[1] == inputs, "the convolution expects ", inputs,
            " channels, but its input of shape ", image, " has ", image[1]);
  // Padding that a pass has moved into a layer may be all that there is to read.
  MRT_CHECK(!sliding.transposed || ElementCount(image) > 0 || image[0] == 0 || inputs == 0,
            "the convolution's input of shape ", image, " has no pixels");
  return sliding.Over(image);
}

bool Filter::IsPlain3x3() const {
  return sliding.kernel == Dims{3, 3} && sliding.stride == Dims{1, 1} &&
         sliding.dilation == Dims{1, 1} && groups == 1 && !sliding.transposed;
}

int64_t Filter::TapsPerPiece() const {
  constexpr int64_t kFewChannels = 8;
  const int64_t width = sliding.kernel.back();
  const bool adjacent = groups == 1 && sliding.dilation.back() == 1 && !sliding.transposed;
  return adjacent && inputs <= kFewChannels && sliding.padding.back() < width ? width : 1;
}

}  // namespace mrt::ops
