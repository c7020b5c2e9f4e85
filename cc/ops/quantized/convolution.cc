// Quantized convolutions. A packed object's one slot is the bias. The newest of its state's three
// forms is (3, [rank, stride..., padding..., dilation..., output padding..., groups, flags], [None,
// weight, bias]). There is no class for one dimension, which is two with a height of 1.
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/quantized/byte_layer.h"
#include "cc/ops/quantized/dynamic.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

constexpr int64_t kStateVersion = 3;

struct State {
  static State Parse(Context& context, const Value& state);
  void Install(Context& context, Object& object) const;

  Tensor weight;
  std::optional<Tensor> bias;
  Dims stride, padding, dilation, output_padding;
  int64_t groups;
  bool transposed;
};

Dims IntsOf(Context& context, const Tensor& tensor) {
  MRT_CHECK(tensor.numel() <= 16, "the settings of a convolution cannot be ", tensor);
  const Tensor ints = Contiguous(context, ToDType(context, tensor, DType::kInt64));
  return {ints.data<int64_t>(), ints.data<int64_t>() + ints.numel()};
}

State WithSettings(const Value& weight, const Value& bias, const Dims& settings) {
  const int64_t rank = settings.empty() ? 0 : settings[0];
  MRT_CHECK((rank == 2 || rank == 3) && std::ssize(settings) == 4 * rank + 3, "the settings ",
            settings, " of a quantized convolution are malformed");
  const auto list = [&](int index) {
    return Dims(&settings[1 + index * rank], &settings[1 + (index + 1) * rank]);
  };
  return {weight.AsTensor(),
          Unbox<std::optional<Tensor>>::From(bias),
          list(0),
          list(1),
          list(2),
          list(3),
          settings[4 * rank + 1],
          (settings.back() & 1) != 0};
}

State State::Parse(Context& context, const Value& state) {
  const Value& first = state.ItemAt(0);
  if (first.is(Value::kInt)) {
    MRT_REQUIRE(first.AsInt() == kStateVersion, kUnsupported, "quantized convolutions of version ",
                first, " are unknown");
    const Value& tensors = state.ItemAt(2);
    return WithSettings(tensors.ItemAt(1), tensors.ItemAt(2), state.ItemAt(1).AsInts());
  }
  if (first.is(Value::kString)) {
    MRT_REQUIRE(first.AsString() == "2", kUnsupported, "quantized convolutions of version ", first,
                " are unknown");
    const Value& tensors = state.ItemAt(1);
    return WithSettings(tensors.ItemAt(1), state.ItemAt(2).ItemAt(0),
                        IntsOf(context, tensors.ItemAt(0).AsTensor()));
  }
  const auto list = [&](size_t index) {
    Dims items;
    for (const Value& item : state.ItemAt(index).AsSequence())
      items.push_back(Item(item.AsTensor()).ToInt());
    return items;
  };
  return {first.AsTensor(),
          Unbox<std::optional<Tensor>>::From(state.ItemAt(1)),
          list(2),
          list(3),
          list(4),
          {0},
          Item(state.ItemAt(5).AsTensor()).ToInt(),
          false};
}

void State::Install(Context& context, Object& object) const {
  const Filter filter(weight.sizes(), stride, padding, dilation, groups,
                      transposed ? &output_padding : nullptr);
  MRT_CHECK(IsQuantized(weight.dtype()), "the weight ", weight, " is not quantized");
  object.SetSlot(0, Box(bias));
  object.native = Layer::Pack(context, filter, weight, bias);
}

// Adds or removes a height of 1. A weight's channels lie before it, so its quantizer still holds.
Tensor WithHeight(const Tensor& tensor, bool has_height) {
  MRT_CHECK(has_height ? tensor.rank() == 3 : tensor.rank() == 4 && tensor.size(2) == 1, tensor,
            " does not suit a 1-d convolution");
  const Tensor stored =
      has_height ? Unsqueeze(ViewAsStored(tensor), 2) : Squeeze(ViewAsStored(tensor), 2);
  return Reinterpreted(stored, tensor.dtype(), tensor.attachment());
}

Ref<Object> Prepack(Context& context, int64_t rank, State state) {
  if (rank == 1) {
    if (state.weight.rank() == 3) state.weight = WithHeight(state.weight, true);
    const auto with_height = [](const Dims& list, int64_t value) {
      MRT_CHECK(!list.empty(), "a convolution's stride, padding and dilation may not be empty");
      return Dims{value, list.back()};
    };
    state.stride = with_height(state.stride, 1);
    state.padding = with_height(state.padding, 0);
    state.dilation = with_height(state.dilation, 1);
    state.output_padding = with_height(state.output_padding, 0);
    rank = 2;
  }
  MRT_CHECK(state.weight.rank() == rank + 2, "the weight ", state.weight,
            " has the wrong number of dimensions");
  Ref<Object> object = Object::Wrap(
      Concat("__torch__.torch.classes.quantized.Conv", rank, "dPackedParamsBase"), nullptr);
  state.Install(context, *object);
  return object;
}

template <int kRank>
Ref<Object> PrepackConv(Context& context, const Tensor& weight, const std::optional<Tensor>& bias,
                        const Dims& stride, const Dims& padding, const Dims& dilation,
                        int64_t groups) {
  return Prepack(context, kRank, {weight, bias, stride, padding, dilation, {0}, groups, false});
}

template <int kRank>
Ref<Object> PrepackTransposed(Context& context, const Tensor& weight,
                              const std::optional<Tensor>& bias, const Dims& stride,
                              const Dims& padding, const Dims& output_padding, const Dims& dilation,
                              int64_t groups) {
  return Prepack(context, kRank,
                 {weight, bias, stride, padding, dilation, output_padding, groups, true});
}

