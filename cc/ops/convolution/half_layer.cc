// A packed layer from 16-bit floats to 16-bit floats. Plain products and depthwise filters have
// kernels for that. Any other, and any layer on a CPU without them, goes through float32.
#include "cc/kernels/half_layers.h"
#include "cc/ops/convolution/depthwise.h"
#include "cc/ops/convolution/packed_convolution.h"
#include "cc/ops/convolution/winograd.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/matmul/packed_linear.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using kernels::HalfBits;

Tensor BitsOf(Context& context, const Tensor& floats) {
  const Tensor halves = ToDType(context, floats, DType::kFloat16);
  return {halves.storage(), DType::kInt16, halves.sizes(), halves.strides(), halves.offset()};
}

void MultiplyHalves(Context& context, const Layer& layer, const Tensor& image,
                    const kernels::Window& window, const Epilogue& epilogue, HalfBits* output) {
  const int64_t columns = layer.filter.outputs;
  const TapSource source(context, image, layer.filter, window);
  const Tensor residual =
      epilogue.residual ? ToChannelsLast(context, BitsOf(context, *epilogue.residual)) : Tensor();
  const int64_t stride = epilogue.residual ? *PixelStride(residual) : 0;
  const Blocks blocks(context, {1, window.output_pixels(), columns, source.taps() * source.depth()},
                      PanelReader::StripColumns(layer.weights, Blocks::kMaxColumns));
  const PanelReader panels(context, layer.weights, blocks.columns(), context.threads().size());
  const WorkerScratch<const void*> tables(context, blocks.rows() * source.taps());
  blocks.ForEach([&](const Block& block, int worker) {
    kernels::NativeHalfLayers()->multiply(
        {source.Rows<HalfBits>(0, block.row, block.rows, tables[worker]),
         panels.Read(worker, 0, block.column, block.columns), block.columns,
         output + block.row * columns + block.column, columns,
         layer.bias.data<float>() + block.column,
         epilogue.residual ? residual.data<HalfBits>() + block.row * stride + block.column
                           : nullptr,
         stride, epilogue.activation.From(block.column)});
  });
}

bool HasHalfKernel(const Layer& layer, const kernels::Window& window, const Epilogue& epilogue) {
  // With fewer, narrowing the weights takes longer than multiplying by them.
  constexpr int64_t kLeastPixels = 16;
  const Filter& filter = layer.filter;
  if (!kernels::NativeHalfLayers() || filter.inputs == 0 || filter.outputs < 8) return false;
  if (filter.IsDepthwise()) return !epilogue.residual;
  return filter.groups == 1 && window.output_pixels() >= kLeastPixels &&
         !(layer.allows_winograd && WinogradTilesFor(filter, window) == Tiles::kSquares);
}

// A residual must have the result's sizes.
Tensor ConvolveHalves(Context& context, const Layer& layer, const Tensor& image,
                      Epilogue epilogue) {
  const Filter& filter = layer.filter;
  const kernels::Window window = filter.Over(image.sizes());
  if (!HasHalfKernel(layer, window, epilogue)) {
    const Context::HalfScope scope(context);
    if (epilogue.residual)
      epilogue.residual = ToDType(context, *epilogue.residual, DType::kFloat32);
    return ToDType(
        context, RunConvolution(context, layer, ToDType(context, image, DType::kFloat32), epilogue),
        DType::kFloat16);
  }
  Tensor result = EmptyChannelsLast(context, DType::kFloat16, filter.OutputSizes(window));
  if (result.numel() == 0) return result;
  auto* const output = reinterpret_cast<HalfBits*>(result.mutable_bytes());
  if (!filter.IsDepthwise()) {
    MultiplyHalves(context, layer, BitsOf(context, image), window, epilogue, output);
    return result;
  }
  const auto* weights = reinterpret_cast<const HalfBits*>(layer.rearranged.Get([&] {
    return BitsOf(context, Cat(context, {layer.weights.data, Unsqueeze(layer.bias, 0)}, 0));
  }));
  const HalfBits* const bias = weights + layer.weights.data.numel();
  ForEachDepthwiseLine<HalfBits, HalfBits>(
      context, DepthwiseInput(context, BitsOf(context, image), filter), window, weights, output,
      filter.outputs, [&](const auto& line, int64_t) {
        kernels::NativeHalfLayers()->depthwise(line, bias, epilogue.activation);
      });
  return result;
}

Tensor HalfLayer(Context& context, const Tensor& input, const Object& packed,
                 const std::optional<Tensor>& residual, std::string_view activation, const Value& a,
                 double b) {
  const Layer& layer = Layer::OfFloats(packed);
  const Filter& filter = layer.filter;
  MRT_CHECK(input.dtype() == DType::kFloat16 || input.dtype() == DType::kFloat32,
            "a layer of floats cannot take ", input);
  const Epilogue epilogue = {residual, ActivationNamed(activation, a, b, filter.outputs)};
  const auto finished = [&](const Tensor& plain) {
    return ToDType(context, epilogue.ApplyTo(context, plain), DType::kFloat16);
  };
  if (layer.weights.sizes.size() == 2) {  // The rows are the pixels of an image.
    const Dims sizes = LinearSizes(input, layer.weights.sizes);
    const auto run = [&](Epilogue own) {
      if (own.residual) own.residual = Unsqueeze(AsRows(context, *own.residual), 2);
      return Reshape(context,
                     ConvolveHalves(context, layer, Unsqueeze(AsRows(context, input), 2), own),
                     sizes);
    };
    return !residual || residual->sizes() == sizes ? run(epilogue) : finished(run({}));
  }
  const Batched batched(input, filter.sliding.rank());
  const auto run = [&](const Epilogue& own) {
    return batched.Restore(ConvolveHalves(context, layer, batched.image(), own));
  };
  const bool fits =
      !residual ||
      (!batched.was_added() && residual->sizes() == filter.OutputSizes(filter.Over(input.sizes())));
  return fits ? run(epilogue) : finished(run({}));
}

}  // namespace

// As mrt::linear or mrt::conv2d, from float16 or float32 to float16 in any layout.
MRT_OPERATOR(
    "mrt::half_layer(input: Tensor, packed: Any, residual: Optional[Tensor], activation: str, "
    "a: Union[float, Tensor], b: float) -> Tensor #epilogue",
    HalfLayer);
MRT_BECOMES("mrt::{conv2d,linear} -> mrt::half_layer");

}  // namespace mrt::ops
