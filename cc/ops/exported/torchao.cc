// The operators that torchao's quantized weights compute with.
#include <cmath>
#include <limits>

#include "cc/ops/copy/copy.h"
#include "cc/ops/exported/blocks.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using OptionalLevel = std::optional<Scalar>;

// Those of the dtype, where none are given.
Levels LevelsOf(DType dtype, const OptionalLevel& lowest, const OptionalLevel& highest) {
  MRT_REQUIRE(IsInteger(dtype) && dtype != DType::kInt64, kUnsupported, "cannot quantize to ",
              dtype);
  const int64_t count = int64_t{1} << 8 * ElementSize(dtype);
  const int64_t first = dtype == DType::kUInt8 ? 0 : -count / 2;
  return {lowest.value_or(first).ToInt(), highest.value_or(first + count - 1).ToInt()};
}

Tensor QuantizeAffine(Context& context, const Tensor& input, const Dims& block, const Tensor& scale,
                      const std::optional<Operand>& zero_point, DType dtype,
                      const OptionalLevel& lowest, const OptionalLevel& highest) {
  return QuantizeBlocks(context, input, block, scale, zero_point.value_or(0),
                        LevelsOf(dtype, lowest, highest), dtype);
}

Tensor DequantizeAffine(Context& context, const Tensor& input, const Dims& block,
                        const Tensor& scale, const std::optional<Operand>& zero_point, Ignored,
                        Ignored, Ignored, DType dtype) {
  return DequantizeBlocks(context, input, block, scale, zero_point.value_or(0), dtype);
}

std::tuple<Tensor, Tensor> ChooseAffine(Context& context, const Tensor& input,
                                        std::string_view mapping, const Dims& block, DType dtype,
                                        const OptionalLevel& lowest, const OptionalLevel& highest,
                                        std::optional<double> least_scale,
                                        std::optional<DType> scale_dtype,
                                        std::optional<DType> zero_point_dtype, bool keepdim) {
  const bool is_asymmetric = mapping == "ASYMMETRIC", may_clip = mapping == "SYMMETRIC";
  MRT_CHECK(is_asymmetric || may_clip || mapping == "SYMMETRIC_NO_CLIPPING_ERR",
            "there is no mapping named ", mapping);
  const Levels levels = LevelsOf(dtype, lowest, highest);
  const auto first = static_cast<float>(levels.lowest), last = static_cast<float>(levels.highest);
  const auto least = static_cast<float>(least_scale.value_or(
      input.dtype() == DType::kFloat16 ? 0x1p-14 : std::numeric_limits<float>::min()));
  const auto choose = [&](float low, float high) -> BlockParameters {
    if (is_asymmetric) return Asymmetric(low, high, levels, least);
    return {may_clip ? SymmetricScale(low, high, levels, least)
                     : std::max({high / last, low / first, least}),
            std::trunc((first + last + 1) / 2)};
  };
  const auto [scale, zero_point] = ChooseForBlocks(context, input, block, choose);

  // A dimension goes if one block of several elements spans it.
  Dims sizes;
  for (size_t dim = 0; dim < block.size(); ++dim) {
    if (keepdim || block[dim] == 1 || scale.sizes()[dim] != 1) sizes.push_back(scale.sizes()[dim]);
  }
  const DType zero_dtype = zero_point_dtype.value_or(is_asymmetric ? DType::kInt32 : input.dtype());
  return {ToDType(context, Reshape(context, scale, sizes), scale_dtype.value_or(input.dtype())),
          ToDType(context, Reshape(context, zero_point, sizes), zero_dtype)};
}

}  // namespace

MRT_OPERATOR(
    "torchao::quantize_affine(input: Tensor, block_size: List[int], scale: Tensor, zero_point: "
    "Optional[Tensor], output_dtype: int, quant_min: Optional[number] = None, quant_max: "
    "Optional[number] = None) -> Tensor",
    QuantizeAffine);
MRT_OPERATOR(
    "torchao::dequantize_affine(input: Tensor, block_size: List[int], scale: Tensor, zero_point: "
    "Optional[Tensor], input_dtype: int, quant_min: Optional[number] = None, quant_max: "
    "Optional[number] = None, output_dtype: int = 6) -> Tensor",
    DequantizeAffine);
MRT_OPERATOR(
    "torchao::choose_qparams_affine(input: Optional[Tensor], mapping_type: str, block_size: "
    "List[int], target_dtype: int, quant_min: Optional[number] = None, quant_max: Optional[number] "
    "= None, eps: Optional[float] = None, scale_dtype: Optional[int] = None, zero_point_dtype: "
    "Optional[int] = None, keepdim: bool = False) -> Tensor, Tensor",
    ChooseAffine);

MRT_FACTS("torchao::dequantize_affine", DequantizedBlocks);

}  // namespace mrt::ops
