#include <algorithm>
#include <cstring>

#include "cc/ops/copy/copy.h"
#include "cc/ops/copy/strided_loop.h"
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
  const MemoryFormat format = image.SuggestedFormat();
  const Tensor output = context.Empty(input.dtype(), sizes, format);
  Fill(context, output, 0);
  // Each plane is visited in row-major order, so that of equal indices the last wins.
  const Tensor places = Contiguous(context, Batched(indices, rank).image(), format);
  const int64_t output_pixels = ElementCount(size), element = input.element_size();
  const int64_t pixel_stride = output.stride(-1) * element;
  const auto scatter = [&](const StridedLoop::Run& shared_run) {
    const StridedLoop::Run run = shared_run;  // A local, which no store can change.
    for (int64_t i = 0; i < run.count; ++i) {
      const int64_t place = *reinterpret_cast<const int64_t*>(run.data[0] + i * run.strides[0]);
      MRT_CHECK(place >= 0 && place < output_pixels, "index ", place,
                " is out of range for an output of size ", size);
      std::byte* const to = run.data[2] + i * run.strides[2] + place * pixel_stride;
      const std::byte* const from = run.data[1] + i * run.strides[1];
      element == 4 ? std::memcpy(to, from, 4) : std::memcpy(to, from, element);
    }
  };
  MRT_CHECK(output_pixels > 0 || image.size(0) == 0, "no index fits an output of size ", size);
  std::fill(sizes.begin() + 2, sizes.end(), 1);
  StridedLoop(image.sizes())
      .Read(places)
      .Read(image)
      .Write(output.View(sizes, output.strides(), 0))
      .ForEachRun(context, scatter, StridedLoop::kSerial);
  return batched.Restore(output);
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
