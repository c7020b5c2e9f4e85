#include "cc/ops/quantized/byte_layer.h"

#include <algorithm>

#include "cc/ops/convolution/depthwise.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/copy.h"
#include "cc/ops/matmul/blocks.h"
#include "cc/ops/matmul/packed_weights.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using kernels::kPanelWidth;

// Halves go to even. Limited to 30 bits, so that adding a sum seldom wraps.
int32_t RoundBias(float steps) {
  constexpr double kLimit = 1 << 30, kRounder = 0x1.8p52;
  const double clamped = steps > kLimit ? kLimit : steps > -kLimit ? steps : -kLimit;
  return static_cast<int32_t>(clamped + kRounder - kRounder);
}

// Between the weight of a transposed convolution and that of a plain one, either way.
Tensor SwapInputsAndOutputs(Context& context, const Tensor& weight, const Filter& filter) {
  return Flatten(context, Transpose(Unflatten(weight, 0, {filter.groups, -1}), 1, 2), 0, 1);
}

Ref<Object> Restore(Context& context, int64_t layout, const Tensor& outline, const Value& panels,
                    const Value& column_sums, const std::optional<Tensor>& bias, const Dims& stride,
                    const Dims& padding, const Dims& dilation,
                    const std::optional<Dims>& output_padding, int64_t groups) {
  Dims sizes = outline.sizes();
  if (sizes.size() == 2) sizes.push_back(1);  // A linear layer.
  const Filter filter(sizes, stride, padding, dilation, groups,
                      output_padding ? &*output_padding : nullptr);
  CheckLayout(layout, filter.IsDepthwise() ? PackedLayout::kPlain : PackedLayout::kBytePanels);
  return Object::Wrap("mrt.ByteLayer",
                      filter.IsDepthwise()
                          ? Make<ByteLayer>(context, filter, outline, bias)
                          : Make<ByteLayer>(context, filter, outline, bias, panels.AsTensor(),
                                            column_sums.AsTensor()));
}

}  // namespace

template <typename T>
ByteLayer::PerChannel<T> ByteLayer::NewPerChannel(Context& context) const {
  const int64_t count = CheckedMul(filter_.outputs / group_columns_, padded_columns_);
  PerChannel<T> items = context.AllocateScratch<T>(count);
  std::fill_n(items.data(), count, 0);
  return items;
}

int64_t ByteLayer::Place(int64_t channel) const {
  return channel / group_columns_ * padded_columns_ + channel % group_columns_;
}

ByteLayer::ByteLayer(Context& context, const Filter& filter, const Tensor& weight,
                     const std::optional<Tensor>& bias)
    : filter_(filter), given_bias_(bias) {
  ReadParameters(context, ToByteDType(context, weight, DType::kQInt8));
  Tensor stored = ViewAsStored(outline_);
  if (filter.IsDepthwise()) {
    PackDepthwise(context, stored);
    return;
  }
  PackPanels(context,
             filter.sliding.transposed ? SwapInputsAndOutputs(context, stored, filter) : stored);
  outline_ = Tensor(Full(context, DType::kInt8, {}, 0).storage(), DType::kQInt8, weight.sizes(),
                    Dims(weight.rank(), 0), 0, outline_.attachment());
}

ByteLayer::ByteLayer(Context& context, const Filter& filter, const Tensor& outline,
                     const std::optional<Tensor>& bias, const Tensor& panels,
                     const Tensor& column_sums)
    : filter_(filter), given_bias_(bias) {
  // First, so that what is allocated for each channel is bounded by the file.
  MRT_CHECK(outline.dtype() == DType::kQInt8 && outline.numel() <= panels.SpanInBytes(),
            "the weight ", outline, " cannot be packed into ", panels);
  ReadParameters(context, outline);
  weights_ = CheckStored(panels, DType::kInt8, PanelSizes());
  column_sums_ = CheckStored(column_sums, DType::kInt32, {Place(filter.outputs)});
}

