#include "cc/ops/matmul/packed_linear.h"

#include "cc/kernels/gemm.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/matmul/blocks.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {

Dims LinearSizes(const Tensor& input, const Dims& weight) {
  MRT_CHECK(weight.size() == 2 && input.rank() > 0 && input.size(-1) == weight[1],
            "a linear layer with a weight of shape ", weight, " cannot take ", input,
            ": its last dimension must be ", weight[1]);
  Dims sizes = input.sizes();
  sizes.back() = weight[0];
  return sizes;
}

Tensor AsRows(Context& context, const Tensor& tensor) {
  const int64_t rows = ElementCount({tensor.sizes().begin(), tensor.sizes().end() - 1});
  const Tensor matrix = Reshape(context, tensor, {rows, tensor.size(-1)});
  return matrix.stride(1) == 1 ? matrix : Contiguous(context, matrix);
}

Tensor RunLinearLayer(Context& context, const Layer& layer, const Tensor& input,
                      const Epilogue& epilogue, bool from_end) {
  const PackedWeights& weights = layer.weights;
  MRT_CHECK(input.dtype() == DType::kFloat32, "a float32 linear layer cannot take ", input);
  const Dims sizes = LinearSizes(input, weights.sizes);
  if (!epilogue.IsFusable(sizes))
    return epilogue.ApplyTo(context, RunLinearLayer(context, layer, input));
  Tensor output = context.Empty(DType::kFloat32, sizes);
  if (output.numel() == 0) return output;

  const Tensor rows = AsRows(context, input);
  const Tensor residual = epilogue.residual ? Contiguous(context, *epilogue.residual) : Tensor();
  const int64_t columns = weights.sizes[0], depth = weights.sizes[1], stride = rows.stride(0);
  const kernels::Product whole = {.input = {rows.size(0), depth, rows.data<float>(), stride},
                                  .columns = columns,
                                  .output = output.mutable_data<float>(),
                                  .output_stride = columns,
                                  .bias = layer.bias.data<float>(),
                                  .residual = residual.defined() ? residual.data<float>() : nullptr,
                                  .residual_stride = columns,
                                  .activation = epilogue.activation};
  if (weights.small && weights.small->TryMultiply(context, whole)) return output;

  const ProductShape shape = {.rows = rows.size(0), .columns = columns, .depth = depth};
  const GemmFunction gemm = GemmFor(context, shape);
  const Blocks blocks(context, shape, PanelReader::StripColumns(weights, Blocks::kMaxColumns));
  const PanelReader panels(context, weights, blocks.columns(), context.threads().size());
  const auto multiply = [&](const Block& block, int worker) {
    kernels::Product part = block.Of(whole);
    panels.Supply(worker, 0, block.column, part);
    gemm(part);
  };
  from_end && !weights.small ? blocks.ForEachStripFromEnd(multiply) : blocks.ForEach(multiply);
  return output;
}

// activation(input @ weight.T + bias + residual)
MRT_OPERATOR(
    "mrt::linear(input: Tensor, packed: Any, residual: Optional[Tensor], activation: str, "
    "a: float, b: float) -> Tensor",
    [](Context& context, const Tensor& input, const Object& packed,
       const std::optional<Tensor>& residual, std::string_view activation, double a, double b) {
      return RunLinearLayer(context, Layer::OfFloats(packed), input,
                            {residual, ActivationNamed(activation, a, b)});
    });

MRT_TRAITS("mrt::linear #epilogue #blind");
MRT_BECOMES("mrt::linear -> mrt::pack_layer");

}  // namespace mrt::ops
