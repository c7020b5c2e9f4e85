#include "cc/ops/quantized/byte_layer.h"

#include <algorithm>

#include "cc/kernels/byte_winograd.h"
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/convolution/depthwise.h"
#include "cc/ops/define.h"
#include "cc/ops/matmul/blocks.h"
#include "cc/ops/matmul/packed_linear.h"
#include "cc/ops/quantized/dynamic.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Halves go to even. Limited to 30 bits, so that adding a sum seldom wraps.
int32_t RoundBias(float steps) {
  constexpr double kLimit = 1 << 30, kRounder = 0x1.8p52;
  const double clamped = steps > kLimit ? kLimit : steps > -kLimit ? steps : -kLimit;
  return static_cast<int32_t>(clamped + kRounder - kRounder);
}

// Kernels take a parameter for each output channel, with each group filled up to whole panels.
class OutputChannels {
 public:
  OutputChannels(Context& context, const Layer& layer)
      : count(layer.filter.outputs / (layer.filter.IsDepthwise() ? 1 : layer.filter.groups)),
        padded(RoundUp(count, kernels::kPanelWidth)),
        groups_(layer.filter.outputs / count),
        context_(context) {}

  template <typename Function, typename T = std::invoke_result_t<Function, int64_t>>
  Scratch<T> Map(Function of_channel) const {
    Scratch<T> items = context_.AllocateScratch<T>(groups_ * padded);
    for (int64_t group = 0; group < groups_; ++group) {
      T* const own = items.data() + group * padded;
      for (int64_t i = 0; i < count; ++i) own[i] = of_channel(group * count + i);
      std::fill(own + count, own + padded, 0);
    }
    return items;
  }

  const int64_t count;  // In a group.
  const int64_t padded;

 private:
  int64_t groups_;
  Context& context_;
};

// A transposed layer's groups share one list.
double OfChannel(const std::vector<double>& items, size_t channel) {
  return items[channel < items.size() ? channel : items.size() == 1 ? 0 : channel % items.size()];
}

// `result` says where the output goes and how it is scaled. Floats then get the activation.
void MultiplyBytes(Context& context, const Layer& layer, const Tensor& image,
                   const kernels::Window& window, const kernels::ByteProduct& result,
                   const kernels::Activation& activation = {}) {
  const Filter& filter = layer.filter;
  const OutputChannels channels(context, layer);
  const std::vector<double>& given = layer.weights.outline.quantizer().zero_points;
  const bool is_symmetric = std::ranges::count(given, 0) == std::ssize(given);
  const Scratch<int32_t> zero_points =
      is_symmetric
          ? Scratch<int32_t>()
          : channels.Map([&](int64_t i) { return static_cast<int32_t>(OfChannel(given, i)); });
  const int32_t zero_point = AffineOf(image).zero_point;
  const TapSource source(context, image, filter, window, zero_point);
  const int64_t steps = layer.weights.data.size(2);
  const Blocks blocks(context, {filter.groups, window.output_pixels(), channels.count, steps});
  const WorkerScratch<const void*> tables(context, blocks.rows() * source.taps());
  const WorkerScratch<int32_t> row_sums(context, blocks.rows());
  const int64_t room_size = kernels::ByteGemmRoom(blocks.rows(), steps);
  const WorkerScratch<int16_t> rooms(context, room_size);
  blocks.ForEach([&](const Block& block, int worker) {
    const int64_t place = block.matrix * channels.padded + block.column;
    const int64_t corner =
        block.row * filter.outputs + block.matrix * channels.count + block.column;
    const auto from = [](auto* pointer, int64_t offset) {
      return pointer ? pointer + offset : nullptr;
    };
    const auto input = source.Rows<uint8_t>(block.matrix, block.row, block.rows, tables[worker]);
    if (!is_symmetric) kernels::SumRows(input, zero_point, row_sums[worker]);
    kernels::ByteGemm(
        {.input = input,
         .input_zero_point = zero_point,
         .panels = layer.weights.data.data<int8_t>() + place * steps * kernels::kBytesPerStep,
         .columns = block.columns,
         .column_sums = layer.weights.column_sums.data<int32_t>() + place,
         .weight_zero_points = from(zero_points.data(), place),
         .row_sums = row_sums[worker],
         .scales = result.scales + place,
         .shifts = result.shifts + place,
         .output_stride = filter.outputs,
         .bytes = from(result.bytes, corner),
         .bias = from(result.bias, place),
         .range = result.range,
         .floats = from(result.floats, corner),
         .room = room_size > 0 ? rooms[worker] : nullptr});
    if (!activation.IsIdentity())
      kernels::Activate(activation, result.floats + corner, block.rows, block.columns,
                        filter.outputs);
  });
}

