// Sums, products and joins of quantized tensors.
#include <algorithm>
#include <cmath>

#include "cc/kernels/quantized.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/copy/strided_loop.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/activation.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

enum class Operation : uint8_t { kAdd, kMultiply };

kernels::BytePair PairFor(Operation operation, Affine a, Affine b, Affine result, bool relu) {
  const int32_t zero_point = result.zero_point;
  kernels::BytePair pair = {.a_zero_point = static_cast<int32_t>(a.zero_point),
                            .b_zero_point = static_cast<int32_t>(b.zero_point),
                            .scale = static_cast<float>(a.scale * b.scale / result.scale),
                            .range = {zero_point, relu ? zero_point : 0}};
  if (operation == Operation::kMultiply) return pair;
  // The finest unit in which a sum of two bytes fits in 31 bits.
  constexpr double kUnitsPerStep = 1 << 22;
  const double step = std::max(a.scale, b.scale);
  pair.a_factor = std::lround(a.scale / step * kUnitsPerStep);
  pair.b_factor = std::lround(b.scale / step * kUnitsPerStep);
  pair.scale = step / kUnitsPerStep / result.scale;
  return pair;
}

// Kernels take contiguous runs, so strided ones pass through buffers.
void RunOnPieces(const kernels::BytePairKernel& kernel, const kernels::BytePair& pair,
                 const StridedLoop::Run& run) {
  constexpr int64_t kPiece = 1024;
  uint8_t buffers[2][kPiece];
  for (int64_t start = 0; start < run.count; start += kPiece) {
    const int64_t count = std::min(kPiece, run.count - start);
    const auto piece = [&](int operand) {
      const int64_t stride = run.strides[operand];
      const auto* first = reinterpret_cast<const uint8_t*>(run.data[operand]) + start * stride;
      if (stride == 1) return first;
      for (int64_t i = 0; i < count; ++i) buffers[operand - 1][i] = first[i * stride];
      return static_cast<const uint8_t*>(buffers[operand - 1]);
    };
    kernel(piece(1), piece(2), reinterpret_cast<uint8_t*>(run.data[0]) + start, count, pair);
  }
}

Tensor Combine(Context& context, Operation operation, const Tensor& a, const Tensor& b,
               Affine result, bool relu) {
  MRT_CHECK(a.dtype() == b.dtype(), "the dtypes of ", a, " and ", b, " differ");
  const Tensor left = ToByteDType(context, a, DType::kQUInt8),
               right = ToByteDType(context, b, DType::kQUInt8);
  const Affine affine = UnsignedAffine(result, a.dtype());
  const kernels::BytePair pair = PairFor(operation, AffineOf(left), AffineOf(right), affine, relu);
  const Dims sizes = BroadcastShapes(a.sizes(), b.sizes());
  const Tensor& like = a.numel() >= b.numel() ? left : right;
  const MemoryFormat format =
      like.rank() == std::ssize(sizes) ? like.SuggestedFormat() : MemoryFormat::kRowMajor;
  const Tensor output = Reinterpreted(context.Empty(DType::kUInt8, sizes, format), DType::kQUInt8,
                                      affine.For(DType::kQUInt8));
  const auto& kernel = operation == Operation::kAdd ? kernels::AddBytes : kernels::MultiplyBytes;
  StridedLoop(sizes).Write(output).Read(left).Read(right).ForEachRun(
      context, [&](const StridedLoop::Run& run) { RunOnPieces(kernel, pair, run); });
  return ToByteDType(context, output, a.dtype());
}

// The zero point moves by the number, in whole steps. If that takes it out of range, the scale
// grows until every sum fits.
Affine AffineOfSum(const Tensor& self, double steps) {
  const auto [scale, zero_point] = AffineOf(self);
  const auto [lowest, highest] = RangeOf(self.dtype());
  const double moved = zero_point - steps, levels = highest - lowest;
  if (moved < lowest) return {(highest - moved) / levels * scale, lowest};
  if (moved > highest) return {(moved - lowest) / levels * scale, highest};
  return {scale, TruncateToInt(moved)};
}

Affine AffineOfProduct(const Tensor& self, double factor) {
  const auto [scale, zero_point] = AffineOf(self);
  const auto [lowest, highest] = RangeOf(self.dtype());
  if (factor == 0) return {1, 0};
  return {std::abs(factor) * scale, factor > 0 ? zero_point : highest - (zero_point - lowest)};
}

