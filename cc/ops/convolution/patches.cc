#include "cc/ops/convolution/patches.h"

#include <cstring>

#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using kernels::Window;

// Calls visit(i, pixel) for item i of the patches [count][taps], unless it lies in the padding.
template <typename Visitor>
void ForEachTap(Context& context, const Window& window, const Tensor& image, int64_t first,
                int64_t count, const Visitor& visit) {
  constexpr int64_t kRun = 32;
  const int64_t taps = window.taps();
  const kernels::Pixels pixels = {image.bytes(), *PixelStride(image) * image.element_size(),
                                  nullptr};
  const auto table = context.AllocateScratch<const void*>(CheckedMul(taps, std::min(kRun, count)));
  for (int64_t done = 0; done < count; done += kRun) {
    context.CheckInterrupt();
    const int64_t run = std::min(kRun, count - done);
    kernels::PointAtTaps(window, pixels, first + done, run, table.data());
    for (int64_t i = 0; i < run; ++i) {
      for (int64_t tap = 0; tap < taps; ++tap) {
        if (const void* pixel = table[tap * run + i]) visit((done + i) * taps + tap, pixel);
      }
    }
  }
}

// [count, taps, channels], for the output pixels from `first` on. The image is channels-last.
Tensor GatherPatches(Context& context, const Window& window, const Tensor& image, int64_t first,
                     int64_t count) {
  Tensor patches = Full(context, image.dtype(), {count, window.taps(), image.size(1)}, 0);
  std::byte* const items = patches.mutable_bytes();
  const int64_t size = image.size(1) * image.element_size();
  ForEachTap(context, window, image, first, count,
             [&](int64_t i, const void* pixel) { std::memcpy(items + i * size, pixel, size); });
  return patches;
}

template <typename T>
void AddTo(void* sums, const void* terms, int64_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(T); ++i)
    static_cast<T*>(sums)[i] += static_cast<const T*>(terms)[i];
}

// The reverse of GatherPatches, into a new image of a ProductDType.
void AddPatches(Context& context, const Window& window, const Tensor& patches, int64_t first,
                const Tensor& image) {
  const auto add = image.dtype() == DType::kFloat32 ? AddTo<float>
                   : image.dtype() == DType::kInt64 ? AddTo<uint64_t>
                                                    : AddTo<double>;
  const Tensor items = Contiguous(context, patches);
  const int64_t size = image.size(1) * image.element_size();
  ForEachTap(context, window, image, first, items.size(0),
             [&, terms = items.bytes()](int64_t i, const void* pixel) {
               add(const_cast<void*>(pixel), terms + i * size, size);
             });
}

// Bounds the memory that patches of `size` elements take at a time.
void ForEachChunk(int64_t pixels, int64_t size,
                  FunctionRef<void(int64_t first, int64_t count)> visit) {
  const int64_t chunk = std::max<int64_t>((1 << 18) / size, 96);
  for (int64_t first = 0; first < pixels; first += chunk)
    visit(first, std::min(chunk, pixels - first));
}

// A view [groups, pixels, channels of a group] of a channels-last image.
Tensor ByGroup(const Tensor& image, int64_t groups) {
  const int64_t channels = image.size(1) / groups;
  return image.View({groups, image.numel() / image.size(1), channels},
                    {channels, *PixelStride(image), 1}, image.offset());
}

// [groups, first dimension of a group, taps and second dimension]
Tensor WeightMatrices(Context& context, const Tensor& weight, int64_t groups) {
  return Reshape(context, MoveDim(weight, 1, -1), {groups, weight.size(0) / groups, -1});
}

Tensor ImageOfBias(Context& context, DType dtype, const Dims& sizes,
                   const std::optional<Tensor>& bias) {
  Tensor image = EmptyChannelsLast(context, dtype, sizes);
  bias ? Copy(context, ViewAlong(*bias, 1, sizes.size()), image) : Fill(context, image, 0);
  return image;
}

Window PatchWindow(const Sliding& sliding, const Dims& image) {
  MRT_CHECK(ElementCount({image.begin() + 1, image.end()}) > 0, "an image of shape ", image,
            " is empty");
  const Window window = sliding.Over(image);
  // Proves that the counts of pixels and taps do not overflow.
  CheckedMul(ElementCount(sliding.OutputSizes(window, image[1])), ElementCount(sliding.kernel));
  return window;
}

Sliding PatchSliding(const Dims& kernel, const Dims& dilation, const Dims& padding,
                     const Dims& stride) {
  MRT_CHECK(kernel.size() == 2 && dilation.size() == 2 && padding.size() == 2 && stride.size() == 2,
            "the kernel size, dilation, padding and stride must each have 2 items");
  return {2, kernel, stride, padding, dilation};
}

