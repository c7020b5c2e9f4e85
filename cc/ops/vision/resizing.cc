// Every filter is separable, so an image is resized one axis at a time.
#include "cc/ops/vision/resizing.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "cc/kernels/gather.h"
#include "cc/ops/elementwise/arithmetic.h"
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
template <typename T, typename Weight, typename Source>
void BlendRuns(const Source* __restrict from, const Weight* weights, int64_t count, int64_t inner,
               T* __restrict to) {
  RunLoopOver<T>([=] {
    if (count < 2) std::fill_n(to, inner, 0);
    if (count >= 2) {
      const T a = weights[0], b = weights[1];
      for (int64_t i = 0; i < inner; ++i) to[i] = a * from[i] + b * from[inner + i];
    }
    for (int64_t k = count >= 2 ? 2 : 0; k < count; ++k) {
      const T weight = weights[k];
      for (int64_t i = 0; i < inner; ++i) to[i] += weight * from[k * inner + i];
    }
  });
}

// For runs too short for that, the taps are listed for every element of a row.
template <typename T, typename Weight>
void BlendElements(Context& context, const Tensor& input, const Taps<Weight>& taps,
                   const ResizedAxis& axis, int64_t inner, const Tensor& result) {
  const int64_t length = axis.output * inner, size = CheckedMul(length, taps.widest);
  const Scratch<int32_t> offsets = context.AllocateScratch<int32_t>(size);
  const Scratch<T> weights = context.AllocateScratch<T>(size);
  for (int64_t k = 0, at = 0; k < taps.widest; ++k) {
    for (int64_t i = 0; i < axis.output; ++i) {
#pragma clang loop unroll(disable) vectorize(disable)
      for (int64_t element = 0; element < inner; ++element, ++at) {
        offsets[at] =
            k < taps.counts[i] ? (taps.firsts[i] + k) * inner + element : kernels::kAbsent;
        weights[at] = taps.weights_of(i)[k];
      }
    }
  }
  T* const to = result.mutable_data<T>();
  const int64_t width = axis.input * inner;
  // A quarter of the cost, so that rows come in threes.
  ForEachRunOfRows(context, result.numel() / length, size / 4, [&](int64_t row, int64_t count) {
    kernels::RunBlend({offsets.data(), weights.data(), taps.widest, length},
                      {count, input.data<T>() + row * width, width, to + row * length, length});
  });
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
template <typename T, typename Weight = T>
Tensor ResizeAxis(Context& context, const Tensor& input, MemoryFormat format, int64_t dim,
                  Filter filter, const ResizedAxis& axis, bool bytes) {
  Dims shape = input.sizes();
  shape[dim] = axis.output;
  Tensor result = context.Empty(input.dtype(), shape, format);
  const Taps<Weight> taps(context, filter, axis);
  if (bytes) RoundWeights(std::span(taps.weights.data(), axis.output * taps.widest));
  const int64_t inner = result.stride(dim);
  const T* from = input.data<T>();
  T* to = result.mutable_data<T>();
  if (inner < 8 && axis.input * inner <= INT32_MAX) {
    BlendElements<T>(context, input, taps, axis, inner, result);
  } else {
    ForEachRow(context, result.numel() / inner, inner * taps.widest, [&](int64_t run) {
      const int64_t i = run % axis.output;
      BlendRuns(from + (run / axis.output * axis.input + taps.firsts[i]) * inner,
                taps.weights_of(i), taps.counts[i], inner, to + run * inner);
    });
  }
  if (bytes) {
    kernels::WithWideVectors([values = std::span(to, result.numel())] {
      for (T& value : values) value = std::clamp<T>(std::floor(value + T{0.5}), 0, 255);
    });
  }
  return result;
}

Tensor ResizeFiltered(Context& context, const Tensor& input, Filter filter, const Axes& axes) {
  const bool bytes = input.dtype() == DType::kUInt8;
  const bool quantized = IsQuantized(input.dtype());
  MRT_REQUIRE(!quantized || filter == Filter::kLinear, kUnsupported,
              "quantized tensors are resized only by the nearest and linear modes");
  // Sums of bytes are exact in float32, unless many taps make the weights' unit small.
  const auto shrinks_little = [](const ResizedAxis& axis) { return axis.Step<double>() <= 3; };
  const bool few_taps =
      filter == Filter::kLinear || filter == Filter::kCubic ||
      (filter == Filter::kAntialiasedLinear && std::ranges::all_of(axes, shrinks_little));
  const DType dtype = bytes && !few_taps   ? DType::kFloat64
                      : bytes || quantized ? DType::kFloat32
                                           : LayerDType(input);
  const auto resize = dtype == DType::kFloat64 ? ResizeAxis<double>
                      : bytes                  ? ResizeAxis<float, double>
                                               : ResizeAxis<float>;
  const MemoryFormat format = input.SuggestedFormat();
  // A permuted frame may lie channels-last and not say so. It is reordered when it is smaller.
  const bool stays = input.rank() == 4 && input.IsContiguous(MemoryFormat::kChannelsLast) &&
                     !input.IsContiguous() && axes[0].output < axes[0].input;
  const MemoryFormat order = stays ? MemoryFormat::kChannelsLast : format;
  Tensor image = Contiguous(context, ToDType(context, ViewAsStored(input), dtype), order);
  // The last axis is the slowest to blend, so it goes while the image is smallest.
  const bool last_first = bytes || axes[0].output >= axes[0].input;
  for (size_t step = 0; step < axes.size(); ++step) {
    const size_t k = last_first ? axes.size() - 1 - step : step;
    if (axes[k].output == axes[k].input && (filter != Filter::kCubic || bytes)) continue;
    image = resize(context, image, order, 2 + k, filter, axes[k], bytes);
  }
  if (order == format && image.dtype() == input.dtype() &&
      image.storage().get() != input.storage().get())
    return image;
  Tensor result = NewEmpty(context, input, image.sizes(), format);
  if (quantized) image = Map<float>(context, [](float x) { return std::nearbyint(x); }, image);
  Copy(context, image, ViewAsStored(result));
  return result;
}

}  // namespace

