// Keeps the weights of a file that arrives small as they are. However the file spells their way to
// floats, the result is most often element * scale + offset, which can be read off and checked.
#include <algorithm>
#include <array>
#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"
#include "cc/ops/small/small_layer.h"

namespace mrt::ops {
namespace {

using kernels::kBlockDepth;
using kernels::kPanelWidth;

// Some steps of one column, in two panels.
struct Span {
  // Sets map[0] to the scale and map[kPanelWidth] to the offset, unless there are none.
  bool Fit(double tolerance, float* map) const {
    int64_t low = 0, high = 0;
    for (int64_t i = 0; i < end; i += kPanelWidth) {
      if (elements[i] < elements[low]) low = i;
      if (elements[i] > elements[high]) high = i;
    }
    const double limit = tolerance * std::max(std::abs(weights[low]), std::abs(weights[high]));
    const auto holds = [&](double scale, double offset) {
      for (int64_t i = 0; i < end; i += kPanelWidth)
        if (!(std::abs(elements[i] * scale + offset - weights[i]) <= limit)) return false;
      map[0] = static_cast<float>(scale);
      map[kPanelWidth] = static_cast<float>(offset);
      return true;
    };
    if (low == high) return holds(0, weights[0]);
    const int64_t farthest = -elements[low] > elements[high] ? low : high;
    const double slope = (double{weights[high]} - weights[low]) / (elements[high] - elements[low]);
    return holds(double{weights[farthest]} / elements[farthest], 0) ||
           holds(slope, weights[low] - slope * elements[low]);
  }

  const float* elements;
  const float* weights;
  int64_t end;
};

// Both are float32 panels.
bool FitSpans(Context& context, const Tensor& elements, const Tensor& weights, int64_t length,
              double tolerance, SmallParts& parts) {
  const int64_t depth = weights.size(2), spans = DivideRoundingUp(depth, length);
  parts.scales =
      context.Empty(DType::kFloat32, {weights.size(0), weights.size(1), spans, 2, kPanelWidth});
  float* map = parts.scales.mutable_data<float>();
  for (int64_t panel = 0; panel < parts.panels(); ++panel) {
    context.CheckInterrupt();
    for (int64_t step = 0; step < depth; step += length, map += 2 * kPanelWidth) {
      for (int64_t lane = 0; lane < kPanelWidth; ++lane) {
        const int64_t first = (panel * depth + step) * kPanelWidth + lane;
        const Span span = {elements.data<float>() + first, weights.data<float>() + first,
                           length * kPanelWidth};
        if (!span.Fit(tolerance, map + lane)) return false;
      }
    }
  }
  return true;
}

// Moves whole numbers into the range of the narrowest element that holds them.
std::optional<Element> Centre(std::span<float> levels) {
  const auto [lowest, highest] = std::ranges::minmax(levels);
  if (highest - lowest > 255) return std::nullopt;
  const Element element = highest - lowest > 15 ? Element::kInt8 : Element::kInt4;
  const float half = element == Element::kInt8 ? 128 : 8;
  if (highest < half && lowest >= -half) return element;
  for (float& level : levels) level -= lowest + half;
  return element;
}

// What the file's own arithmetic may have rounded away.
double ToleranceOf(DType dtype) {
  return dtype == DType::kBFloat16 ? 0x1p-7 : dtype == DType::kFloat16 ? 0x1p-10 : 0x1p-21;
}

std::optional<SmallParts> FitParts(Context& context, const Layer& layer, const Tensor& stored,
                                   double tolerance) {
  const Tensor floats = ToDType(context, stored, DType::kFloat32);
  const Tensor panels = PackedWeights::Pack(context, layer.filter, floats).data;
  const std::span levels(panels.mutable_data<float>(), panels.numel());
  const std::optional<Element> element = stored.dtype() == DType::kFloat16    ? Element::kFloat16
                                         : stored.dtype() == DType::kBFloat16 ? Element::kBFloat16
                                                                              : Centre(levels);
  if (!element) return std::nullopt;
  SmallParts parts = SmallParts::For(context, layer, *element);
  const int64_t depth = panels.size(2);
  const auto fits = [&](int64_t length) {
    return depth % length == 0 &&
           FitSpans(context, panels, layer.weights.data, length, tolerance, parts);
  };
  if (!std::ranges::any_of(std::array<int64_t, 5>{depth, 256, 128, 64, kBlockDepth}, fits))
    return std::nullopt;
  if (IsFloating(stored.dtype())) {
    parts.SetFloats(context, panels);
  } else {
    for (int64_t i = 0; i < parts.panels() * depth; ++i)
      parts.SetLevels(i / depth, i % depth, &levels[i * kPanelWidth]);
  }
  return parts;
}

Ref<Object> PackSmallLayer(Context& context, const Tensor& elements, const Tensor& weight,
                           const std::optional<Tensor>& bias, const std::optional<Tensor>& scale,
                           const Dims& stride, const Dims& padding, const Dims& dilation,
                           int64_t groups, bool winograd) {
  Ref<Object> plain =
      PackLayer(context, weight, bias, scale, stride, padding, dilation, groups, winograd);
  const Layer& layer = Layer::OfFloats(*plain);
  const Tensor stored = ViewAsStored(elements);
  if (layer.filter.IsDepthwise() || stored.sizes() != weight.sizes() || stored.numel() == 0 ||
      stored.element_size() > 2)
    return plain;
  std::optional<SmallParts> parts = FitParts(context, layer, stored, ToleranceOf(weight.dtype()));
  return parts ? Layer::Wrap(WithSmallWeights(layer, *std::move(parts))) : plain;
}

}  // namespace

// As mrt::pack_layer, for a weight that was made of these elements.
MRT_OPERATOR(
    "mrt::pack_small_layer(elements: Tensor, weight: Tensor, bias: Optional[Tensor], scale: "
    "Optional[Tensor] = None, stride: List[int] = [1], padding: List[int] = [0], dilation: "
    "List[int] = [1], groups: int = 1, winograd: bool = False) -> Any",
    PackSmallLayer);

}  // namespace mrt::ops