Tensor Im2col(Context& context, const Tensor& input, const Dims& kernel, const Dims& dilation,
              const Dims& padding, const Dims& stride) {
  const Batched batched(input, 2);
  const Window window =
      PatchWindow(PatchSliding(kernel, dilation, padding, stride), batched.image().sizes());
  Tensor patches = batched.image();
  if (padding != Dims{0, 0})
    patches =
        Pad(context, patches, {padding[1], padding[1], padding[0], padding[0]}, PadMode::kConstant);
  for (const kernels::Axis& axis : {window.y, window.x}) {
    const Tensor spans = Unfold(patches, 2, (axis.kernel - 1) * axis.dilation + 1, axis.stride);
    patches = MoveDim(Slice(spans, -1, 0, {}, axis.dilation), 2, -1);
  }
  // From [batch, channels, taps of y, y, taps of x, x].
  const Tensor columns = Clone(context, Transpose(patches, 3, 4), MemoryFormat::kRowMajor);
  return batched.Restore(Flatten(context, Flatten(context, columns, 4, 5), 1, 3));
}

Tensor Col2im(Context& context, const Tensor& input, const Dims& size, const Dims& kernel,
              const Dims& dilation, const Dims& padding, const Dims& stride) {
  const Batched batched(input, 1);
  const Tensor& columns = batched.image();
  const Sliding sliding = PatchSliding(kernel, dilation, padding, stride);
  const int64_t taps = kernel[0] * kernel[1];
  MRT_CHECK(size.size() == 2, "the output size ", size, " must have 2 items");
  MRT_CHECK(columns.size(1) % taps == 0, input, " does not hold whole patches of size ", kernel);
  const Dims sizes = {columns.size(0), columns.size(1) / taps, size[0], size[1]};
  const Window window = PatchWindow(sliding, sizes);
  MRT_CHECK(columns.size(2) == window.y.output * window.x.output, "an image of size ", size,
            " has ", window.y.output * window.x.output, " patches, but ", input, " has ",
            columns.size(2));
  const DType dtype = input.dtype() == DType::kBool ? DType::kInt64 : ProductDType(input.dtype());
  const Tensor image = ImageOfBias(context, dtype, sizes, {});
  const Tensor patches =
      Transpose(Unflatten(ToDType(context, columns, dtype), 1, {sizes[1], taps}), 1, 3);
  AddPatches(context, window, Flatten(context, patches, 0, 1), 0, image);
  return batched.Restore(ToDType(context, ToRowMajor(context, image), input.dtype()));
}

}  // namespace

Tensor ConvolveByPatches(Context& context, const Filter& filter, const Tensor& image,
                         const Tensor& weight, const std::optional<Tensor>& bias) {
  const Window window = filter.Over(image.sizes());
  Tensor output = ImageOfBias(context, image.dtype(), filter.OutputSizes(window), bias);
  const Tensor input = ToChannelsLast(context, image);
  const Tensor matrices = Transpose(WeightMatrices(context, weight, filter.groups), 1, 2);
  ForEachChunk(
      window.output_pixels(), matrices.size(1) * filter.groups, [&](int64_t first, int64_t count) {
        const Tensor patches =
            Unflatten(GatherPatches(context, window, input, first, count), 2, {filter.groups, -1});
        const Tensor sums =
            Matmul(context, Flatten(context, MoveDim(patches, 2, 0), 2, 3), matrices);
        const Tensor results = Narrow(ByGroup(output, filter.groups), 1, first, count);
        Copy(context, Add(context, sums, results), results);
      });
  return output;
}

Tensor ConvolveTransposed(Context& context, const Filter& filter, const Tensor& image,
                          const Tensor& weight, const std::optional<Tensor>& bias) {
  Window window = filter.Over(image.sizes());
  Tensor output = ImageOfBias(context, image.dtype(), filter.OutputSizes(window), bias);
  if (output.numel() == 0) return output;
  // The window of the ordinary convolution that leads from the output back to the input.
  window.transposed = false;
  for (kernels::Axis* axis : {&window.z, &window.y, &window.x})
    std::swap(axis->input, axis->output);

  const Tensor pixels = ByGroup(ToChannelsLast(context, image), filter.groups);
  const Tensor matrices = WeightMatrices(context, weight, filter.groups);
  ForEachChunk(pixels.size(1), matrices.size(2) * filter.groups, [&](int64_t first, int64_t count) {
    const Tensor patches = Matmul(context, Narrow(pixels, 1, first, count), matrices);
    AddPatches(context, window, MoveDim(Unflatten(patches, 2, {window.taps(), -1}), 0, 2), first,
               output);
  });
  return output;
}

MRT_OPERATOR("aten::im2col", Im2col);
MRT_OPERATOR("aten::col2im", Col2im);

}  // namespace mrt::ops
