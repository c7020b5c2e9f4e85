#include "cc/ops/layer/layer.h"

#include "cc/ops/define.h"

namespace mrt::ops {
namespace {

const Layer& LayerOf(const Object& object, bool is_quantized) {
  const auto& layer = object.native_as<Layer>();
  MRT_CHECK(layer.weights.is_quantized() == is_quantized, "this layer's weights are ",
            is_quantized ? "not " : "", "quantized");
  return layer;
}

}  // namespace

const std::byte* Rearranged::Get(FunctionRef<Tensor()> make) const {
  std::byte* held = bytes_;
  if (held) return held;
  const Tensor made = make();
  auto copy = std::make_unique<std::byte[]>(made.SpanInBytes());
  std::copy_n(made.bytes(), made.SpanInBytes(), copy.get());
  return bytes_.compare_exchange_strong(held, copy.get()) ? copy.release() : held;
}

Ref<Layer> Layer::Pack(Context& context, const Filter& filter, const Tensor& weight,
                       const std::optional<Tensor>& bias, const std::optional<Tensor>& scale) {
  Ref<Layer> layer = Make<Layer>(filter, PackedWeights::Pack(context, filter, weight, scale),
                                 CopyOfVector(context, bias, filter.outputs, "bias"));
  layer->weight_is_channels_last = weight.SuggestedFormat() != MemoryFormat::kRowMajor;
  return layer;
}

Layer::Layer(const Filter& filter, PackedWeights weights, const Tensor& bias)
    : filter(filter),
      weights(std::move(weights)),
      bias(CheckStored(bias, DType::kFloat32, {filter.outputs})) {
  this->weights.Check(filter);
}

Ref<Object> Layer::Wrap(Ref<Layer> layer) { return Object::Wrap("mrt.Layer", std::move(layer)); }
const Layer& Layer::OfFloats(const Object& object, bool transposed) {
  const Layer& layer = LayerOf(object, false);
  MRT_CHECK(layer.filter.sliding.transposed == transposed, "this layer is ",
            transposed ? "not " : "", "transposed");
  return layer;
}
const Layer& Layer::OfBytes(const Object& object) { return LayerOf(object, true); }

Storable::Saved Layer::Save() const {
  const Sliding& sliding = filter.sliding;
  Dims padding = sliding.padding;
  if (!sliding.transposed && sliding.trailing != Dims(sliding.rank(), 0)) {
    for (int64_t dim = 0; dim < sliding.rank(); ++dim)
      padding.push_back(sliding.padding[dim] + sliding.trailing[dim]);
  }
  Saved saved = {
      "mrt::restore_layer",
      {static_cast<int>(weights.layout), Box(weights.sizes), weights.data, bias,
       Box(sliding.stride), Box(padding), Box(sliding.dilation), filter.groups,
       weight_is_channels_last, allows_winograd,
       sliding.transposed ? Box(sliding.trailing) : Value(), weights.outline, weights.column_sums}};
  // Each argument takes time when the file is opened.
  constexpr size_t kOfMatrix = 4, kOfConvolution = 10;
  if (!weights.is_quantized() && !sliding.transposed)
    saved.arguments.resize(weights.sizes.size() == 2 && !weights.small ? kOfMatrix
                                                                       : kOfConvolution);
  if (weights.small) weights.small->Complete(saved);
  return saved;
}

Filter FilterFor(const Dims& weight, const Dims& stride, const Dims& padding, const Dims& dilation,
                 int64_t groups, const Dims* output_padding) {
  if (weight.size() == 2) return Filter::OfMatrix(weight);
  const size_t rank = weight.size() - 2;
  if (output_padding || padding.size() != 2 * rank)
    return {weight, stride, padding, dilation, groups, output_padding};
  Filter filter(weight, stride, {padding.begin(), padding.begin() + rank}, dilation, groups);
  const Dims after = PerDimension({padding.begin() + rank, padding.end()}, rank, 0, "padding");
  for (size_t dim = 0; dim < rank; ++dim) filter.sliding.trailing[dim] = after[dim] - padding[dim];
  return filter;
}

Ref<Object> PackLayer(Context& context, const Tensor& weight, const std::optional<Tensor>& bias,
                      const std::optional<Tensor>& scale, const Dims& stride, const Dims& padding,
                      const Dims& dilation, int64_t groups, bool winograd) {
  Ref<Layer> layer = Layer::Pack(
      context, FilterFor(weight.sizes(), stride, padding, dilation, groups), weight, bias, scale);
  layer->allows_winograd = winograd;
  return Layer::Wrap(std::move(layer));
}

Ref<Object> RestoreLayer(int64_t layout, const Dims& sizes, const Tensor& data, const Tensor& bias,
                         const Dims& stride, const Dims& padding, const Dims& dilation,
                         int64_t groups, bool channels_last, bool winograd,
                         const std::optional<Dims>& output_padding,
                         const std::optional<Tensor>& outline,
                         const std::optional<Tensor>& column_sums) {
  MRT_CHECK(ElementCount(sizes) > 0 || sizes.size() == 2, "a weight cannot have shape ", sizes);
  const Filter filter = FilterFor(sizes, stride, padding, dilation, groups,
                                  output_padding ? &*output_padding : nullptr);
  Ref<Layer> layer =
      Make<Layer>(filter,
                  PackedWeights{CheckLayout(layout, LayoutFor(filter, outline.has_value())), sizes,
                                data, outline.value_or(Tensor()), column_sums.value_or(Tensor())},
                  bias);
  layer->weight_is_channels_last = channels_last;
  layer->allows_winograd = winograd;
  return Layer::Wrap(std::move(layer));
}

MRT_OPERATOR(
    "mrt::pack_layer(weight: Tensor, bias: Optional[Tensor], scale: Optional[Tensor] = None, "
    "stride: List[int] = [1], padding: List[int] = [0], dilation: List[int] = [1], "
    "groups: int = 1, winograd: bool = False) -> Any",
    PackLayer);
MRT_OPERATOR(
    "mrt::restore_layer(layout: int, sizes: List[int], data: Tensor, bias: Tensor, stride: "
    "List[int] = [], padding: List[int] = [], dilation: List[int] = [], groups: int = 1, "
    "channels_last: bool = False, winograd: bool = False, output_padding: Optional[List[int]] = "
    "None, outline: Optional[Tensor] = None, column_sums: Optional[Tensor] = None) -> Any",
    RestoreLayer);
MRT_BECOMES("{mrt::pack_layer,quantized::*Base,rnn::*} -> mrt::restore_layer");

}  // namespace mrt::ops
