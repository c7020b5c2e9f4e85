#include "cc/kernels/elementwise.h"

#include "cc/kernels/simd_map.h"
#include "cc/kernels/simd_math.h"

MRT_BEGIN_TIER

MRT_UNARY(Exp, ExpOf(x))
MRT_UNARY(Log, LogOf(x))
MRT_UNARY(Sqrt, SquareRoot(x))
MRT_UNARY(Rsqrt, Quotient(Splat(1), SquareRoot(x)))
MRT_UNARY(Reciprocal, Quotient(Splat(1), x))
MRT_UNARY(Erf, ErfOf(x))
MRT_UNARY(Tanh, TanhOf(x))
MRT_UNARY(Sigmoid, SigmoidOf(x))
MRT_UNARY(Silu, SiluOf(x))
MRT_UNARY(Gelu, GeluOf(x))
MRT_UNARY(GeluTanh, GeluTanhOf(x))
MRT_UNARY(Hardsigmoid, HardsigmoidOf(x))
MRT_UNARY(Hardswish, HardswishOf(x))
MRT_UNARY(Mish, MishOf(x))

MRT_BINARY(Add, hn::Add(a, b))
MRT_BINARY(Subtract, hn::Sub(a, b))
MRT_BINARY(Multiply, hn::Mul(a, b))
MRT_BINARY(Divide, Quotient(a, b))
MRT_BINARY(Minimum, Smaller(a, b))
MRT_BINARY(Maximum, Larger(a, b))

void Clamp(const float* x, float* y, int64_t count, float low, float high) {
  Map(x, y, count, [=](Floats v) { return Clamped(v, Splat(low), Splat(high)); });
}

void LeakyRelu(const float* x, float* y, int64_t count, float slope) {
  Map(x, y, count, [=](Floats v) { return hn::IfThenElse(v > Splat(0), v, v * Splat(slope)); });
}

void AddRows(const float* from, int64_t from_stride, int64_t rows, int64_t count, float* to,
             int64_t to_stride) {
  for (; rows > 0; --rows, from += from_stride, to += to_stride) {
    int64_t i = 0;
    MRT_NO_UNROLL for (; i + kLanes <= count; i += kLanes)
        Store(Load(to + i) + Load(from + i), to + i);
    // The next row may start within a vector of this one's end, and would wait for a masked store.
    MRT_NO_UNROLL for (; i < count; ++i) to[i] += from[i];
  }
}

namespace {

HWY_NOINLINE void UnitElu(float* data, int64_t count, float alpha) {
  Map(data, data, count, [=](Floats v) MRT_INLINE_LAMBDA {
    return hn::IfThenElse(v > Splat(0), v, Expm1OfNegative(AtMost(v, Splat(0))) * Splat(alpha));
  });
}

// Down the columns, since a row's load would wait for the masked store of the row before.
void Prelu(float* data, int64_t rows, int64_t count, int64_t stride, const float* slopes) {
  constexpr int64_t kRowsAtOnce = 16;
  for (; rows > 0; rows -= kRowsAtOnce, data += kRowsAtOnce * stride) {
    ForEachVector(count, [=](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      const Floats slope = Load(slopes + i, lanes);
      MRT_NO_UNROLL for (int64_t row = 0; row < std::min(rows, kRowsAtOnce); ++row) {
        const Floats v = Load(data + row * stride + i, lanes);
        Store(hn::IfThenElse(v > Splat(0), v, v * slope), data + row * stride + i, lanes);
      }
    });
  }
}

}  // namespace

void Activate(const Activation& activation, float* data, int64_t rows, int64_t count,
              int64_t stride) {
  if (activation.IsIdentity()) return;
  if (activation.kind == Activation::kPrelu)
    return Prelu(data, rows, count, stride, activation.slopes);
  if (count == stride) {
    count *= rows;
    rows = 1;
  }
  for (; rows > 0; --rows, data += stride) {
    switch (activation.kind) {
        // clang-format off
      case Activation::kClamp: Clamp(data, data, count, activation.a, activation.b); break;
      case Activation::kLeakyRelu: LeakyRelu(data, data, count, activation.a); break;
      case Activation::kHardswish: Hardswish(data, data, count); break;
      case Activation::kHardsigmoid: Hardsigmoid(data, data, count); break;
      case Activation::kSilu: Silu(data, data, count); break;
      case Activation::kSigmoid: Sigmoid(data, data, count); break;
      case Activation::kTanh: Tanh(data, data, count); break;
      case Activation::kGelu: Gelu(data, data, count); break;
      case Activation::kGeluTanh: GeluTanh(data, data, count); break;
      case Activation::kMish: Mish(data, data, count); break;
      case Activation::kElu: UnitElu(data, count, activation.a); break;
      case Activation::kPrelu: break;
        // clang-format on
    }
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(Exp);
MRT_EXPORT_KERNEL(Log);
MRT_EXPORT_KERNEL(Sqrt);
MRT_EXPORT_KERNEL(Rsqrt);
MRT_EXPORT_KERNEL(Reciprocal);
MRT_EXPORT_KERNEL(Erf);
MRT_EXPORT_KERNEL(Tanh);
MRT_EXPORT_KERNEL(Sigmoid);
MRT_EXPORT_KERNEL(Silu);
MRT_EXPORT_KERNEL(Gelu);
MRT_EXPORT_KERNEL(GeluTanh);
MRT_EXPORT_KERNEL(Hardsigmoid);
MRT_EXPORT_KERNEL(Hardswish);
MRT_EXPORT_KERNEL(Mish);
MRT_EXPORT_KERNEL(AddRows);
MRT_EXPORT_KERNEL(Add);
MRT_EXPORT_KERNEL(Subtract);
MRT_EXPORT_KERNEL(Multiply);
MRT_EXPORT_KERNEL(Divide);
MRT_EXPORT_KERNEL(Minimum);
MRT_EXPORT_KERNEL(Maximum);
MRT_EXPORT_KERNEL(Clamp);
MRT_EXPORT_KERNEL(LeakyRelu);
MRT_EXPORT_KERNEL(Activate);
