// The layers that optimize_for_mobile leaves in a model. An object's slots are the arguments that
// made it, and end with the bounds of a clamp. Passes read them and pack the weights once; these
// operators serve the objects that are not constants.
#include "cc/ops/convolution/convolution.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/matmul/epilogue.h"
#include "cc/ops/matmul/matmul.h"

namespace mrt::ops {
namespace {

void SetSlots(Object& self, const Value& state) {
  const std::vector<Value>& items = state.AsTuple();
  for (size_t i = 0; i < items.size(); ++i) self.SetSlot(i, items[i]);
}

template <typename... Values>
Ref<Object> Prepack(std::string_view name, const Values&... arguments) {
  Ref<Object> object = Object::Wrap(Concat("__torch__.torch.classes.xnnpack.", name), nullptr);
  SetSlots(*object, Value::NewTuple({arguments...}));
  return object;
}

std::optional<Tensor> BiasOf(const Object& layer) {
  return Unbox<std::optional<Tensor>>::From(layer.slot(1));
}

Tensor Clamped(Context& context, const Tensor& result, const Object& layer, size_t first_bound) {
  const auto bound = [&](size_t slot, double otherwise) {
    return layer.slot(slot).is_none() ? otherwise : Scalar::From(layer.slot(slot)).ToFloat();
  };
  constexpr double kUnbounded = kernels::Activation::kUnbounded;
  const Epilogue clamp = {.activation = ActivationNamed("clamp", bound(first_bound, -kUnbounded),
                                                        bound(first_bound + 1, kUnbounded))};
  return clamp.ApplyTo(context, result);
}

Tensor RunLinear(Context& context, const Tensor& input, const Object& layer) {
  return Clamped(context, Linear(context, input, layer.slot(0).AsTensor(), BiasOf(layer)), layer,
                 2);
}

template <bool kTransposed>
Tensor RunConv2d(Context& context, const Tensor& input, const Object& layer) {
  constexpr size_t kDilation = kTransposed ? 5 : 4;  // The output padding comes before it.
  const Tensor& weight = layer.slot(0).AsTensor();
  MRT_CHECK(input.rank() == 4 && weight.rank() == 4, "expected 4 dimensions in the input ", input,
            " and the weight ", weight);
  const Dims output_padding = kTransposed ? layer.slot(4).AsInts() : Dims();
  const Filter filter(weight.sizes(), layer.slot(2).AsInts(), layer.slot(3).AsInts(),
                      layer.slot(kDilation).AsInts(), layer.slot(kDilation + 1).AsInt(),
                      kTransposed ? &output_padding : nullptr);
  const Tensor result = Convolve(context, filter, input, weight, BiasOf(layer));
  return Contiguous(context, Clamped(context, result, layer, kDilation + 2),
                    input.SuggestedFormat());
}

using Slot = const Value&;

}  // namespace

MRT_OPERATOR(
    "xnnpack::{Linear,Conv2d,TransposeConv2d}OpContext.__setstate__(self: Any!, state: Any^) -> ()",
    SetSlots);

MRT_OPERATOR("prepacked::linear_clamp_prepack", [](Slot weight, Slot bias, Slot low, Slot high) {
  return Prepack("LinearOpContext", weight, bias, low, high);
});
MRT_OPERATOR("prepacked::conv2d_clamp_prepack", [](Slot weight, Slot bias, Slot stride,
                                                   Slot padding, Slot dilation, Slot groups,
                                                   Slot low, Slot high) {
  return Prepack("Conv2dOpContext", weight, bias, stride, padding, dilation, groups, low, high);
});
MRT_OPERATOR("prepacked::conv2d_transpose_clamp_prepack",
             [](Slot weight, Slot bias, Slot stride, Slot padding, Slot output_padding,
                Slot dilation, Slot groups, Slot low, Slot high) {
               return Prepack("TransposeConv2dOpContext", weight, bias, stride, padding,
                              output_padding, dilation, groups, low, high);
             });

MRT_OPERATOR("prepacked::linear_clamp_run", RunLinear);
MRT_OPERATOR("prepacked::conv2d_clamp_run", RunConv2d<false>);
MRT_OPERATOR("prepacked::conv2d_transpose_clamp_run", RunConv2d<true>);

MRT_TRAITS("prepacked::{linear,conv2d,conv2d_transpose}_clamp_prepack W& B&");
MRT_FACTS("prepacked::{linear,conv2d,conv2d_transpose}_clamp_run", KeepsRank);
MRT_IDENTITY(
    "prepacked::linear_clamp_run(x, p) => clamp(linear(x, p[0], p[1]), p[2] or -inf, p[3] or inf)");
MRT_IDENTITY(
    "prepacked::conv2d_clamp_run(x, p) => clamp(mrt::convolution(x, p[0], p[1], p[2], p[3], p[4], "
    "False, [0], p[5]), p[6] or -inf, p[7] or inf)");
MRT_IDENTITY(
    "prepacked::conv2d_transpose_clamp_run(x, p) => clamp(mrt::convolution(x, p[0], p[1], p[2], "
    "p[3], p[5], True, p[4], p[6]), p[7] or -inf, p[8] or inf)");

MRT_BECOMES("prepacked::* -> xnnpack::{Linear,Conv2d,TransposeConv2d}OpContext.__setstate__");

}  // namespace mrt::ops
