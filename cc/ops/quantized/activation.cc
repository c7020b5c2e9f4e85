// Activation functions whose result has parameters of its own. Those that keep or fix them, such as
// relu and sigmoid, are the ordinary operators.
#include "cc/ops/elementwise/activation.h"

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

template <auto kFunction, typename... Parameters>
Tensor Tabulated(Context& context, const Tensor& self, double scale, int64_t zero_point,
                 const Parameters&... parameters) {
  return MapThroughTable(context, self, {scale, zero_point},
                         [&](const Tensor& x) { return kFunction(context, x, parameters...); });
}

// For those whose result PyTorch makes row-major whatever the input is.
template <auto kFunction, typename... Parameters>
Tensor TabulatedRows(Context& context, const Tensor& self, double scale, int64_t zero_point,
                     const Parameters&... parameters) {
  return Tabulated<kFunction>(context, Contiguous(context, self), scale, zero_point, parameters...);
}

Tensor Celu(Context& context, const Tensor& self, const Scalar& alpha) {
  MRT_CHECK(alpha.ToFloat() != 0, "celu's alpha must not be 0");
  return Elu(context, self, alpha, 1, 1 / alpha.ToFloat());
}

Tensor Prelu(Context& context, const Tensor& self, const Tensor& weight, double scale,
             int64_t zero_point) {
  const Tensor slopes = Flatten(context, weight);
  MRT_CHECK(slopes.numel() == 1 || (self.rank() > 1 && slopes.numel() == self.size(1)),
            "prelu needs one slope, or one for each channel of ", self, ", not ", weight);
  return QuantizedPrelu(
      context, self, slopes.numel() == 1 ? Squeeze(slopes, 0) : ViewAlong(slopes, 1, self.rank()),
      {scale, zero_point});
}

}  // namespace

MRT_OPERATOR("quantized::hardswish", Tabulated<Hardswish>);
MRT_OPERATOR("quantized::sigmoid", Tabulated<Sigmoid>);
MRT_OPERATOR("quantized::elu", TabulatedRows<Elu, Scalar, Scalar, Scalar>);
MRT_OPERATOR("quantized::celu", TabulatedRows<Celu, Scalar>);
MRT_OPERATOR("quantized::prelu", Prelu);
MRT_OPERATOR("quantized::clamp", Clamp);

// PyTorch never does this one in place.
MRT_OPERATOR("quantized::leaky_relu", [](Context& context, const Tensor& self, const Scalar& slope,
                                         Ignored, double scale, int64_t zero_point) {
  return Tabulated<LeakyRelu>(context, self, scale, zero_point, slope);
});

MRT_OPERATOR("quantized::relu6", [](Context& context, const Tensor& self, bool in_place) {
  Tensor result = Hardtanh(context, self, 0, 6);
  if (!in_place) return result;
  Copy(context, result, self);
  return self;
});

}  // namespace mrt::ops