void ByteLayer::ReadParameters(Context& context, const Tensor& weight) {
  MRT_CHECK(weight.numel() > 0, "the weight ", weight, " is empty");
  outline_ = weight;
  group_columns_ = filter_.IsDepthwise() ? filter_.outputs : filter_.outputs / filter_.groups;
  padded_columns_ = RoundUp(group_columns_, kPanelWidth);
  const Quantizer& quantizer = weight.quantizer();
  const int64_t output_axis = filter_.sliding.transposed ? 1 : 0;
  MRT_REQUIRE(quantizer.scheme == Quantizer::kPerTensor ||
                  (quantizer.scheme == Quantizer::kPerChannel && quantizer.axis == output_axis),
              kUnsupported, "a weight must be quantized per tensor or per output channel");

  const Tensor biases = CopyOfVector(context, given_bias_, filter_.outputs, "bias");
  scales_ = NewPerChannel<float>(context);
  bias_ = NewPerChannel<float>(context);
  zero_points_ = NewPerChannel<int32_t>(context);
  for (int64_t channel = 0; channel < filter_.outputs; ++channel) {
    const size_t index = channel % quantizer.scales.size();
    const Affine affine = {quantizer.scales[index], TruncateToInt(quantizer.zero_points[index])};
    affine.Check(DType::kQInt8);
    scales_[Place(channel)] = affine.scale;
    zero_points_[Place(channel)] = affine.zero_point;
    bias_[Place(channel)] = biases.data<float>()[channel];
    is_symmetric_ &= affine.zero_point == 0;
  }
}

Dims ByteLayer::PanelSizes() const {
  const int64_t pieces = outline_.numel() / filter_.outputs / PieceDepth();
  return {filter_.groups, padded_columns_ / kPanelWidth, pieces * kernels::ByteSteps(PieceDepth()),
          kPanelWidth, kernels::kBytesPerStep};
}

void ByteLayer::PackPanels(Context& context, const Tensor& weight) {
  const Tensor columns = Contiguous(context, MoveDim(weight, 1, -1));
  const int64_t depth = PieceDepth(), pieces = weight.numel() / filter_.outputs / depth;
  weights_ = context.Empty(DType::kInt8, PanelSizes());
  column_sums_ = Full(context, DType::kInt32, {Place(filter_.outputs)}, 0);
  for (int64_t group = 0; group < filter_.groups; ++group) {
    kernels::PackByteColumns(columns.data<int8_t>() + group * group_columns_ * pieces * depth,
                             group_columns_, pieces, depth,
                             weights_.mutable_data<int8_t>() + group * weights_.stride(0),
                             column_sums_.mutable_data<int32_t>() + group * padded_columns_);
  }
}

Tensor ByteLayer::Unpack(Context& context) const {
  if (filter_.IsDepthwise()) return Clone(context, outline_);
  const int64_t padded_depth = RoundUp(PieceDepth(), kernels::kBytesPerStep);
  const Tensor padded = Reshape(context, Transpose(weights_, 2, 3),
                                {filter_.groups, padded_columns_, -1, padded_depth});
  Dims sizes = {filter_.outputs};
  sizes.append(outline_.sizes().begin() + 2, outline_.sizes().end());
  sizes.push_back(filter_.inputs / filter_.groups);
  Tensor stored = MoveDim(
      Reshape(context, Narrow(Narrow(padded, 1, 0, group_columns_), 3, 0, PieceDepth()), sizes), -1,
      1);
  if (filter_.sliding.transposed) stored = SwapInputsAndOutputs(context, stored, filter_);
  return Reinterpreted(Clone(context, stored, MemoryFormat::kRowMajor), DType::kQInt8,
                       outline_.attachment());
}

Storable::Saved ByteLayer::Save() const {
  const Sliding& sliding = filter_.sliding;
  const bool plain = filter_.IsDepthwise();
  return {"mrt::restore_byte_layer",
          {static_cast<int>(plain ? PackedLayout::kPlain : PackedLayout::kBytePanels), outline_,
           plain ? Tensor() : weights_, column_sums_, Box(given_bias_), Box(sliding.stride),
           Box(sliding.padding), Box(sliding.dilation),
           sliding.transposed ? Box(sliding.trailing) : Value(), filter_.groups}};
}

void ByteLayer::PackDepthwise(Context& context, const Tensor& weight) {
  const Tensor by_tap = Transpose(Flatten(context, weight, 1), 0, 1);
  weights_ = context.Empty(DType::kInt16, by_tap.sizes());
  Copy(context, by_tap, weights_);
  int16_t* const weights = weights_.mutable_data<int16_t>();
  for (int64_t i = 0; !is_symmetric_ && i < weights_.numel(); ++i)
    weights[i] -= zero_points_[i % filter_.outputs];
}

