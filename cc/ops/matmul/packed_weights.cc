#include "cc/ops/matmul/packed_weights.h"

#include <algorithm>

#include "cc/kernels/layout.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/engine/copy.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using kernels::kPanelWidth;

int64_t DepthOf(const Dims& sizes) { return ElementCount({sizes.begin() + 1, sizes.end()}); }

Dims PanelSizes(const Dims& weight, int64_t groups) {
  return {groups, kernels::PanelCount(weight[0] / groups), DepthOf(weight), kPanelWidth};
}

Tensor PackPanels(Context& context, const Tensor& weight, int64_t groups, const float* scales) {
  const int64_t columns = weight.size(0) / groups, depth = DepthOf(weight.sizes());
  const int64_t panels = kernels::PanelCount(columns);
  Tensor packed = context.Empty(DType::kFloat32, PanelSizes(weight.sizes(), groups));
  if (packed.numel() == 0) return packed;

  const Tensor reordered = MoveDim(weight, 1, -1);
  const bool in_order = reordered.IsContiguous();
  const Tensor source = in_order ? reordered : Contiguous(context, weight);
  const int64_t channels = in_order ? depth : weight.size(1);
  float* const data = packed.mutable_data<float>();
  const int64_t grain = DivideRoundingUp(4096, depth);
  context.threads().ParallelRanges(groups * panels, grain, [&](int64_t begin, int64_t end) {
    for (int64_t panel = begin; panel < end; ++panel) {
      const int64_t column = panel % panels * kPanelWidth;
      const int64_t output = panel / panels * columns + column;
      kernels::PackColumns(
          {source.data<float>() + output * depth, depth, std::min(kPanelWidth, columns - column),
           channels, depth / channels, scales ? scales + output : nullptr},
          data + panel * depth * kPanelWidth);
    }
  });
  return packed;
}

}  // namespace

void CheckLayout(int64_t stored, PackedLayout expected) {
  MRT_REQUIRE(stored == static_cast<int64_t>(expected), kUnsupported, "the weights have layout ",
              stored, ", where this release of mrt reads layout ", static_cast<int>(expected));
}

const Tensor& CheckStored(const Tensor& data, DType dtype, const Dims& sizes) {
  MRT_CHECK(data.dtype() == dtype && data.sizes() == sizes && data.IsContiguous(),
            "packed weights must be contiguous ", dtype, sizes, ", but are ", data);
  return data;
}

Tensor CopyOfVector(Context& context, const std::optional<Tensor>& vector, int64_t count,
                    const char* role) {
  if (!vector) return Full(context, DType::kFloat32, {count}, 0);
  MRT_CHECK(vector->dtype() == DType::kFloat32 && vector->sizes() == Dims{count}, "the ", role,
            " must be float32[", count, "], but is ", *vector);
  return Clone(context, *vector, MemoryFormat::kRowMajor);
}

PackedWeights PackedWeights::Pack(Context& context, PackedLayout layout, const Tensor& weight,
                                  int64_t groups, const std::optional<Tensor>& scale) {
  MRT_CHECK(weight.dtype() == DType::kFloat32 && weight.rank() >= 2, "cannot pack the weight ",
            weight);
  const Tensor scales = scale ? CopyOfVector(context, scale, weight.size(0), "scale") : Tensor();
  if (layout == PackedLayout::kPanels) {
    return {layout, weight.sizes(),
            PackPanels(context, weight, groups, scale ? scales.data<float>() : nullptr)};
  }
  const Tensor by_tap =
      Clone(context, Transpose(Flatten(context, weight, 1), 0, 1), MemoryFormat::kRowMajor);
  return {layout, weight.sizes(),
          scale ? Contiguous(context, Mul(context, by_tap, scales)) : by_tap};
}

PackedWeights PackedWeights::Restore(PackedLayout layout, const Dims& sizes, int64_t groups,
                                     const Tensor& data) {
  MRT_CHECK(sizes.size() >= 2 && ElementCount(sizes) >= 0 && sizes[0] <= INT32_MAX,
            "a weight cannot have shape ", sizes);
  return {layout, sizes,
          CheckStored(data, DType::kFloat32,
                      layout == PackedLayout::kPanels ? PanelSizes(sizes, groups)
                                                      : Dims{DepthOf(sizes), sizes[0]})};
}

Tensor PackedWeights::Unpack(Context& context) const {
  const Tensor columns =
      layout == PackedLayout::kDepthwise
          ? Transpose(data, 0, 1)
          : Narrow(Flatten(context, Transpose(data, 2, 3), 1, 2), 1, 0, sizes[0] / data.size(0));
  Dims reordered = sizes;
  std::rotate(reordered.begin() + 1, reordered.begin() + 2, reordered.end());
  return Clone(context, MoveDim(Reshape(context, columns, reordered), -1, 1),
               MemoryFormat::kRowMajor);
}

const float* PackedWeights::Panel(int64_t group, int64_t column) const {
  return data.data<float>() + (group * data.sizes()[1] * kPanelWidth + column) * data.sizes()[2];
}

}  // namespace mrt::ops
