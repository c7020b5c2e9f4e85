// Quantized linear layers. A packed object's one slot is the bias.
#include "cc/ops/quantized/linear.h"

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/activation.h"
#include "cc/ops/matmul/packed_linear.h"
#include "cc/ops/quantized/byte_layer.h"
#include "cc/ops/quantized/dynamic.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor RoundedToHalf(Context& context, const Tensor& weight) {
  constexpr double kLargestHalf = 65504;
  const Tensor half =
      ToDType(context, Hardtanh(context, weight, -kLargestHalf, kLargestHalf), DType::kFloat16);
  return ToDType(context, half, DType::kFloat32);
}

void SetLinearState(Context& context, Object& self, const Value& state) {
  const std::vector<Value>& items = state.AsTuple();
  MRT_CHECK(items.size() == 2, "the state of a quantized linear layer has 2 items, not ",
            items.size());
  Tensor weight = items[0].AsTensor();
  const auto bias = Unbox<std::optional<Tensor>>::From(items[1]);
  if (!IsQuantized(weight.dtype())) weight = RoundedToHalf(context, weight);
  self.SetSlot(0, items[1]);
  self.native = Layer::Pack(context, Filter::OfMatrix(weight.sizes()), weight, bias);
}

std::tuple<Tensor, Value> UnpackLinear(Context& context, const Object& packed) {
  return {packed.native_as<Layer>().Unpack(context), packed.slot(0)};
}

template <bool kRelu>
Tensor StaticLinear(Context& context, const Tensor& input, const Object& packed, double scale,
                    int64_t zero_point) {
  return RunByteLayer(context, Layer::OfBytes(packed), input, {scale, zero_point}, ReluIf(kRelu));
}

template <bool kRelu, typename... ReduceRange>
Tensor DynamicLinearOperator(Context& context, const Tensor& input, const Object& packed,
                             ReduceRange...) {
  return RunDynamically(context, packed.native_as<Layer>(), input, ReluIf(kRelu));
}

}  // namespace

Tensor DynamicLinear(Context& context, const Tensor& input, const Object& packed) {
  return RunDynamically(context, packed.native_as<Layer>(), input);
}

Ref<Object> PrepackLinear(Context& context, const Tensor& weight,
                          const std::optional<Tensor>& bias) {
  Ref<Object> object =
      Object::Wrap("__torch__.torch.classes.quantized.LinearPackedParamsBase", nullptr);
  SetLinearState(context, *object, Value::NewTuple({weight, Box(bias)}));
  return object;
}

MRT_OPERATOR("quantized::LinearPackedParamsBase.__setstate__(self: Any!, state: Any^) -> ()",
             SetLinearState);
MRT_OPERATOR("quantized::linear_prepack{,_fp16}", PrepackLinear);
MRT_OPERATOR("quantized::linear_unpack{,_fp16}", UnpackLinear);
MRT_OPERATOR("quantized::linear", StaticLinear<false>);
MRT_OPERATOR("quantized::linear_relu", StaticLinear<true>);
MRT_OPERATOR("quantized::linear_dynamic", DynamicLinearOperator<false, Ignored>);
MRT_OPERATOR("quantized::linear_relu_dynamic", DynamicLinearOperator<true, Ignored>);
MRT_OPERATOR("quantized::linear_dynamic_fp16", DynamicLinear);
MRT_OPERATOR("quantized::linear_relu_dynamic_fp16", DynamicLinearOperator<true>);

MRT_TRAITS("quantized::linear_prepack{,_fp16} W& B&");
MRT_TRAITS("quantized::linear_unpack{,_fp16} W_prepack&");
MRT_FACTS("quantized::linear{,_relu}{,_dynamic,_dynamic_fp16} #blind", KeepsRank);
MRT_IDENTITY(
    "quantized::linear(x, p, s, z) => mrt::byte_layer(x, p, None, 'none', -inf, inf, s, z) where "
    "constant(p) and constant(s) and constant(z)");
MRT_IDENTITY(
    "quantized::linear_relu(x, p, s, z) => mrt::byte_layer(x, p, None, 'clamp', 0., inf, s, z) "
    "where constant(p) and constant(s) and constant(z)");
MRT_IDENTITY(
    "quantized::linear_dynamic{,_fp16}(x, p, _) => mrt::dynamic_linear(x, p, None, 'none', -inf, "
    "inf) where constant(p)");
MRT_IDENTITY(
    "quantized::linear_relu_dynamic{,_fp16}(x, p, _) => mrt::dynamic_linear(x, p, None, 'clamp', "
    "0., inf) where constant(p)");
MRT_BECOMES(
    "{quantized::linear*,quantized::*quantized_*,aten::quantized_*} -> "
    "quantized::LinearPackedParamsBase.__setstate__");

}  // namespace mrt::ops