void ByteLayer::Multiply(Context& context, const Tensor& image, const kernels::Window& window,
                         const kernels::ByteProduct& result) const {
  const int32_t zero_point = AffineOf(image).zero_point;
  const TapSource source(context, image, filter_, window, zero_point);
  const int64_t steps = weights_.size(2);
  const Blocks blocks(context, {filter_.groups, window.output_pixels(), group_columns_, steps});
  const WorkerScratch<const void*> tables(context, blocks.rows() * source.taps());
  const WorkerScratch<int32_t> row_sums(context, blocks.rows());
  blocks.ForEach([&](const Block& block, int worker) {
    const int64_t place = block.matrix * padded_columns_ + block.column;
    const int64_t corner =
        block.row * filter_.outputs + block.matrix * group_columns_ + block.column;
    const auto from = [](auto* pointer, int64_t offset) {
      return pointer ? pointer + offset : nullptr;
    };
    const auto input = source.Rows<uint8_t>(block.matrix, block.row, block.rows, tables[worker]);
    if (!is_symmetric_) kernels::SumRows(input, zero_point, row_sums[worker]);
    kernels::ByteGemm({.input = input,
                       .input_zero_point = zero_point,
                       .panels = weights_.data<int8_t>() + place * steps * kernels::kBytesPerStep,
                       .columns = block.columns,
                       .column_sums = column_sums_.data<int32_t>() + place,
                       .weight_zero_points = is_symmetric_ ? nullptr : zero_points_.data() + place,
                       .row_sums = row_sums[worker],
                       .scales = result.scales + place,
                       .output_stride = filter_.outputs,
                       .bytes = from(result.bytes, corner),
                       .bias = from(result.bias, place),
                       .range = result.range,
                       .floats = from(result.floats, corner),
                       .float_bias = bias_.data() + place});
  });
}

Tensor ByteLayer::Run(Context& context, const Tensor& image, Affine result, bool relu) const {
  const Tensor input = ToByteDType(context, image, DType::kQUInt8);
  const Affine from = AffineOf(input), to = UnsignedAffine(result, image.dtype());
  const kernels::Window window = filter_.Over(input.sizes());
  const Tensor output = EmptyChannelsLast(context, DType::kQUInt8, filter_.OutputSizes(window),
                                          to.For(DType::kQUInt8));
  if (output.numel() == 0) return ToByteDType(context, output, image.dtype());

  // As in QNNPACK, the bias is rounded to the unit of the sums.
  const PerChannel<float> scales = NewPerChannel<float>(context);
  const PerChannel<int32_t> bias = NewPerChannel<int32_t>(context);
  const float input_scale = from.scale, inverse_scale = 1 / static_cast<float>(to.scale);
  for (int64_t i = 0, count = Place(filter_.outputs); i < count; ++i) {
    const float unit = scales_[i] * input_scale;
    scales[i] = unit * inverse_scale;
    bias[i] = RoundBias(bias_[i] * (1 / unit));
  }
  const int32_t zero_point = to.zero_point;
  const kernels::ByteRange range = {zero_point, relu ? zero_point : 0};
  uint8_t* const bytes = output.mutable_data<uint8_t>();
  if (filter_.IsDepthwise()) {
    const kernels::ByteScaling scaling = {static_cast<int32_t>(from.zero_point), bias.data(),
                                          scales.data(), range};
    ForEachDepthwiseLine<uint8_t, int16_t>(
        context, input, filter_, window, weights_, bytes,
        [&](const auto& line, int64_t) { kernels::ByteDepthwise(line, scaling); });
  } else {
    Multiply(context, input, window,
             {.scales = scales.data(), .bytes = bytes, .bias = bias.data(), .range = range});
  }
  return ToByteDType(context, output, image.dtype());
}

Tensor ByteLayer::RunToFloat(Context& context, const Tensor& image) const {
  const kernels::Window window = filter_.Over(image.sizes());
  Tensor output = EmptyChannelsLast(context, DType::kFloat32, filter_.OutputSizes(window));
  if (output.numel() == 0) return output;
  const PerChannel<float> scales = NewPerChannel<float>(context);
  const float input_scale = AffineOf(image).scale;
  for (int64_t i = 0, count = Place(filter_.outputs); i < count; ++i)
    scales[i] = scales_[i] * input_scale;
  Multiply(context, image, window,
           {.scales = scales.data(), .floats = output.mutable_data<float>()});
  return output;
}

MRT_OPERATOR(
    "mrt::restore_byte_layer(layout: int, outline: Tensor, panels: Optional[Tensor], "
    "column_sums: Optional[Tensor], bias: Optional[Tensor], stride: List[int], padding: List[int], "
    "dilation: List[int], output_padding: Optional[List[int]], groups: int) -> Any",
    Restore);

}  // namespace mrt::ops
