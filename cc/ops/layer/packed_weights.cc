#include "cc/ops/layer/packed_weights.h"

#include <algorithm>

#include "cc/base/platform.h"
#include "cc/kernels/byte_gemm.h"
#include "cc/kernels/layout.h"
#include "cc/kernels/small_gemm.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using kernels::kPanelWidth;

Dims PanelSizes(const Dims& weight, int64_t groups) {
  return {groups, kernels::PanelCount(weight[0] / groups), DepthOf(weight), kPanelWidth};
}

int64_t PieceDepth(const Filter& filter) {
  return filter.inputs / filter.groups * filter.TapsPerPiece();
}

Dims BytePanelSizes(const Filter& filter, const Dims& weight) {
  const int64_t pieces = ElementCount(weight) / filter.outputs / PieceDepth(filter);
  return {filter.groups, kernels::PanelCount(filter.outputs / filter.groups),
          pieces * kernels::ByteSteps(PieceDepth(filter)), kPanelWidth, kernels::kBytesPerStep};
}

// Between the weight of a transposed convolution and that of a plain one, either way.
Tensor SwapInputsAndOutputs(Context& context, const Tensor& weight, const Filter& filter) {
  if (!filter.sliding.transposed) return weight;
  return Flatten(context, Transpose(Unflatten(weight, 0, {filter.groups, -1}), 1, 2), 0, 1);
}

Tensor ByTap(Context& context, const Tensor& weight, DType dtype) {
  const Tensor by_tap = Transpose(Flatten(context, weight, 1), 0, 1);
  Tensor packed = context.Empty(dtype, by_tap.sizes());
  Copy(context, by_tap, packed);
  return packed;
}

// `taps` is int16 [depth, outputs].
void AddZeroPoints(const Tensor& taps, const Quantizer& quantizer, int sign) {
  int16_t* const values = taps.mutable_data<int16_t>();
  const int64_t outputs = taps.size(1), count = taps.numel();
  for (int64_t output = 0; output < outputs; ++output) {
    const int step =
        sign *
        static_cast<int>(quantizer.zero_points[quantizer.zero_points.size() > 1 ? output : 0]);
    for (int64_t i = output; step != 0 && i < count; i += outputs)
      values[i] = static_cast<int16_t>(values[i] + step);
  }
}

void CheckOutline(const Filter& filter, const Tensor& outline) {
  MRT_CHECK(outline.dtype() == DType::kQInt8 && outline.numel() > 0, "cannot pack the weight ",
            outline);
  const Quantizer& quantizer = outline.quantizer();
  const int64_t output_axis = filter.sliding.transposed ? 1 : 0;
  MRT_REQUIRE(quantizer.scheme == Quantizer::kPerTensor ||
                  (quantizer.scheme == Quantizer::kPerChannel && quantizer.axis == output_axis),
              kUnsupported, "a weight must be quantized per tensor or per output channel");
  for (size_t i = 0; i < quantizer.scales.size(); ++i)
    Affine{quantizer.scales[i], TruncateToInt(quantizer.zero_points[i])}.Check(DType::kQInt8);
}

PackedWeights PackBytes(Context& context, const Filter& filter, const Tensor& weight) {
  CheckOutline(filter, weight);
  PackedWeights packed = {LayoutFor(filter, true), weight.sizes()};
  packed.outline = {Full(context, DType::kInt8, {}, 0).storage(),
                    DType::kQInt8,
                    weight.sizes(),
                    Dims(weight.rank(), 0),
                    0,
                    weight.attachment()};
  if (filter.IsDepthwise()) {
    packed.data = ByTap(context, ViewAsStored(weight), DType::kInt16);
    AddZeroPoints(packed.data, weight.quantizer(), -1);
    return packed;
  }
  const Tensor columns = Contiguous(
      context, MoveDim(SwapInputsAndOutputs(context, ViewAsStored(weight), filter), 1, -1));
  packed.data = context.Empty(DType::kInt8, BytePanelSizes(filter, weight.sizes()));
  ExpectWrites(packed.data.mutable_bytes(), packed.data.SpanInBytes());
  const int64_t depth = PieceDepth(filter), pieces = weight.numel() / filter.outputs / depth;
  const int64_t count = filter.outputs / filter.groups, padded = RoundUp(count, kPanelWidth);
  packed.column_sums = Full(context, DType::kInt32, {filter.groups * padded}, 0);
  for (int64_t group = 0; group < filter.groups; ++group) {
    kernels::PackByteColumns(columns.data<int8_t>() + group * count * pieces * depth, count, pieces,
                             depth,
                             packed.data.mutable_data<int8_t>() + group * packed.data.stride(0),
                             packed.column_sums.mutable_data<int32_t>() + group * padded);
  }
  return packed;
}

