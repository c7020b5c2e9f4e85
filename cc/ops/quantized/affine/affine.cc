#include "cc/ops/quantized/affine/affine.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "cc/kernels/quantized.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/engine/map.h"

namespace mrt::ops {
namespace {

// PyTorch's quantized kernels know two layouts: row-major and channels-last.
Tensor InKnownLayout(Context& context, const Tensor& tensor) {
  return Contiguous(context, tensor, tensor.SuggestedFormat());
}

// Runs a kernel over all of `from`, into a new tensor.
template <typename From, typename To, typename Run>
Tensor MapRuns(Context& context, const Tensor& from, DType dtype, Ref<const Native> quantizer,
               const Run& run) {
  const Tensor input = InKnownLayout(context, from);
  Tensor output = Tensor::Allocate(context.allocator(), dtype, input.sizes(), input.strides(),
                                   std::move(quantizer));
  const auto* x = reinterpret_cast<const From*>(input.bytes());
  auto* y = reinterpret_cast<To*>(output.mutable_bytes());
  context.threads().ParallelRanges(input.numel(), 1 << 15, [&](int64_t begin, int64_t end) {
    run(x + begin, y + begin, end - begin);
  });
  return output;
}

// A quantizer's scales or zero points, shaped to broadcast over a tensor of `rank` dimensions.
Tensor AlongAxis(Context& context, const Quantizer& quantizer, const std::vector<double>& values,
                 int64_t rank) {
  Dims sizes(rank, 1);
  if (quantizer.scheme != Quantizer::kPerTensor) sizes[quantizer.axis] = values.size();
  Tensor tensor = context.Empty(DType::kFloat64, sizes);
  std::ranges::copy(values, tensor.mutable_data<double>());
  return tensor;
}

template <typename Function>
Tensor MapWithParameters(Context& context, const Tensor& tensor, const Quantizer& quantizer,
                         const Function& function) {
  return MapAs<double>(context, DType::kFloat64, function, InKnownLayout(context, tensor),
                       AlongAxis(context, quantizer, quantizer.scales, tensor.rank()),
                       AlongAxis(context, quantizer, quantizer.zero_points, tensor.rank()));
}

bool FitsByteKernels(DType dtype, const Quantizer& quantizer) {
  return dtype == DType::kQUInt8 && quantizer.scheme == Quantizer::kPerTensor &&
         quantizer.zero_points[0] >= 0 && quantizer.zero_points[0] <= 255;
}

}  // namespace

StoredRange RangeOf(DType quantized) {
  MRT_CHECK(IsQuantized(quantized), quantized, " is not a quantized dtype");
  if (quantized == DType::kQInt32) return {INT32_MIN, INT32_MAX};
  return quantized == DType::kQInt8 ? StoredRange{-128, 127} : StoredRange{0, 255};
}

void Affine::Check(DType dtype) const {
  const auto [lowest, highest] = RangeOf(dtype);
  MRT_CHECK(scale > 0 && scale <= FLT_MAX,
            "a quantization scale must be positive and finite, but is ", scale);
  MRT_CHECK(zero_point >= lowest && zero_point <= highest, "the zero point ", zero_point,
            " is out of range for ", dtype);
}

Ref<const Quantizer> Affine::For(DType dtype) const {
  Check(dtype);
  return Quantizer::PerTensor(scale, zero_point);
}

Affine AffineOf(const Tensor& tensor) {
  const Quantizer& quantizer = tensor.quantizer();
  MRT_CHECK(quantizer.scheme == Quantizer::kPerTensor,
            "expected one scale for the whole tensor, but ", tensor, " has one for each channel");
  const Affine affine = {quantizer.scales[0], TruncateToInt(quantizer.zero_points[0])};
  affine.Check(tensor.dtype());
  return affine;
}

Tensor Reinterpreted(const Tensor& tensor, DType dtype, Ref<const Native> quantizer) {
  return {tensor.storage(), dtype,           tensor.sizes(),
          tensor.strides(), tensor.offset(), std::move(quantizer)};
}

Tensor Quantize(Context& context, const Tensor& real, DType dtype,
                const Ref<const Quantizer>& quantizer) {
  MRT_CHECK(real.dtype() == DType::kFloat32, "only float32 tensors can be quantized, not ", real);
  if (FitsByteKernels(dtype, *quantizer)) {
    const float inverse_scale = 1 / static_cast<float>(quantizer->scales[0]);
    const kernels::ByteRange range = {static_cast<int32_t>(quantizer->zero_points[0])};
    return MapRuns<float, uint8_t>(context, real, dtype, quantizer,
                                   [&](const float* x, uint8_t* y, int64_t count) {
                                     kernels::QuantizeRun(x, y, count, inverse_scale, range);
                                   });
  }
  const StoredRange range = RangeOf(dtype);
  const bool rounds_sum = quantizer->scheme == Quantizer::kPerChannelFloatZeroPoints;
  const Tensor stored =
      MapWithParameters(context, real, *quantizer, [=](double x, double scale, double zero_point) {
        const float steps = static_cast<float>(x) * (1 / static_cast<float>(scale));
        const double rounded = rounds_sum ? std::nearbyint(steps + static_cast<float>(zero_point))
                                          : std::nearbyint(steps) + zero_point;
        return std::fmin(std::fmax(rounded, range.lowest), range.highest);
      });
  return Reinterpreted(ToDType(context, stored, StoredDType(dtype)), dtype, quantizer);
}

Tensor Dequantize(Context& context, const Tensor& self) {
  const Quantizer& quantizer = self.quantizer();
  if (FitsByteKernels(self.dtype(), quantizer)) {
    return MapRuns<uint8_t, float>(
        context, self, DType::kFloat32, nullptr, [&](const uint8_t* x, float* y, int64_t count) {
          kernels::DequantizeRun(x, y, count, quantizer.scales[0], quantizer.zero_points[0]);
        });
  }
  const auto real = [](double stored, double scale, double zero_point) {
    return (stored - zero_point) * static_cast<float>(scale);
  };
  const Tensor stored = Reinterpreted(self, StoredDType(self.dtype()));
  return ToDType(context, MapWithParameters(context, stored, quantizer, real), DType::kFloat32);
}

Tensor ToByteDType(Context& context, const Tensor& self, DType dtype) {
  if (self.dtype() == dtype) return self;
  MRT_REQUIRE(self.dtype() == DType::kQInt8 || self.dtype() == DType::kQUInt8, kUnsupported,
              "expected a quint8 or qint8 tensor, but got ", self);
  const Quantizer& old = self.quantizer();
  const Ref<Quantizer> shifted = Make<Quantizer>();
  shifted->scheme = old.scheme;
  shifted->axis = old.axis;
  shifted->scales = old.scales;
  for (const double zero_point : old.zero_points) {
    shifted->zero_points.push_back(zero_point + (dtype == DType::kQUInt8 ? 128 : -128));
  }
  return MapRuns<uint8_t, uint8_t>(context, self, dtype, shifted,
                                   [](const uint8_t* x, uint8_t* y, int64_t count) {
                                     for (int64_t i = 0; i < count; ++i) y[i] = x[i] ^ 128;
                                   });
}

Affine UnsignedAffine(Affine affine, DType dtype) {
  affine.Check(dtype);
  return {affine.scale, affine.zero_point + (dtype == DType::kQInt8 ? 128 : 0)};
}

Tensor MapThroughTable(Context& context, const Tensor& self, Affine result,
                       TensorFunction function) {
  const auto apply = [&](const Tensor& quantized) {
    // In float64, so that the CPU's own rounding of a function cannot move an entry.
    const Tensor real = function(ToDType(context, Dequantize(context, quantized), DType::kFloat64));
    return Quantize(context, ToDType(context, real, DType::kFloat32), self.dtype(), result);
  };
  if (self.dtype() == DType::kQInt32) return apply(self);
  const Tensor every_byte = context.Empty(DType::kUInt8, {256});
  std::iota(every_byte.mutable_data<uint8_t>(), every_byte.mutable_data<uint8_t>() + 256, 0);
  const Tensor table =
      apply(Reinterpreted(every_byte, self.dtype(), AffineOf(self).For(self.dtype())));
  MRT_CHECK(table.sizes() == Dims{256},
            "a quantized tensor can only be combined with a number here");
  return MapRuns<uint8_t, uint8_t>(
      context, self, self.dtype(), table.attachment(),
      [&](const uint8_t* x, uint8_t* y, int64_t count) {
        kernels::LookUp(x, y, count, reinterpret_cast<const uint8_t*>(table.bytes()));
      });
}

Affine AffineOfUnitRange(DType dtype, double low) {
  const auto [lowest, highest] = RangeOf(dtype);
  const double scale = (1 - low) / (highest - lowest + 1);
  return {scale, lowest - static_cast<int64_t>(low / scale)};
}

Tensor MapSteps(Context& context, const Tensor& self, TensorFunction function) {
  const Ref<const Quantizer> in_steps = Affine{1, AffineOf(self).zero_point}.For(self.dtype());
  const Tensor steps = function(Dequantize(context, Reinterpreted(self, self.dtype(), in_steps)));
  return Reinterpreted(Quantize(context, steps, self.dtype(), in_steps), self.dtype(),
                       self.attachment());
}

Tensor QuantizedPrelu(Context& context, const Tensor& self, const Tensor& weight, Affine result) {
  const Tensor one =
      Quantize(context, Full(context, DType::kFloat32, {}, 1), weight.dtype(), AffineOf(weight));
  const auto prelu = [rise = static_cast<float>(Item(one).ToFloat())](float x, float leak) {
    return x * (x > 0 ? rise : leak);
  };
  const Tensor real =
      Map<float>(context, prelu, Dequantize(context, self), Dequantize(context, weight));
  return Quantize(context, real, self.dtype(), result);
}

}  // namespace mrt::ops
