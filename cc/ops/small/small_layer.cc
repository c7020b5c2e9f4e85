#include "cc/ops/small/small_layer.h"

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/matmul/blocks.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using kernels::kBlockDepth;
using kernels::kPanelWidth;

// With more rows, widening a strip once for the float product is faster.
constexpr int64_t kFewRows = 3;

Dims ElementSizes(const Filter& filter, const Dims& weight, Element element) {
  return {filter.groups, kernels::PanelCount(filter.outputs / filter.groups),
          DivideRoundingUp(DepthOf(weight), kBlockDepth), kernels::BlockBytes(element) / 4};
}

class Small final : public SmallWeights {
 public:
  Small(const Filter& filter, const Dims& sizes, SmallParts given)
      : parts(std::move(given)), depth_(DepthOf(sizes)) {
    MRT_CHECK(!filter.IsDepthwise() && ElementCount(sizes) > 0, "weights of shape ", sizes,
              " cannot be small");
    const Dims shape = ElementSizes(filter, sizes, parts.element);
    CheckStored(parts.elements, DType::kInt32, shape);
    panels_ = {parts.element, reinterpret_cast<const uint8_t*>(parts.elements.bytes()),
               parts.blocks()};
    if (parts.is_rounded()) {
      MRT_CHECK(BitsOf(parts.element) < 16, "only integers have a scale for each block");
      CheckStored(parts.scales, DType::kBFloat16, {shape[0], shape[1], shape[2], kPanelWidth});
      CheckStored(parts.depth_scales, DType::kFloat32, {parts.blocks() * kBlockDepth});
      panels_.block_scales = &parts.scales.data<BFloat16>()->bits;
      panels_.depth_scales = parts.depth_scales.data<float>();
    } else {
      const int64_t spans = parts.scales.size(2);
      CheckStored(parts.scales, DType::kFloat32, {shape[0], shape[1], spans, 2, kPanelWidth});
      MRT_CHECK(spans > 0 && parts.blocks() % spans == 0, parts.blocks(), " blocks cannot share ",
                spans, " scales");
      panels_.maps = parts.scales.data<float>();
      panels_.span = parts.blocks() / spans;
    }
  }

  void Widen(int64_t group, int64_t column, int64_t columns, float* panels) const override {
    const int64_t first = group * parts.elements.size(1) * kPanelWidth + column;
    kernels::WidenPanels(panels_.From(first), columns, depth_, panels);
  }

  bool TryMultiply(Context& context, const kernels::Product& product) const override {
    if (!parts.is_rounded() && product.input.count > kFewRows) return false;
    parts.is_rounded() ? MultiplyIntegers(context, product) : MultiplyFloats(context, product);
    return true;
  }

  void Complete(Storable::Saved& saved) const override {
    saved.restorer = "mrt::restore_small_layer";
    saved.arguments.insert(saved.arguments.end(),
                           {static_cast<int>(parts.element), parts.scales, parts.depth_scales});
  }

  const SmallParts parts;

 private:
  Blocks BlocksOf(Context& context, const kernels::Product& product) const {
    return {context, {.rows = product.input.count, .columns = product.columns, .depth = depth_}};
  }

  void MultiplyFloats(Context& context, kernels::Product product) const {
    kernels::InputRows<float>& input = product.input;
    Tensor padded;
    if (const int64_t depth = parts.blocks() * kBlockDepth; depth != depth_) {
      padded = Full(context, DType::kFloat32, {input.count, depth}, 0);
      for (int64_t row = 0; row < input.count; ++row)
        std::copy_n(input.Piece(row, 0), depth_, padded.mutable_data<float>() + row * depth);
      input = {input.count, depth, padded.data<float>(), depth};
    }
    BlocksOf(context, product).ForEach([&](const Block& block, int) {
      kernels::WideningGemm(panels_.From(block.column), block.Of(product));
    });
  }

  void MultiplyIntegers(Context& context, const kernels::Product& product) const {
    const int64_t rows = product.input.count, blocks = parts.blocks();
    const auto input = context.AllocateScratch<kernels::InputBlock>(CheckedMul(rows, blocks));
    context.threads().ParallelRanges(rows, 1 + 512 / blocks, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        kernels::RoundInput(product.input.Piece(row, 0), panels_.depth_scales, depth_,
                            &input[row * blocks]);
      }
    });
    BlocksOf(context, product).ForEach([&](const Block& block, int) {
      kernels::BlockGemm(panels_.From(block.column), &input[block.row * blocks], block.Of(product));
    });
  }

  int64_t depth_;
  kernels::SmallPanels panels_{};
};

