// Every filter is separable, so an image is resized one axis at a time.
#include "cc/ops/vision/resizing.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "cc/ops/engine/map.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/gather.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using Axes = SmallVector<ResizedAxis, 3>;

Tensor ResizeNearest(Context& context, const Tensor& input, const Dims& shape, const Axes& axes,
                     bool exact) {
  const MemoryFormat format = input.SuggestedFormat();
  // One of PyTorch's kernels disregards the factor where the size stays or doubles. These are the
  // images that it is given.
  const bool snaps = !exact && !IsQuantized(input.dtype()) &&
                     ((format != MemoryFormat::kRowMajor && shape[1] > 3) ||
                      (axes.size() == 2 && shape[2] <= 128 - shape[3]));
  Tensor result = NewEmpty(context, input, shape, format);
  Dims dims;
  for (int64_t dim = 2; dim < input.rank(); ++dim) dims.push_back(dim);
  Remap(context, input, result, dims, [&](size_t k, int64_t index) {
    const ResizedAxis& axis = axes[k];
    if (snaps && axis.output == axis.input) return index;
    if (snaps && axis.output - axis.input == axis.input) return index / 2;
    const auto at =
        static_cast<float>((static_cast<double>(index) + (exact ? 0.5 : 0)) * axis.Step<float>());
    return at < static_cast<float>(axis.input) ? std::min(static_cast<int64_t>(at), axis.input - 1)
                                               : axis.input - 1;
  });
  return result;
}

// Each tap is a whole run of `inner` elements, which vectorises.
template <typename T>
void BlendRuns(const T* __restrict from, const T* weights, int64_t count, int64_t inner,
               T* __restrict to) {
  if (count == 2) {
    const T a = weights[0], b = weights[1];
    for (int64_t i = 0; i < inner; ++i) to[i] = a * from[i] + b * from[inner + i];
    return;
  }
  std::fill_n(to, inner, 0);
  for (int64_t k = 0; k < count; ++k) {
    const T weight = weights[k];
    for (int64_t i = 0; i < inner; ++i) to[i] += weight * from[k * inner + i];
  }
}

template <typename T>
void BlendElements(const T* from, const Taps<T>& taps, int64_t length, T* to) {
  for (int64_t i = 0; i < length; ++i) {
    const T* x = from + taps.firsts[i];
    const T* weights = taps.weights_of(i);
    if (taps.counts[i] == 2) {
      to[i] = weights[0] * x[0] + weights[1] * x[1];
      continue;
    }
    T sum = 0;
    for (int64_t k = 0; k < taps.counts[i]; ++k) sum += weights[k] * x[k];
    to[i] = sum;
  }
}

// PyTorch resizes bytes as Pillow does, with weights of 16 bits and rounding after each axis.
template <typename T>
void RoundWeights(std::span<T> weights) {
  const T largest = std::ranges::max(weights);
  T unit = 1;
  while (unit < 0x1p22 && largest * unit * 2 + 0.5 < 0x1p15) unit *= 2;
  for (T& weight : weights) weight = std::round(weight * unit) / unit;
}

// `input` is contiguous in `format`, and not empty.
template <typename T>
Tensor ResizeAxis(Context& context, const Tensor& input, MemoryFormat format, int64_t dim,
                  Filter filter, const ResizedAxis& axis, bool bytes) {
  Dims shape = input.sizes();
  shape[dim] = axis.output;
  Tensor result = context.Empty(input.dtype(), shape, format);
  const Taps<T> taps(context, filter, axis);
  if (bytes) RoundWeights(std::span(taps.weights.data(), axis.output * taps.widest));
  const int64_t inner = result.stride(dim);
  const T* from = input.data<T>();
  T* to = result.mutable_data<T>();
  if (inner == 1) {
    ForEachRow(context, result.numel() / axis.output, axis.output * taps.widest, [&](int64_t row) {
      BlendElements(from + row * axis.input, taps, axis.output, to + row * axis.output);
    });
  } else {
    ForEachRow(context, result.numel() / inner, inner * taps.widest, [&](int64_t run) {
      const int64_t i = run % axis.output;
      BlendRuns(from + (run / axis.output * axis.input + taps.firsts[i]) * inner,
                taps.weights_of(i), taps.counts[i], inner, to + run * inner);
    });
  }
  if (bytes) {
    for (T& value : std::span(to, result.numel()))
      value = std::clamp<T>(std::floor(value + T{0.5}), 0, 255);
  }
  return result;
}

Tensor ResizeFiltered(Context& context, const Tensor& input, Filter filter, const Axes& axes) {
  const bool bytes = input.dtype() == DType::kUInt8;
  const bool quantized = IsQuantized(input.dtype());
  MRT_REQUIRE(!quantized || filter == Filter::kLinear, kUnsupported,
              "quantized tensors are resized only by the nearest and linear modes");
  const DType dtype = bytes ? DType::kFloat64 : quantized ? DType::kFloat32 : LayerDType(input);
  const MemoryFormat format = input.SuggestedFormat();
  Tensor image = Contiguous(context, ToDType(context, ViewAsStored(input), dtype), format);
  // The last axis is the slowest to blend, so it goes while the image is smallest.
  const bool last_first = bytes || axes[0].output >= axes[0].input;
  for (size_t step = 0; step < axes.size(); ++step) {
    const size_t k = last_first ? axes.size() - 1 - step : step;
    if (axes[k].output == axes[k].input && (filter != Filter::kCubic || bytes)) continue;
    image = (dtype == DType::kFloat32
                 ? ResizeAxis<float>
                 : ResizeAxis<double>)(context, image, format, 2 + k, filter, axes[k], bytes);
  }
  if (image.dtype() == input.dtype() && image.storage().get() != input.storage().get())
    return image;
  Tensor result = NewEmpty(context, input, image.sizes(), format);
  if (quantized) image = Map<float>(context, [](float x) { return std::nearbyint(x); }, image);
  Copy(context, image, ViewAsStored(result));
  return result;
}

}  // namespace

Tensor Resize(Context& context, const Tensor& input, Filter filter, const Dims& sizes,
              const std::vector<double>& factors, bool align_corners) {
  MRT_CHECK(!sizes.empty() && input.rank() == std::ssize(sizes) + 2 && input.size(1) > 0, input,
            " cannot be resized to ", sizes);
  Dims shape = input.sizes();
  Axes axes;
  for (size_t k = 0; k < sizes.size(); ++k) {
    MRT_CHECK(shape[2 + k] > 0 && sizes[k] > 0, input, " cannot be resized to ", sizes);
    axes.push_back({shape[2 + k], sizes[k], factors.empty() ? 0 : factors[k], align_corners});
    shape[2 + k] = sizes[k];
  }
  if (input.numel() == 0) return NewEmpty(context, input, shape);
  if (filter != Filter::kNearest && filter != Filter::kNearestExact)
    return ResizeFiltered(context, input, filter, axes);
  return ResizeNearest(context, input, shape, axes, filter == Filter::kNearestExact);
}

}  // namespace mrt::ops