// As MultiplyBytes into bytes, if Winograd's algorithm suits the layer and the CPU.
bool TryWinograd(Context& context, const Layer& layer, const Tensor& image,
                 const kernels::Window& window, const kernels::ByteProduct& result) {
  using kernels::ByteTiles;
  // Transforming the weights takes as long as multiplying a few tiles by them.
  constexpr int64_t kLeastTiles = 12, kInputElements = 6 << 10, kLeastBlock = 54;
  const Filter& filter = layer.filter;
  const kernels::ByteWinogradFunction run = kernels::ByteWinograd();
  const int64_t total = window.batch * ByteTiles::Along(window.y) * ByteTiles::Along(window.x);
  const auto is_zero = [](double zero_point) { return zero_point == 0; };
  if (!run || !filter.IsPlain3x3() || !ByteTiles::Takes(filter.inputs) || total < kLeastTiles ||
      window.output_pixels() < 3 * total ||
      !std::ranges::all_of(layer.weights.outline.quantizer().zero_points, is_zero))
    return false;

  const Tensor input = ToChannelsLast(context, image);
  const int64_t blocks =
      DivideRoundingUp(total, std::max(kInputElements / filter.inputs, kLeastBlock));
  const int64_t tiles = DivideRoundingUp(total, blocks),
                shares = DivideRoundingUp(context.threads().size(), blocks);
  const int64_t share = RoundUp(DivideRoundingUp(filter.outputs, shares), kernels::kPanelWidth);
  const WorkerScratch<int16_t> rooms(context, ByteTiles::Room(tiles, filter.inputs));
  context.threads().ParallelFor(blocks * shares, [&](int64_t task, int worker) {
    context.CheckInterrupt();
    const int64_t first = task / shares * tiles, column = task % shares * share;
    if (first >= total || column >= filter.outputs) return;
    run({window, first, std::min(tiles, total - first)},
        {.input = {window.input_pixels(), filter.inputs, input.data<uint8_t>(),
                   *PixelStride(input)},
         .input_zero_point = static_cast<int32_t>(AffineOf(image).zero_point),
         .panels = layer.weights.data.data<int8_t>() + column * window.taps() * filter.inputs,
         .columns = std::min(share, filter.outputs - column),
         .scales = result.scales + column,
         .shifts = result.shifts + column,
         .output_stride = filter.outputs,
         .bytes = result.bytes + column,
         .bias = result.bias + column,
         .range = result.range,
         .room = rooms[worker]});
  });
  return true;
}

Tensor ConvolveBytes(Context& context, const Layer& layer, const Tensor& image, Affine result,
                     const kernels::Activation& clamp, bool rounds_bias) {
  const Filter& filter = layer.filter;
  const Tensor input = ToByteDType(context, image, DType::kQUInt8);
  const Affine from = AffineOf(input), to = UnsignedAffine(result, image.dtype());
  const kernels::Window window = filter.Over(input.sizes());
  const Tensor output = EmptyChannelsLast(context, DType::kQUInt8, filter.OutputSizes(window),
                                          to.For(DType::kQUInt8));
  if (output.numel() == 0) return ToByteDType(context, output, image.dtype());

  const OutputChannels channels(context, layer);
  const std::vector<double>& weight_scales = layer.weights.outline.quantizer().scales;
  const float input_scale = from.scale, inverse_scale = 1 / static_cast<float>(to.scale);
  const auto unit = [&](int64_t i) {
    return static_cast<float>(OfChannel(weight_scales, i)) * input_scale;
  };
  const float* const real_bias = layer.bias.data<float>();
  const Scratch<float> scales = channels.Map([&](int64_t i) { return unit(i) * inverse_scale; });
  const Scratch<int32_t> bias = channels.Map(
      [&](int64_t i) { return rounds_bias ? RoundBias(real_bias[i] * (1 / unit(i))) : 0; });
  const Scratch<float> shifts =
      channels.Map([&](int64_t i) { return rounds_bias ? 0 : real_bias[i] * inverse_scale; });
  const kernels::ByteRange whole = {static_cast<int32_t>(to.zero_point)};
  const kernels::ByteRange range = {whole.zero_point, whole.Round(clamp.a * inverse_scale),
                                    whole.Round(clamp.b * inverse_scale)};
  uint8_t* const bytes = output.mutable_data<uint8_t>();
  if (filter.IsDepthwise()) {
    const kernels::ByteScaling scaling = {static_cast<int32_t>(from.zero_point), bias.data(),
                                          scales.data(), shifts.data(), range};
    ForEachDepthwiseLine<uint8_t, int16_t>(
        context, DepthwiseInput(context, input, filter), window, layer.weights.data.data<int16_t>(),
        bytes, filter.outputs,
        [&](const auto& line, int64_t) { kernels::ByteDepthwise(line, scaling); });
  } else {
    const kernels::ByteProduct ending = {.scales = scales.data(),
                                         .shifts = shifts.data(),
                                         .bytes = bytes,
                                         .bias = bias.data(),
                                         .range = range};
    if (!TryWinograd(context, layer, input, window, ending))
      MultiplyBytes(context, layer, input, window, ending);
  }
  return ToByteDType(context, output, image.dtype());
}