Tensor CombineWithNumber(Context& context, Operation operation, const Tensor& self,
                         const Operand& other, bool relu) {
  const double number = (other.is_tensor() ? Item(other.tensor()) : other.number()).ToFloat();
  const double scale = AffineOf(self).scale, steps = std::nearbyint(number / scale);
  const bool adds = operation == Operation::kAdd;
  return MapThroughTable(
      context, self, adds ? AffineOfSum(self, steps) : AffineOfProduct(self, number),
      [&](const Tensor& x) {
        const Tensor y = adds ? Add(context, x, steps * scale) : Mul(context, x, number);
        return relu ? Relu(context, y) : y;
      });
}

template <Operation kOperation, bool kRelu>
Tensor OfTensors(Context& context, const Tensor& a, const Tensor& b, double scale,
                 int64_t zero_point) {
  return Combine(context, kOperation, a, b, {scale, zero_point}, kRelu);
}

// The number may come first or second.
template <Operation kOperation, bool kRelu>
Tensor WithNumber(Context& context, const Operand& a, const Operand& b) {
  MRT_CHECK(a.is_tensor() || b.is_tensor(), "expected a quantized tensor");
  return CombineWithNumber(context, kOperation, (a.is_tensor() ? a : b).tensor(),
                           a.is_tensor() ? b : a, kRelu);
}

Tensor MatmulOfBytes(Context& context, const Tensor& a, const Tensor& b, double scale,
                     int64_t zero_point) {
  const auto steps = [&](const Tensor& tensor) {
    return Sub(context, ToDType(context, ViewAsStored(tensor), DType::kInt64),
               AffineOf(tensor).zero_point);
  };
  const Tensor sums = ToDType(context, Matmul(context, steps(a), steps(b)), DType::kFloat32);
  const Ref<const Quantizer> quantizer = Affine{scale, zero_point}.For(a.dtype());
  const Tensor scaled = Mul(context, sums, AffineOf(a).scale * AffineOf(b).scale / scale);
  return Reinterpreted(Quantize(context, scaled, a.dtype(), Affine{1, zero_point}), a.dtype(),
                       quantizer);
}

template <bool kRelu>
Tensor Join(Context& context, std::vector<Tensor> tensors, int64_t dim, std::optional<double> scale,
            std::optional<int64_t> zero_point) {
  MRT_CHECK(!tensors.empty(), "expected at least one tensor");
  const Affine first = AffineOf(tensors[0]);
  const Affine result = {scale.value_or(first.scale), zero_point.value_or(first.zero_point)};
  for (Tensor& tensor : tensors) {
    if (!kRelu && AffineOf(tensor) == result) continue;
    tensor = MapThroughTable(context, tensor, result,
                             [&](const Tensor& x) { return kRelu ? Relu(context, x) : x; });
  }
  return Cat(context, tensors, dim);
}

}  // namespace

MRT_OPERATOR("quantized::add", OfTensors<Operation::kAdd, false>);
MRT_OPERATOR("quantized::add_relu", OfTensors<Operation::kAdd, true>);
MRT_OPERATOR("quantized::mul", OfTensors<Operation::kMultiply, false>);
MRT_OPERATOR("quantized::mul_relu", OfTensors<Operation::kMultiply, true>);
// PyTorch's add_scalar_relu.Tensor leaves out the ReLU.
MRT_OPERATOR("quantized::add{.Scalar,.Scalar2,_scalar,_scalar.Tensor,_scalar_relu.Tensor}",
             WithNumber<Operation::kAdd, false>);
MRT_OPERATOR("quantized::add{_relu.Scalar,_relu.Scalar2,_scalar_relu}",
             WithNumber<Operation::kAdd, true>);
MRT_OPERATOR("quantized::mul{.Scalar,.Scalar2,_scalar,_scalar.Tensor}",
             WithNumber<Operation::kMultiply, false>);
MRT_OPERATOR("quantized::mul{_relu.Scalar,_relu.Scalar2,_scalar_relu,_scalar_relu.Tensor}",
             WithNumber<Operation::kMultiply, true>);
MRT_OPERATOR("quantized::matmul", MatmulOfBytes);
MRT_OPERATOR("quantized::cat", Join<false>);
MRT_OPERATOR("quantized::cat_relu", Join<true>);

MRT_FACTS("quantized::{add,mul}{,_relu}", KeepsDType);

}  // namespace mrt::ops
