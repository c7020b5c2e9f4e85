// The operators that PT2E quantization puts around the layers of a float graph.
#include "cc/ops/copy/copy.h"
#include "cc/ops/exported/blocks.h"

namespace mrt::ops {
namespace {

Tensor QuantizeWhole(Context& context, const Tensor& input, const Operand& scale,
                     const Operand& zero_point, int64_t lowest, int64_t highest, DType dtype) {
  return QuantizeBlocks(context, input, input.sizes(), scale, zero_point, {lowest, highest}, dtype);
}

Tensor DequantizeWhole(Context& context, const Tensor& input, const Operand& scale,
                       const Operand& zero_point, Ignored, Ignored, Ignored,
                       std::optional<DType> dtype) {
  return DequantizeBlocks(context, input, input.sizes(), scale, zero_point,
                          dtype.value_or(DType::kFloat32));
}

Dims ChannelOf(const Tensor& input, int64_t axis) {
  MRT_CHECK(input.rank() > 0, input, " has no channels");
  Dims block = input.sizes();
  block[WrapDim(axis, input.rank())] = 1;
  return block;
}

Tensor QuantizeChannels(Context& context, const Tensor& input, const Tensor& scales,
                        const Tensor& zero_points, int64_t axis, int64_t lowest, int64_t highest,
                        DType dtype) {
  return QuantizeBlocks(context, input, ChannelOf(input, axis), scales, zero_points,
                        {lowest, highest}, dtype);
}

Tensor DequantizeChannels(Context& context, const Tensor& input, const Tensor& scales,
                          const std::optional<Operand>& zero_points, int64_t axis, Ignored, Ignored,
                          Ignored, std::optional<DType> dtype) {
  return DequantizeBlocks(context, input, ChannelOf(input, axis), scales, zero_points.value_or(0),
                          dtype.value_or(DType::kFloat32));
}

Tensor DequantizeGroups(Context& context, const Tensor& input, const Tensor& scales,
                        const std::optional<Operand>& zero_points, Ignored, Ignored, Ignored,
                        int64_t group_size, DType dtype) {
  return DequantizeBlocks(context, input, {1, std::min(group_size, input.size(-1))}, scales,
                          zero_points.value_or(0), dtype);
}

template <bool kSymmetric>
std::tuple<Tensor, Tensor> ChooseForWhole(Context& context, const Tensor& input, int64_t lowest,
                                          int64_t highest, double least_scale, DType dtype) {
  const auto least = static_cast<float>(least_scale);
  const auto choose = [&](float low, float high) -> BlockParameters {
    if (!kSymmetric) return Asymmetric(low, high, {lowest, highest}, least);
    return {SymmetricScale(low, high, {lowest, highest}, least),
            dtype == DType::kUInt8 ? 128.0F : 0.0F};
  };
  const auto [scale, zero_point] = ChooseForBlocks(context, input, input.sizes(), choose);
  return {ToDType(context, scale.View({1}, {1}, 0), DType::kFloat64),
          ToDType(context, zero_point.View({1}, {1}, 0), DType::kInt64)};
}

}  // namespace

MRT_OPERATOR(
    "quantized_decomposed::quantize_per_tensor(input: Tensor, scale: float, zero_point: int, "
    "quant_min: int, quant_max: int, dtype: int) -> Tensor",
    QuantizeWhole);
MRT_OPERATOR(
    "quantized_decomposed::quantize_per_tensor.tensor(input: Tensor, scale: Tensor, zero_point: "
    "Tensor, quant_min: int, quant_max: int, dtype: int) -> Tensor",
    QuantizeWhole);
MRT_OPERATOR(
    "quantized_decomposed::dequantize_per_tensor(input: Tensor, scale: float, zero_point: int, "
    "quant_min: int, quant_max: int, dtype: int, *, out_dtype: Optional[int] = None) -> Tensor",
    DequantizeWhole);
MRT_OPERATOR(
    "quantized_decomposed::dequantize_per_tensor.tensor(input: Tensor, scale: Tensor, zero_point: "
    "Tensor, quant_min: int, quant_max: int, dtype: int, *, out_dtype: Optional[int] = None) -> "
    "Tensor",
    DequantizeWhole);
MRT_OPERATOR(
    "quantized_decomposed::quantize_per_channel(input: Tensor, scales: Tensor, zero_points: "
    "Tensor, "
    "axis: int, quant_min: int, quant_max: int, dtype: int) -> Tensor",
    QuantizeChannels);
MRT_OPERATOR(
    "quantized_decomposed::dequantize_per_channel(input: Tensor, scales: Tensor, zero_points: "
    "Optional[Tensor], axis: int, quant_min: int, quant_max: int, dtype: int, *, out_dtype: "
    "Optional[int] = None) -> Tensor",
    DequantizeChannels);
MRT_OPERATOR(
    "quantized_decomposed::dequantize_per_channel_group(input: Tensor, scales: Tensor, "
    "zero_points: "
    "Optional[Tensor], quant_min: int, quant_max: int, dtype: int, group_size: int, output_dtype: "
    "int) -> Tensor",
    DequantizeGroups);
MRT_OPERATOR(
    "quantized_decomposed::choose_qparams.tensor(input: Tensor, quant_min: int, quant_max: int, "
    "eps: float, dtype: int) -> Tensor, Tensor",
    ChooseForWhole<false>);
MRT_OPERATOR(
    "quantized_decomposed::choose_qparams_symmetric.tensor(input: Tensor, quant_min: int, "
    "quant_max: int, eps: float, dtype: int) -> Tensor, Tensor",
    ChooseForWhole<true>);

MRT_FACTS("quantized_decomposed::quantize_per_{tensor.*,channel}", LikeFirst);
MRT_FACTS("quantized_decomposed::dequantize_per_{tensor.*,channel} #widens", DequantizedBlocks);
MRT_FACTS("quantized_decomposed::dequantize_per_channel_group", DequantizedBlocks);
MRT_BECOMES(
    "quantized_decomposed::* -> mrt::{byte_layer,pack_layer} quantized::add{,_relu} "
    "aten::{quantize_per_tensor,dequantize.self,_make_per_{tensor,channel}_quantized_tensor}");

}  // namespace mrt::ops
