// Quantized linear layers. A packed object's one slot is the bias.
#include "cc/ops/quantized/linear.h"

#include "cc/ops/define.h"
#include "cc/ops/elementwise/activation.h"
#include "cc/ops/engine/copy.h"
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
  MRT_CHECK(weight.rank() == 2, "the weight of a linear layer must be a matrix, but is ", weight);
  if (!IsQuantized(weight.dtype())) weight = RoundedToHalf(context, weight);
  self.SetSlot(0, items[1]);
  if (IsQuantized(weight.dtype())) {
    self.native = Make<ByteLayer>(
        context, Filter({weight.size(0), weight.size(1), 1}, {1}, {0}, {1}, 1), weight, bias);
  } else {
    self.native = Make<PackedLinear>(context, weight, bias);
  }
}

std::tuple<Tensor, Value> UnpackLinear(Context& context, const Object& packed) {
  const auto* half = dynamic_cast<const PackedLinear*>(packed.native.get());
  return {half ? half->weights.Unpack(context) : packed.native_as<ByteLayer>().Unpack(context),
          packed.slot(0)};
}

// Runs a layer on the input's rows, as the pixels of an image.
Tensor OverRows(Context& context, const Tensor& input, const ByteLayer& layer, TensorFunction run) {
  const Dims sizes = LinearSizes(input, {layer.filter().outputs, layer.filter().inputs});
  return run(Unsqueeze(AsRows(context, input), 2)).View(sizes, DenseStrides(sizes), 0);
}

template <bool kRelu>
Tensor StaticLinear(Context& context, const Tensor& input, const Object& packed, double scale,
                    int64_t zero_point) {
  const auto& layer = packed.native_as<ByteLayer>();
  return OverRows(context, input, layer, [&](const Tensor& image) {
    return layer.Run(context, image, {scale, zero_point}, kRelu);
  });
}

template <bool kRelu, typename... ReduceRange>
Tensor DynamicLinearOperator(Context& context, const Tensor& input, const Object& packed,
                             ReduceRange...) {
  const Tensor result = DynamicLinear(context, input, packed);
  return kRelu ? Relu(context, result) : result;
}

}  // namespace

Tensor DynamicLinear(Context& context, const Tensor& input, const Object& packed) {
  if (const auto* half = dynamic_cast<const PackedLinear*>(packed.native.get()))
    return half->Run(context, input);
  const auto& layer = packed.native_as<ByteLayer>();
  return OverRows(context, QuantizeDynamically(context, input), layer,
                  [&](const Tensor& image) { return layer.RunToFloat(context, image); });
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

}  // namespace mrt::ops
