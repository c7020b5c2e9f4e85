#include <cstring>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/pooling/regions.h"

namespace mrt::ops {
namespace {

Tensor MaxUnpool(Context& context, int64_t rank, const Tensor& input, const Tensor& indices,
                 const Dims& size) {
  const Batched batched(RowMajorIfVolume(context, rank, input), rank);
  const Tensor& image = batched.image();
  MRT_CHECK(indices.dtype() == DType::kInt64 && indices.sizes() == input.sizes(),
            "the indices must be int64", input.sizes(), ", but are ", indices);
  MRT_CHECK(std::ssize(size) == rank, "the output size ", size, " must have ", rank, " items");
  MRT_REQUIRE(IsFloating(input.dtype()), kUnsupported, "not implemented for ", input.dtype(),
              " tensors");
  const int64_t input_pixels = ElementCount({image.sizes().begin() + 2, image.sizes().end()});
  MRT_CHECK(input_pixels > 0 && image.size(1) > 0, "cannot unpool ", input, ", which is empty");

  Dims sizes = {image.size(0), image.size(1)};
  sizes.append(size.begin(), size.end());
  const Tensor output = Full(context, input.dtype(), sizes, 0);
  const Tensor values = Contiguous(context, input), places = Contiguous(context, indices);
  const int64_t output_pixels = ElementCount(size), element = input.element_size();
  std::byte* const results = output.mutable_bytes();
  for (int64_t i = 0; i < values.numel(); ++i) {
    const int64_t place = places.data<int64_t>()[i];
    MRT_CHECK(place >= 0 && place < output_pixels, "index ", place,
              " is out of range for an output of size ", size);
    std::memcpy(results + (i / input_pixels * output_pixels + place) * element,
                values.bytes() + i * element, element);
  }
  return batched.Restore(LaidOutFor(context, image, output, input.dtype()));
}

}  // namespace

MRT_OPERATOR("aten::max_unpool2d",
             [](Context& context, const Tensor& input, const Tensor& indices, const Dims& size) {
               return MaxUnpool(context, 2, input, indices, size);
             });

MRT_OPERATOR("aten::max_unpool3d", [](Context& context, const Tensor& input, const Tensor& indices,
                                      const Dims& size, const Dims& stride, const Dims& padding) {
  PerDimension(stride, 3, 1, "stride");
  PerDimension(padding, 3, 0, "padding");
  return MaxUnpool(context, 3, input, indices, size);
});

}  // namespace mrt::ops
