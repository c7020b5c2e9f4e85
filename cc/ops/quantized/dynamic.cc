// Quantization whose parameters come from the values themselves.
#include "cc/ops/quantized/dynamic.h"

#include <algorithm>
#include <cmath>

#include "cc/kernels/rows.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"

namespace mrt::ops {
Affine ChooseAffine(Context& context, const Tensor& real, StoredRange range) {
  MRT_CHECK(real.dtype() == DType::kFloat32, "only float32 tensors can be quantized, not ", real);
  const Tensor dense = real.IsDense() ? real : Clone(context, real);
  const double low = std::min(kernels::RowMin(dense.data<float>(), dense.numel()), 0.0F);
  const double high = std::max(kernels::RowMax(dense.data<float>(), dense.numel()), 0.0F);
  MRT_CHECK(std::isfinite(high - low), "cannot choose a quantization scale for ", real,
            ", which holds NaN or an infinity");

  // PyTorch's constants: the scale of a tensor of zeros, and the least scale.
  constexpr double kArbitraryScale = 0.1, kLeastScale = 6.1e-5F;
  double scale = (high - low) / (range.highest - range.lowest);
  if (std::isinf(1 / static_cast<float>(scale))) scale = kArbitraryScale;
  // The zero point is counted from the end of the range that lies further from it.
  const double from_lowest = range.lowest - low / scale,
               from_highest = range.highest - high / scale;
  const bool lowest_is_further =
      std::abs(range.lowest) + low / scale < range.highest - high / scale;
  const auto zero_point =
      static_cast<int64_t>(std::nearbyint(lowest_is_further ? from_lowest : from_highest));
  return {std::max(scale, kLeastScale), std::clamp(zero_point, range.lowest, range.highest)};
}

Tensor QuantizeDynamically(Context& context, const Tensor& real) {
  return Quantize(context, real, DType::kQUInt8,
                  ChooseAffine(context, real, RangeOf(DType::kQUInt8)));
}

MRT_OPERATOR("aten::quantize_per_tensor_dynamic",
             [](Context& context, const Tensor& self, DType dtype, Ignored) {
               if (dtype == DType::kFloat16) return ToDType(context, self, dtype);
               MRT_CHECK(dtype != DType::kQInt32, "dynamic quantization to qint32 is not defined");
               return Quantize(context, self, dtype, ChooseAffine(context, self, RangeOf(dtype)));
             });

MRT_OPERATOR("aten::_choose_qparams_per_tensor", [](Context& context, const Tensor& self, Ignored) {
  const Affine affine = ChooseAffine(context, self, RangeOf(DType::kQUInt8));
  return std::tuple(affine.scale, affine.zero_point);
});

}  // namespace mrt::ops