template <bool kOneDimension>
std::tuple<Tensor, Value> UnpackConvolution(Context& context, const Object& packed) {
  const Tensor weight = Layer::OfBytes(packed).Unpack(context);
  return {kOneDimension ? WithHeight(weight, false) : weight, packed.slot(0)};
}

template <bool kOneDimension, bool kRelu>
Tensor Convolve(Context& context, const Tensor& input, const Object& packed, double scale,
                int64_t zero_point) {
  const Tensor result =
      RunByteLayer(context, Layer::OfBytes(packed), kOneDimension ? WithHeight(input, true) : input,
                   {scale, zero_point}, ReluIf(kRelu));
  return kOneDimension ? WithHeight(result, false) : result;
}

// Old files repeat the settings that the packed object holds.
template <bool kRelu>
Tensor ConvolveWithSettings(Context& context, const Tensor& input, const Object& packed, Ignored,
                            Ignored, Ignored, Ignored, double scale, int64_t zero_point) {
  return Convolve<false, kRelu>(context, input, packed, scale, zero_point);
}

// As in PyTorch, the result passes through the parameters that were chosen for the input.
template <bool kOneDimension>
Tensor ConvolveDynamically(Context& context, const Tensor& input, const Object& packed, Ignored) {
  const Tensor quantized = QuantizeDynamically(context, input);
  const auto [scale, zero_point] = AffineOf(quantized);
  return Dequantize(context,
                    Convolve<kOneDimension, false>(context, quantized, packed, scale, zero_point));
}

const Filter& FilterOf(const Object& packed) { return Layer::OfBytes(packed).filter; }

template <Dims Sliding::* kList>
Dims Setting(const Object& packed) {
  return FilterOf(packed).sliding.*kList;
}

}  // namespace

MRT_OPERATOR("quantized::Conv{2,3}dPackedParamsBase.__setstate__(self: Any!, state: Any^) -> ()",
             [](Context& context, Object& self, const Value& state) {
               State::Parse(context, state).Install(context, self);
             });

MRT_OPERATOR("quantized::conv1d_prepack", PrepackConv<1>);
MRT_OPERATOR("quantized::conv{,2d}_prepack", PrepackConv<2>);
MRT_OPERATOR("quantized::conv3d_prepack", PrepackConv<3>);
MRT_OPERATOR("quantized::conv_transpose1d_prepack", PrepackTransposed<1>);
MRT_OPERATOR("quantized::conv_transpose2d_prepack", PrepackTransposed<2>);
MRT_OPERATOR("quantized::conv_transpose3d_prepack", PrepackTransposed<3>);
MRT_OPERATOR("quantized::conv{,_transpose}1d_unpack", UnpackConvolution<true>);
MRT_OPERATOR("quantized::conv{,2d,3d,_transpose2d,_transpose3d}_unpack", UnpackConvolution<false>);

MRT_OPERATOR("quantized::conv{,_transpose}1d", Convolve<true, false>);
MRT_OPERATOR("quantized::conv1d_relu", Convolve<true, true>);
MRT_OPERATOR("quantized::conv{2d.new,3d.new,_transpose2d,_transpose3d}", Convolve<false, false>);
MRT_OPERATOR("quantized::conv{2,3}d_relu.new", Convolve<false, true>);
MRT_OPERATOR("quantized::conv{2,3}d", ConvolveWithSettings<false>);
MRT_OPERATOR("quantized::conv{2,3}d_relu", ConvolveWithSettings<true>);
MRT_OPERATOR("quantized::conv{,_transpose}1d_dynamic", ConvolveDynamically<true>);
MRT_OPERATOR("quantized::conv{,_transpose}{2,3}d_dynamic", ConvolveDynamically<false>);

MRT_OPERATOR("quantized::conv{,_transpose}{2,3}d_stride", Setting<&Sliding::stride>);
MRT_OPERATOR("quantized::conv{,_transpose}{2,3}d_padding", Setting<&Sliding::padding>);
MRT_OPERATOR("quantized::conv{,_transpose}{2,3}d_dilation", Setting<&Sliding::dilation>);
MRT_OPERATOR("quantized::conv{,_transpose}{2,3}d_output_padding", Setting<&Sliding::trailing>);
MRT_OPERATOR("quantized::conv{,_transpose}{2,3}d_groups",
             [](const Object& packed) { return FilterOf(packed).groups; });
MRT_OPERATOR("quantized::conv{,_transpose}{2,3}d_transpose",
             [](const Object& packed) { return FilterOf(packed).sliding.transposed ? 1 : 0; });

MRT_TRAITS("quantized::conv{,1d,2d,3d,_transpose{1,2,3}d}_prepack weight& bias&");
MRT_TRAITS("quantized::conv{,1d,2d,3d,_transpose{1,2,3}d}_unpack packed_weights&");
MRT_FACTS("quantized::conv{{1,2,3}d{,_relu},_transpose{1,2,3}d}.*", KeepsRank);
MRT_IDENTITY(
    "quantized::conv{2,3}d.new(x, p, s, z) => mrt::byte_layer(x, p, None, 'none', -inf, inf, s, z) "
    "where constant(p) and constant(s) and constant(z)");
MRT_IDENTITY(
    "quantized::conv{2,3}d_relu.new(x, p, s, z) => mrt::byte_layer(x, p, None, 'clamp', 0., inf, "
    "s, z) where constant(p) and constant(s) and constant(z)");
MRT_BECOMES("quantized::conv* -> quantized::Conv{2,3}dPackedParamsBase.__setstate__");

}  // namespace mrt::ops
