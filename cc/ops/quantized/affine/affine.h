// Between real numbers and quantized tensors, and the two ways in which an ordinary operator takes
// a quantized input.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

// real = (stored - zero_point) * scale, for a whole tensor.
struct Affine {
  bool operator==(const Affine&) const = default;

  // Throws unless the scale is positive and the zero point fits the dtype.
  void Check(DType dtype) const;

  Ref<const Quantizer> For(DType dtype) const;  // Checks too.

  double scale;
  int64_t zero_point;
};

// Throws as Affine::Check does, and for a tensor that is not quantized per tensor.
Affine AffineOf(const Tensor& tensor);

struct StoredRange {
  int64_t lowest;
  int64_t highest;
};
StoredRange RangeOf(DType quantized);

// The same bytes under another dtype of the same size.
Tensor Reinterpreted(const Tensor& tensor, DType dtype, Ref<const Native> quantizer = nullptr);

Tensor Quantize(Context& context, const Tensor& real, DType dtype,
                const Ref<const Quantizer>& quantizer);
inline Tensor Quantize(Context& context, const Tensor& real, DType dtype, Affine affine) {
  return Quantize(context, real, dtype, affine.For(dtype));
}
Tensor Dequantize(Context& context, const Tensor& self);

// The same real values as quint8 or as qint8. Integer kernels take the first.
Tensor ToByteDType(Context& context, const Tensor& self, DType dtype);

// The parameters that a qint8 result has while it is quint8.
Affine UnsignedAffine(Affine affine, DType dtype);

using TensorFunction = FunctionRef<Tensor(const Tensor&)>;

// Applies an elementwise function of real values. It is evaluated only on the 256 that there are.
Tensor MapThroughTable(Context& context, const Tensor& self, Affine result,
                       TensorFunction function);
inline Tensor MapThroughTable(Context& context, const Tensor& self, TensorFunction function) {
  return MapThroughTable(context, self, AffineOf(self), function);
}

// The fixed parameters for the result of a function whose values lie in [low, 1].
Affine AffineOfUnitRange(DType dtype, double low);

// Applies a function that selects or averages elements, and so needs no scale. It is given the
// stored integers less the zero point, as floats.
Tensor MapSteps(Context& context, const Tensor& self, TensorFunction function);

// `weight` broadcasts over `self`. As in PyTorch, the slope of positive values is what the weight's
// parameters can hold of 1.
Tensor QuantizedPrelu(Context& context, const Tensor& self, const Tensor& weight, Affine result);

}  // namespace mrt::ops
