// Normalisations of quantized tensors. Their statistics and parameters are real numbers, so they
// compute in float32, as PyTorch's do.
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/activation.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/nn/nn.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor InFloat(Context& context, const Tensor& input, Affine result, TensorFunction function) {
  return Quantize(context, function(Dequantize(context, input)), input.dtype(), result);
}

template <bool kRelu>
Tensor BatchNorm(Context& context, const Tensor& input, const OptionalTensor& weight,
                 const OptionalTensor& bias, const Tensor& mean, const Tensor& variance,
                 double epsilon, double scale, int64_t zero_point) {
  const auto by_channel = [&](const Tensor& vector) {
    MRT_CHECK(vector.sizes() == Dims{input.size(1)}, "expected a number for each channel of ",
              input, ", but got ", vector);
    return ViewAlong(vector, 1, input.rank());
  };
  Tensor factor = Rsqrt(context, Add(context, by_channel(variance), epsilon));
  if (weight) factor = Mul(context, factor, by_channel(*weight));
  Tensor shift = Neg(context, Mul(context, by_channel(mean), factor));
  if (bias) shift = Add(context, shift, by_channel(*bias));
  const MemoryFormat format = input.rank() == 4   ? MemoryFormat::kChannelsLast
                              : input.rank() == 5 ? MemoryFormat::kChannelsLast3d
                                                  : MemoryFormat::kRowMajor;
  return InFloat(context, Contiguous(context, input, format), {scale, zero_point},
                 [&](const Tensor& x) {
                   const Tensor y = Add(context, Mul(context, x, factor), shift);
                   return kRelu ? Relu(context, y) : y;
                 });
}

Tensor QuantizedGroupNorm(Context& context, const Tensor& input, int64_t groups,
                          const OptionalTensor& weight, const OptionalTensor& bias, double epsilon,
                          double scale, int64_t zero_point) {
  return InFloat(context, input, {scale, zero_point}, [&](const Tensor& x) {
    return GroupNorm(context, x, groups, weight, bias, epsilon);
  });
}

}  // namespace

MRT_OPERATOR("{aten::quantized_batch_norm,quantized::batch_norm}", BatchNorm<false>);
MRT_OPERATOR("quantized::batch_norm{1,2,3}d", BatchNorm<false>);
MRT_OPERATOR("quantized::batch_norm{,1d,2d,3d}_relu", BatchNorm<true>);
MRT_OPERATOR("quantized::group_norm", QuantizedGroupNorm);

MRT_OPERATOR("quantized::instance_norm",
             [](Context& context, const Tensor& input, const OptionalTensor& weight,
                const OptionalTensor& bias, double epsilon, double scale, int64_t zero_point) {
               return QuantizedGroupNorm(context, input, input.size(1), weight, bias, epsilon,
                                         scale, zero_point);
             });

MRT_OPERATOR("quantized::layer_norm", [](Context& context, const Tensor& input, const Dims& shape,
                                         const OptionalTensor& weight, const OptionalTensor& bias,
                                         double epsilon, double scale, int64_t zero_point) {
  return InFloat(context, input, {scale, zero_point}, [&](const Tensor& x) {
    return LayerNorm(context, x, shape, weight, bias, epsilon);
  });
});

MRT_OPERATOR("quantized::softmax", [](Context& context, const Tensor& input, int64_t dim,
                                      double scale, int64_t zero_point) {
  return InFloat(context, input, {scale, zero_point},
                 [&](const Tensor& x) { return Softmax(context, x, dim); });
});

MRT_OPERATOR("quantized::dropout", [](Context& context, const Tensor& input, double scale,
                                      int64_t zero_point, double probability, bool training) {
  return InFloat(context, input, {scale, zero_point},
                 [&](const Tensor& x) { return Dropout(context, x, probability, training); });
});

MRT_TRAITS("quantized::dropout #random");

}  // namespace mrt::ops