Tensor ResizeBytesToFloats(Context& context, const Tensor& bytes, double factor, const Dims& sizes,
                           const std::vector<double>& factors, bool align_corners) {
  const MemoryFormat order =
      bytes.IsContiguous() ? MemoryFormat::kRowMajor : MemoryFormat::kChannelsLast;
  const bool shrinks = bytes.dtype() == DType::kUInt8 && bytes.rank() == 4 && bytes.numel() > 0 &&
                       sizes.size() == 2 && sizes[0] > 0 && sizes[0] < bytes.size(2) &&
                       bytes.IsContiguous(order);
  if (!shrinks) {
    const Tensor floats = Mul(context, ToDType(context, bytes, DType::kFloat32), factor);
    return Resize(context, floats, Filter::kLinear, sizes, factors, align_corners);
  }
  const Taps<float> taps(
      context, Filter::kLinear,
      {bytes.size(2), sizes[0], factors.empty() ? 0 : factors[0], align_corners});
  for (float& weight : std::span(taps.weights.data(), sizes[0] * taps.widest))
    weight *= static_cast<float>(factor);
  const Tensor lines = context.Empty(
      DType::kFloat32, {bytes.size(0), bytes.size(1), sizes[0], bytes.size(3)}, order);
  const int64_t inner = lines.stride(2);
  float* const to = lines.mutable_data<float>();
  ForEachRow(context, lines.numel() / inner, inner * taps.widest, [&](int64_t run) {
    const int64_t i = run % sizes[0];
    BlendRuns(bytes.data<uint8_t>() + (run / sizes[0] * bytes.size(2) + taps.firsts[i]) * inner,
              taps.weights_of(i), taps.counts[i], inner, to + run * inner);
  });
  return Contiguous(context, Resize(context, lines, Filter::kLinear, sizes, factors, align_corners),
                    bytes.SuggestedFormat());
}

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