// [outputs, depth], of the elements as they are stored.
Tensor ColumnsOf(Context& context, const PackedWeights& packed, const Filter& filter) {
  if (packed.layout == PackedLayout::kDepthwise) {
    const Tensor taps = Clone(context, packed.data);
    if (packed.is_quantized()) AddZeroPoints(taps, packed.outline.quantizer(), 1);
    return Transpose(taps, 0, 1);
  }
  Tensor columns = Narrow(Flatten(context, Transpose(packed.data, 2, 3), 1, 2), 1, 0,
                          filter.outputs / filter.groups);
  if (packed.layout == PackedLayout::kPanels) return columns;
  const int64_t depth = PieceDepth(filter);
  return Narrow(
      Reshape(context, columns, {filter.outputs, -1, RoundUp(depth, kernels::kBytesPerStep)}), 2, 0,
      depth);
}

}  // namespace

int64_t DepthOf(const Dims& weight) { return ElementCount({weight.begin() + 1, weight.end()}); }

Tensor PackPanels(Context& context, const Tensor& weight, int64_t groups, const float* scales) {
  const int64_t columns = weight.size(0) / groups, depth = DepthOf(weight.sizes());
  const int64_t panels = kernels::PanelCount(columns);
  const int64_t allocations = context.allocator().statistics().system_allocations;
  Tensor packed = context.Empty(DType::kFloat32, PanelSizes(weight.sizes(), groups));
  if (packed.numel() == 0) return packed;

  const Tensor reordered = MoveDim(weight, 1, -1);
  const bool in_order = reordered.IsContiguous();
  const Tensor source = in_order ? reordered : Contiguous(context, weight);
  const int64_t channels = in_order ? depth : weight.size(1);
  float* const data = packed.mutable_data<float>();
  if (context.allocator().statistics().system_allocations > allocations)
    ExpectWrites(data, packed.SpanInBytes());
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

PackedLayout LayoutFor(const Filter& filter, bool is_quantized) {
  if (filter.IsDepthwise()) return PackedLayout::kDepthwise;
  if (is_quantized) return PackedLayout::kBytePanels;
  return filter.sliding.transposed ? PackedLayout::kTransposedPanels : PackedLayout::kPanels;
}

PackedLayout CheckLayout(int64_t stored, PackedLayout expected) {
  MRT_REQUIRE(stored == static_cast<int64_t>(expected), kUnsupported, "the weights have layout ",
              stored, ", where this release of mrt reads layout ", static_cast<int>(expected));
  return expected;
}

const Tensor& CheckStored(const Tensor& data, DType dtype, const Dims& sizes) {
  MRT_CHECK(data.defined(), "packed weights lack a part");
  MRT_CHECK(data.dtype() == dtype && data.sizes() == sizes && data.IsContiguous(),
            "packed weights must be contiguous ", dtype, sizes, ", but are ", data);
  return data;
}

Tensor CopyOfVector(Context& context, const std::optional<Tensor>& vector, int64_t count,
                    const char* role) {
  if (!vector) return Full(context, DType::kFloat32, {count}, 0);
  MRT_CHECK(IsFloating(vector->dtype()) && vector->sizes() == Dims{count}, "the ", role,
            " must be float32[", count, "], but is ", *vector);
  Tensor copy = context.Empty(DType::kFloat32, {count});
  Copy(context, *vector, copy);
  return copy;
}

PackedWeights PackedWeights::Pack(Context& context, const Filter& filter, const Tensor& weight,
                                  const std::optional<Tensor>& scale) {
  if (IsQuantized(weight.dtype()) && !scale)
    return PackBytes(context, filter, ToByteDType(context, weight, DType::kQInt8));
  MRT_CHECK(ArithmeticDType(weight.dtype()) == DType::kFloat32 && !filter.sliding.transposed,
            "cannot pack the weight ", weight);
  const Tensor scales = scale ? CopyOfVector(context, scale, weight.size(0), "scale") : Tensor();
  if (filter.IsDepthwise()) {
    const Tensor by_tap = ByTap(context, weight, DType::kFloat32);
    return {PackedLayout::kDepthwise, weight.sizes(),
            scale ? Contiguous(context, Mul(context, by_tap, scales)) : by_tap};
  }
  return {PackedLayout::kPanels, weight.sizes(),
          PackPanels(context, ToDType(context, weight, DType::kFloat32), filter.groups,
                     scale ? scales.data<float>() : nullptr)};
}

void PackedWeights::Check(const Filter& filter) const {
  MRT_CHECK(ElementCount(sizes) >= 0 && sizes[0] <= INT32_MAX &&
                (!is_quantized() || outline.sizes() == sizes),
            "a weight cannot have shape ", sizes);
  if (is_quantized()) CheckOutline(filter, outline);
  if (layout == PackedLayout::kDepthwise) {
    CheckStored(data, is_quantized() ? DType::kInt16 : DType::kFloat32, {DepthOf(sizes), sizes[0]});
  } else if (layout == PackedLayout::kPanels) {
    CheckStored(data, DType::kFloat32, PanelSizes(sizes, filter.groups));
  } else if (layout == PackedLayout::kTransposedPanels) {
    CheckStored(data, DType::kFloat32,
                PanelSizes({CheckedMul(DepthOf(sizes), filter.groups), sizes[0] / filter.groups},
                           filter.groups));
  } else if (!small) {
    CheckStored(data, DType::kInt8, BytePanelSizes(filter, sizes));
    CheckStored(column_sums, DType::kInt32, {filter.groups * data.sizes()[1] * kPanelWidth});
  }
}

Tensor PackedWeights::Unpack(Context& context, const Filter& filter) const {
  MRT_REQUIRE(!small && layout != PackedLayout::kTransposedPanels, kUnsupported,
              "these weights cannot be unpacked");
  Dims by_output = {filter.outputs};
  by_output.append(sizes.begin() + 2, sizes.end());
  by_output.push_back(filter.inputs / filter.groups);
  const Tensor stored = SwapInputsAndOutputs(
      context, MoveDim(Reshape(context, ColumnsOf(context, *this, filter), by_output), -1, 1),
      filter);
  Tensor weight = context.Empty(is_quantized() ? DType::kInt8 : DType::kFloat32, sizes);
  Copy(context, stored, weight);
  return is_quantized() ? Reinterpreted(weight, DType::kQInt8, outline.attachment()) : weight;
}

int64_t PanelReader::StripColumns(const PackedWeights& weights, int64_t most) {
  constexpr int64_t kElements = 1 << 16, kStep = 4 * kPanelWidth;
  return weights.small ? std::min(RoundUp(1 + kElements / DepthOf(weights.sizes), kStep), most)
                       : most;
}

PanelReader::PanelReader(Context& context, const PackedWeights& weights, int64_t most_columns,
                         int workers)
    : weights_(weights) {
  if (!weights.small) return;
  room_ = (kernels::PanelCount(most_columns) * DepthOf(weights.sizes) + kernels::kBlockDepth) *
          kPanelWidth;
  widened_ = context.AllocateScratch<float>(room_ * workers);
  held_.resize(workers, -1);
}

const float* PanelReader::Read(int worker, int64_t group, int64_t column, int64_t columns) const {
  const Dims& sizes = weights_.data.sizes();
  const int64_t first = group * sizes[1] * kPanelWidth + column;
  if (!weights_.small) return weights_.data.data<float>() + first * sizes[2];
  float* const panels = &widened_[worker * room_];
  if (std::exchange(held_[worker], first) != first)
    weights_.small->Widen(group, column, columns, panels);
  return panels;
}

void PanelReader::Supply(int worker, int64_t group, int64_t column,
                         kernels::Product& product) const {
  product.panels = Read(worker, group, column, product.columns);
  const Tensor& data = weights_.data;
  const int64_t next = group * data.sizes()[1] + kernels::PanelCount(column + product.columns);
  if (weights_.small)
    product.upcoming = data.bytes() + next * data.sizes()[2] * data.sizes()[3] * 4;
}

}  // namespace mrt::ops