// A linear layer takes its input's rows as the pixels of an image.
Tensor AsPixels(Context& context, const Tensor& input) {
  return Unsqueeze(AsRows(context, input), 2);
}

}  // namespace

Tensor RunByteLayer(Context& context, const Layer& layer, const Tensor& input, Affine result,
                    const Epilogue& epilogue, bool rounds_bias) {
  const kernels::Activation& clamp = epilogue.activation;
  if (epilogue.residual || clamp.kind != kernels::Activation::kClamp || clamp.a > clamp.b)
    return epilogue.ApplyTo(context, RunByteLayer(context, layer, input, result, {}, rounds_bias));
  if (layer.weights.sizes.size() > 2)
    return ConvolveBytes(context, layer, input, result, clamp, rounds_bias);
  const Dims sizes = LinearSizes(input, layer.weights.sizes);
  return ConvolveBytes(context, layer, AsPixels(context, input), result, clamp, rounds_bias)
      .View(sizes, DenseStrides(sizes), 0);
}

Tensor RunDynamically(Context& context, const Layer& layer, const Tensor& input,
                      const Epilogue& epilogue) {
  if (!layer.weights.is_quantized()) return RunLinearLayer(context, layer, input, epilogue);
  if (epilogue.residual) return epilogue.ApplyTo(context, RunDynamically(context, layer, input));
  const Dims sizes = LinearSizes(input, layer.weights.sizes);
  const Tensor image = AsPixels(context, QuantizeDynamically(context, input));
  Tensor output = context.Empty(DType::kFloat32, sizes);
  if (output.numel() == 0) return output;
  const OutputChannels channels(context, layer);
  const std::vector<double>& weight_scales = layer.weights.outline.quantizer().scales;
  const float input_scale = AffineOf(image).scale;
  const float* const real_bias = layer.bias.data<float>();
  const Scratch<float> scales = channels.Map(
      [&](int64_t i) { return static_cast<float>(OfChannel(weight_scales, i)) * input_scale; });
  const Scratch<float> bias = channels.Map([&](int64_t i) { return real_bias[i]; });
  MultiplyBytes(
      context, layer, image, layer.filter.Over(image.sizes()),
      {.scales = scales.data(), .shifts = bias.data(), .floats = output.mutable_data<float>()},
      epilogue.activation);
  return output;
}

// As mrt::linear and mrt::conv2d, from a quantized tensor to one with this scale and zero point.
MRT_OPERATOR(
    "mrt::byte_layer(input: Tensor, packed: Any, residual: Optional[Tensor], activation: str, "
    "a: float, b: float, scale: float, zero_point: int, rounds_bias: bool = True) -> Tensor",
    [](Context& context, const Tensor& input, const Object& packed,
       const std::optional<Tensor>& residual, std::string_view activation, double a, double b,
       double scale, int64_t zero_point, bool rounds_bias) {
      return RunByteLayer(context, Layer::OfBytes(packed), input, {scale, zero_point},
                          {residual, ActivationNamed(activation, a, b)}, rounds_bias);
    });
MRT_OPERATOR(
    "mrt::dynamic_linear(input: Tensor, packed: Any, residual: Optional[Tensor], activation: str, "
    "a: float, b: float) -> Tensor",
    [](Context& context, const Tensor& input, const Object& packed,
       const std::optional<Tensor>& residual, std::string_view activation, double a, double b) {
      return RunDynamically(context, packed.native_as<Layer>(), input,
                            {residual, ActivationNamed(activation, a, b)});
    });
MRT_TRAITS("mrt::{byte_layer,dynamic_linear} #epilogue");

}  // namespace mrt::ops