Ref<Layer> MakeSmallLayer(const Filter& filter, const Dims& sizes, SmallParts parts,
                          const Tensor& bias, bool channels_last, bool winograd) {
  PackedWeights weights = {PackedLayout::kSmallPanels, sizes, parts.elements};
  weights.small = Make<Small>(filter, sizes, std::move(parts));
  Ref<Layer> layer = Make<Layer>(filter, std::move(weights), bias);
  layer->weight_is_channels_last = channels_last;
  layer->allows_winograd = winograd;
  return layer;
}

Ref<Object> RestoreSmallLayer(int64_t layout, const Dims& sizes, const Tensor& data,
                              const Tensor& bias, const Dims& stride, const Dims& padding,
                              const Dims& dilation, int64_t groups, bool channels_last,
                              bool winograd, int64_t element, const Tensor& scales,
                              const std::optional<Tensor>& depth_scales) {
  CheckLayout(layout, PackedLayout::kSmallPanels);
  MRT_REQUIRE(element >= 0 && element <= static_cast<int>(Element::kInt4), kUnsupported,
              "this release of mrt has no weights of kind ", element);
  return Layer::Wrap(
      MakeSmallLayer(FilterFor(sizes, stride, padding, dilation, groups), sizes,
                     {static_cast<Element>(element), data, scales, depth_scales.value_or(Tensor())},
                     bias, channels_last, winograd));
}

}  // namespace

SmallParts SmallParts::For(Context& context, const Layer& layer, Element element) {
  return {element, Full(context, DType::kInt32,
                        ElementSizes(layer.filter, layer.weights.sizes, element), 0)};
}

void SmallParts::SetLevels(int64_t panel, int64_t step, const float* levels) const {
  const int bits = BitsOf(element), steps_in_word = 32 / bits;
  const int64_t line = (panel * blocks() * kBlockDepth + step) / steps_in_word;
  const int64_t shift = step % 4 * 8 + step % steps_in_word / 4 * 4;
  auto* const words = reinterpret_cast<uint32_t*>(elements.mutable_bytes()) + line * kPanelWidth;
  for (int64_t lane = 0; lane < kPanelWidth; ++lane)
    words[lane] |= (static_cast<int32_t>(levels[lane]) & ((1U << bits) - 1)) << shift;
}

void SmallParts::SetFloats(Context& context, const Tensor& panels) const {
  Dims padded = panels.sizes();
  padded[2] = blocks() * kBlockDepth;
  const DType dtype = element == Element::kFloat16 ? DType::kFloat16 : DType::kBFloat16;
  Copy(context, panels, {elements.storage(), dtype, panels.sizes(), DenseStrides(padded), 0});
}

Ref<Layer> WithSmallWeights(const Layer& layer, SmallParts parts) {
  return MakeSmallLayer(layer.filter, layer.weights.sizes, std::move(parts), layer.bias,
                        layer.weight_is_channels_last, layer.allows_winograd);
}

Tensor FloatPanels(Context& context, const PackedWeights& weights) {
  if (!weights.small) return weights.data;
  const Dims sizes = {weights.data.size(0), weights.data.size(1), DepthOf(weights.sizes),
                      kPanelWidth};
  const Tensor room =
      context.Empty(DType::kFloat32, {ElementCount(sizes) + kBlockDepth * kPanelWidth});
  weights.small->Widen(0, 0, sizes[0] * sizes[1] * kPanelWidth, room.mutable_data<float>());
  return room.View(sizes, DenseStrides(sizes), 0);
}

const SmallParts* SmallPartsOf(const Layer& layer) {
  return layer.weights.small ? &static_cast<const Small&>(*layer.weights.small).parts : nullptr;
}

const char* ElementName(const Layer& layer) {
  constexpr const char* kNames[] = {"float16", "bfloat16", "int8", "int4"};
  if (const SmallParts* parts = SmallPartsOf(layer))
    return kNames[static_cast<int>(parts->element)];
  return layer.weights.is_quantized() ? "int8" : "float32";
}

MRT_OPERATOR(
    "mrt::restore_small_layer(layout: int, sizes: List[int], data: Tensor, bias: Tensor, stride: "
    "List[int], padding: List[int], dilation: List[int], groups: int, channels_last: bool, "
    "winograd: bool, element: int, scales: Tensor, depth_scales: Optional[Tensor]) -> Any",
    RestoreSmallLayer);
MRT_BECOMES("mrt::pack_layer -> mrt::{pack,restore}_small_layer");

}  // namespace mrt::ops
