// A convolution whose taps are each moved by a learnt offset, and scaled by a learnt mask.
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"
#include "cc/ops/vision/sampling.h"

namespace mrt::ops {
namespace {

struct SlidingAxis {
  int64_t OutputSize(int64_t size) const {
    MRT_CHECK(taps > 0 && stride > 0 && padding >= 0 && dilation > 0,
              "kernel sizes, strides and dilations must be positive, and padding not negative");
    const int64_t room =
        CheckedAdd(size, CheckedMul(2, padding)) - 1 - CheckedMul(dilation, taps - 1);
    MRT_CHECK(room >= 0, "the kernel is larger than the padded input");
    return room / stride + 1;
  }

  int64_t Position(int64_t output, int64_t tap) const {
    return output * stride - padding + tap * dilation;
  }

  int64_t taps;
  int64_t stride;
  int64_t padding;
  int64_t dilation;
};

// What each tap reads, as [batch, rows, columns, taps, offset groups, channels of a group].
// `offsets` is [batch, rows, columns, taps, offset groups, 2].
Tensor ReadTaps(Context& context, const Tensor& image, const Tensor& offsets,
                const SlidingAxis& vertical, const SlidingAxis& horizontal) {
  Dims shape = offsets.sizes();
  const int64_t channels = shape.back() = image.size(1) / shape[4];
  Tensor patches = Full(context, image.dtype(), shape, 0);
  const Dims strides = DenseStrides(Dims(shape.begin(), shape.end() - 1));
  DispatchDType<float, double>(image.dtype(), [&]<typename T>() {
    ForEachRow(
        context, image.numel() == 0 ? 0 : offsets.numel() / 2, 32 + 4 * channels, [&](int64_t at) {
          const auto index = [&](int dim) { return at / strides[dim] % shape[dim]; };
          const T* offset = offsets.data<T>() + 2 * at;
          Sample<T> sample;
          sample.SpreadLinearly(
              image, 2, vertical.Position(index(1), index(3) / horizontal.taps) + offset[0]);
          sample.SpreadLinearly(
              image, 3, horizontal.Position(index(2), index(3) % horizontal.taps) + offset[1]);
          sample.AddTo(patches.mutable_data<T>() + at * channels,
                       image.data<T>() + index(0) * image.stride(0) + index(4) * channels, channels,
                       1);
        });
  });
  return patches;
}

Tensor DeformableConvolution(Context& context, const Tensor& input, const Tensor& weight,
                             const Tensor& offsets, const Tensor& mask, const Tensor& bias,
                             int64_t stride_h, int64_t stride_w, int64_t padding_h,
                             int64_t padding_w, int64_t dilation_h, int64_t dilation_w,
                             int64_t groups, int64_t offset_groups, bool use_mask) {
  MRT_CHECK(input.rank() == 4 && weight.rank() == 4 && groups > 0 && offset_groups > 0 &&
                input.size(1) % offset_groups == 0 &&
                CheckedMul(weight.size(1), groups) == input.size(1) &&
                weight.size(0) % groups == 0 && bias.numel() == weight.size(0),
            "a weight of ", weight, " and a bias of ", bias, " in ", groups, " groups do not fit ",
            input, " with ", offset_groups, " offset groups");
  const SlidingAxis vertical = {weight.size(2), stride_h, padding_h, dilation_h};
  const SlidingAxis horizontal = {weight.size(3), stride_w, padding_w, dilation_w};
  const Dims space = {vertical.OutputSize(input.size(2)), horizontal.OutputSize(input.size(3))};
  const int64_t taps = vertical.taps * horizontal.taps;
  const DType dtype = LayerDType(input);
  const auto by_tap = [&](const Tensor& field, int64_t components) {
    const Tensor split = Unflatten(field, 1, {offset_groups, taps, components});
    MRT_CHECK(field.sizes() == Dims({input.size(0), field.size(1), space[0], space[1]}), field,
              " does not cover an output of ", space);
    return RowMajorAs(context, Permute(split, {0, 4, 5, 2, 1, 3}), dtype);
  };

  const Tensor image =
      Contiguous(context, ToDType(context, input, dtype), MemoryFormat::kChannelsLast);
  Tensor patches = ReadTaps(context, image, by_tap(offsets, 2), vertical, horizontal);
  if (use_mask) patches = Mul(context, patches, by_tap(mask, 1));
  // For each group, [outputs, taps * channels] @ [taps * channels, pixels].
  const Tensor grouped =
      Reshape(context, patches, {input.size(0), space[0] * space[1], taps, groups, weight.size(1)});
  const Tensor columns = Transpose(Flatten(context, MoveDim(grouped, 3, 1), 3), 2, 3);
  const Tensor filters =
      Unflatten(Flatten(context, MoveDim(weight, 1, 3), 1), 0, {groups, weight.size(0) / groups});
  const Tensor sums = Unflatten(
      Flatten(context, Matmul(context, ToDType(context, filters, dtype), columns), 1, 2), 2, space);
  return ToDType(context, Add(context, sums, ViewAlong(bias, 1, 4)), input.dtype());
}

}  // namespace

MRT_OPERATOR("torchvision::deform_conv2d", DeformableConvolution);

}  // namespace mrt::ops
