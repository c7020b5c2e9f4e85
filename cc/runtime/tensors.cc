#include "cc/runtime/tensors.h"

#include "cc/base/limits.h"
#include "cc/ops/copy/copy.h"

namespace mrt {
namespace {

Tensor Dequantize(Context& context, const Tensor& tensor) {
  Tensor real = context.Empty(DType::kFloat64, tensor.sizes());
  ops::Copy(context,
            Tensor(tensor.storage(), StoredDType(tensor.dtype()), tensor.sizes(), tensor.strides(),
                   tensor.offset()),
            real);
  const Quantizer& quantizer = tensor.quantizer();
  const int64_t stride =
      quantizer.scheme == Quantizer::kPerTensor ? 1 : real.stride(quantizer.axis);
  double* values = real.mutable_data<double>();
  for (int64_t i = 0; i < real.numel(); ++i) {
    const size_t channel = i / stride % quantizer.scales.size();
    values[i] = (values[i] - quantizer.zero_points[channel]) * quantizer.scales[channel];
  }
  return real;
}

}  // namespace

Tensor ConvertTensor(const Tensor& tensor, DType dtype) {
  Context context(1, Limits().session_memory);
  Tensor converted = context.Empty(dtype, tensor.sizes());
  ops::Copy(context, IsQuantized(tensor.dtype()) ? Dequantize(context, tensor) : tensor, converted);
  return converted;
}

}  // namespace mrt
