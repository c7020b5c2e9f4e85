// The operators by which .mrt files of release 0.1.0 make their layers.
#include "cc/ops/define.h"
#include "cc/ops/layer/layer.h"

namespace mrt::ops {
namespace {

using OptionalTensor = std::optional<Tensor>;

Ref<Object> RestoreByteLayer(Context& context, int64_t layout, const Tensor& outline,
                             const Value& panels, const OptionalTensor& column_sums,
                             const OptionalTensor& bias, const Dims& stride, const Dims& padding,
                             const Dims& dilation, const std::optional<Dims>& output_padding,
                             int64_t groups) {
  // Of a depthwise filter, the outline has the elements too.
  const bool is_plain = layout == static_cast<int>(PackedLayout::kPlain);
  MRT_CHECK(outline.dtype() == DType::kQInt8 && outline.rank() >= 2 &&
                outline.numel() <= (is_plain ? outline : panels.AsTensor()).SpanInBytes(),
            "the weight ", outline, " cannot be packed into ", panels);
  if (is_plain)
    return PackLayer(context, outline, bias, {}, stride, padding, dilation, groups, false);
  const int64_t outputs = output_padding ? CheckedMul(outline.size(1), groups) : outline.size(0);
  return RestoreLayer(layout, outline.sizes(), panels.AsTensor(),
                      CopyOfVector(context, bias, outputs, "bias"), stride, padding, dilation,
                      groups, false, false, output_padding, outline, column_sums);
}

}  // namespace

MRT_OPERATOR("mrt::pack_linear(weight: Tensor, bias: Optional[Tensor]) -> Any",
             [](Context& context, const Tensor& weight, const OptionalTensor& bias) {
               return PackLayer(context, weight, bias, {}, {}, {}, {}, 1, false);
             });
MRT_OPERATOR(
    "mrt::pack_conv2d(weight: Tensor, bias: Optional[Tensor], scale: Optional[Tensor], "
    "stride: List[int], padding: List[int], dilation: List[int], groups: int, "
    "winograd: bool = True) -> Any",
    PackLayer);
MRT_OPERATOR(
    "mrt::restore_linear(layout: int, sizes: List[int], data: Tensor, bias: Tensor) -> Any",
    [](int64_t layout, const Dims& sizes, const Tensor& data, const Tensor& bias) {
      return RestoreLayer(layout, sizes, data, bias, {}, {}, {}, 1, false, false);
    });
MRT_OPERATOR(
    "mrt::restore_conv2d(layout: int, sizes: List[int], data: Tensor, bias: Tensor, "
    "stride: List[int], padding: List[int], dilation: List[int], groups: int, "
    "channels_last: bool) -> Any",
    [](int64_t layout, const Dims& sizes, const Tensor& data, const Tensor& bias,
       const Dims& stride, const Dims& padding, const Dims& dilation, int64_t groups,
       bool channels_last) {
      return RestoreLayer(layout, sizes, data, bias, stride, padding, dilation, groups,
                          channels_last, true);
    });
MRT_OPERATOR(
    "mrt::restore_byte_layer(layout: int, outline: Tensor, panels: Optional[Tensor], "
    "column_sums: Optional[Tensor], bias: Optional[Tensor], stride: List[int], padding: List[int], "
    "dilation: List[int], output_padding: Optional[List[int]], groups: int) -> Any",
    RestoreByteLayer);
// A selection that names the operators of such a file's original can run it.
MRT_BECOMES(
    "mrt::restore_layer -> mrt::{pack_linear,pack_conv2d,restore_{linear,conv2d,byte_layer}}");

}  // namespace mrt::ops
