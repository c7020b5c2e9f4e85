#include "cc/ops/elementwise/activation.h"

#include <numbers>

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/elementwise/with_kernel.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/quantized/affine/affine.h"

namespace mrt::ops {
namespace {

template <typename T>
T Relu6OfShifted(T x) {
  return kSmaller(kLarger(x + 3, T(0)), T(6));
}

Tensor Prelu(Context& context, const Tensor& self, const Tensor& weight) {
  MRT_CHECK(self.dtype() == weight.dtype(), "prelu cannot scale ", self, " by ", weight);
  if (IsQuantized(self.dtype())) return QuantizedPrelu(context, self, weight, AffineOf(self));
  const auto prelu = [](auto x, auto slope) { return x > 0 ? x : x * slope; };
  return Map<float, double>(context, prelu, self, weight);
}

Tensor PreluByChannel(Context& context, const Tensor& self, const Tensor& weight) {
  const int64_t channels = self.rank() > 1 ? self.size(1) : 1;
  MRT_CHECK(weight.rank() <= 1 && (weight.numel() == 1 || weight.numel() == channels),
            "prelu needs one slope, or one for each channel of ", self, ", not ", weight);
  Dims sizes(self.rank(), 1);
  Dims strides(self.rank(), 0);
  if (weight.numel() != 1) {
    sizes[1] = channels;
    strides[1] = weight.stride(0);
  }
  return Prelu(context, self, weight.View(sizes, strides, weight.offset()));
}

Tensor Rrelu(Context& context, const Tensor& self, const Scalar& lower, const Scalar& upper,
             bool training, Ignored /*generator*/) {
  const double low = lower.ToFloat();
  const double high = upper.ToFloat();
  MRT_CHECK(low <= high, "rrelu's lower bound ", low, " is above its upper bound ", high);
  if (!training) return LeakyRelu(context, Contiguous(context, self), (low + high) / 2);
  const Tensor slopes = context.Empty(DType::kFloat64, self.sizes());
  std::generate_n(slopes.mutable_data<double>(), slopes.numel(), [&] {
    return low + (high - low) * static_cast<double>(context.RandomBits() >> 11) * 0x1p-53;
  });
  return Prelu(context, Contiguous(context, self), ToTensor(context, slopes, self.dtype()));
}

Tensor Glu(Context& context, const Tensor& self, int64_t dim) {
  MRT_CHECK(self.size(dim) % 2 == 0 && IsFloating(self.dtype()), "glu cannot halve dimension ", dim,
            " of ", self);
  Dims sizes = self.sizes();
  const int64_t half = sizes[WrapDim(dim, self.rank())] /= 2;
  const Tensor gate = self.View(sizes, self.strides(), self.offset() + half * self.stride(dim));
  return Mul(context, self.View(sizes, self.strides(), self.offset()), Sigmoid(context, gate));
}

Tensor Softplus(Context& context, const Tensor& self, const Scalar& beta, const Scalar& threshold) {
  const auto softplus = [=]<typename T>(T x) {
    const T scaled = x * As<T>(beta);
    return scaled > As<T>(threshold) ? x : std::log1p(std::exp(scaled)) / As<T>(beta);
  };
  const auto kernel = [&](const float* x, float* y, int64_t count) {
    kernels::Softplus(x, y, count, As<float>(beta), As<float>(threshold));
  };
  return Map<float, double>(context, Vectorized(kernel, softplus), self);
}

Tensor Threshold(Context& context, const Tensor& self, const Scalar& threshold,
                 const Scalar& value) {
  if (IsQuantized(self.dtype())) {
    return MapThroughTable(
        context, self, [&](const Tensor& x) { return Threshold(context, x, threshold, value); });
  }
  const auto replace = [=]<typename T>(T x) { return x <= As<T>(threshold) ? As<T>(value) : x; };
  return Map<float, double, int64_t>(context, replace, self);
}

Tensor Hardshrink(Context& context, const Tensor& self, const Scalar& radius) {
  const auto shrink = [=]<typename T>(T x) { return std::abs(x) <= As<T>(radius) ? 0 : x; };
  return Map<float, double>(context, shrink, self);
}

Tensor Softshrink(Context& context, const Tensor& self, const Scalar& radius) {
  MRT_CHECK(radius.ToFloat() >= 0, "softshrink's lambda must not be negative");
  const auto shrink = [=]<typename T>(T x) {
    return std::abs(x) <= As<T>(radius) ? 0 : x - std::copysign(As<T>(radius), x);
  };
  return Map<float, double>(context, shrink, self);
}

}  // namespace

Tensor Relu(Context& context, const Tensor& self) {
  if (self.dtype() == DType::kFloat32) {  // On a few elements, Clamp's promotion would cost most.
    const auto kernel = [](const float* x, float* y, int64_t count) {
      kernels::Clamp(x, y, count, 0, kInfinity);
    };
    return MapAs<float>(context, DType::kFloat32,
                        Vectorized(kernel, [](float x) { return kLarger(x, 0.0F); }), self);
  }
  MRT_CHECK(self.dtype() != DType::kBool, "relu is not defined for a bool tensor");
  return Clamp(context, self, 0, std::nullopt);
}

Tensor Hardtanh(Context& context, const Tensor& self, const Scalar& min, const Scalar& max) {
  if (IsInteger(self.dtype())) return Clamp(context, self, min.ToInt(), max.ToInt());
  MRT_CHECK(self.dtype() != DType::kBool, "hardtanh is not defined for a bool tensor");
  return Clamp(context, self, min, max);
}

Tensor Hardsigmoid(Context& context, const Tensor& self) {
  if (IsQuantized(self.dtype())) {
    return MapThroughTable(context, self, AffineOfUnitRange(self.dtype(), 0),
                           [&](const Tensor& x) { return Hardsigmoid(context, x); });
  }
  const auto hardsigmoid = [](auto x) { return Relu6OfShifted(x) / 6; };
  return Map<float, double>(context, WithKernel(kernels::Hardsigmoid, hardsigmoid), self);
}

Tensor Hardswish(Context& context, const Tensor& self) {
  const auto hardswish = [](auto x) { return x * Relu6OfShifted(x) / 6; };
  return Map<float, double>(context, WithKernel(kernels::Hardswish, hardswish), self);
}

Tensor LeakyRelu(Context& context, const Tensor& self, const Scalar& slope) {
  if (IsQuantized(self.dtype())) {
    return MapThroughTable(context, self,
                           [&](const Tensor& x) { return LeakyRelu(context, x, slope); });
  }
  const auto leak = [slope]<typename T>(T x) { return x > 0 ? x : x * As<T>(slope); };
  const auto kernel = [slope = As<float>(slope)](const float* x, float* y, int64_t count) {
    kernels::LeakyRelu(x, y, count, slope);
  };
  return Map<float, double>(context, Vectorized(kernel, leak), self);
}

Tensor Elu(Context& context, const Tensor& self, const Scalar& alpha, const Scalar& scale,
           const Scalar& input_scale) {
  const auto elu = [=]<typename T>(T x) {
    return As<T>(scale) * (x > 0 ? x : As<T>(alpha) * std::expm1(x * As<T>(input_scale)));
  };
  const auto kernel = [&](const float* x, float* y, int64_t count) {
    kernels::Elu(x, y, count, As<float>(scale), As<float>(scale) * As<float>(alpha),
                 As<float>(input_scale));
  };
  return Map<float, double>(context, Vectorized(kernel, elu), self);
}

Tensor Silu(Context& context, const Tensor& self) {
  const auto silu = []<typename T>(T x) { return x / (T(1) + std::exp(-x)); };
  return Map<float, double, Complex128>(context, WithKernel(kernels::Silu, silu), self);
}

Tensor Mish(Context& context, const Tensor& self) {
  const auto mish = [](auto x) { return x * std::tanh(std::log1p(std::exp(x))); };
  return Map<float, double>(context, WithKernel(kernels::Mish, mish), self);
}

Tensor Gelu(Context& context, const Tensor& self, std::string_view approximate) {
  if (IsQuantized(self.dtype())) {
    return MapThroughTable(context, self,
                           [&](const Tensor& x) { return Gelu(context, x, approximate); });
  }
  using std::numbers::inv_sqrtpi;
  using std::numbers::sqrt2;
  if (approximate == "tanh") {
    const auto gelu = []<typename T>(T x) {
      return x / 2 * (1 + std::tanh(T(sqrt2 * inv_sqrtpi) * (x + T(0.044715) * x * x * x)));
    };
    return Map<float, double>(context, WithKernel(kernels::GeluTanh, gelu), self);
  }
  MRT_CHECK(approximate == "none", "gelu's approximation is 'none' or 'tanh', not '", approximate,
            "'");
  const auto gelu = []<typename T>(T x) { return x / 2 * std::erfc(-x / T(sqrt2)); };
  return Map<float, double>(context, WithKernel(kernels::Gelu, gelu), self);
}

Tensor LogSigmoid(Context& context, const Tensor& self) {
  const auto log_sigmoid = []<typename T>(T x) -> T { return -LogAddExp(0, -x); };
  return Map<float, double>(context, WithKernel(kernels::LogSigmoid, log_sigmoid),
                            Contiguous(context, self));
}

MRT_OPERATOR("aten::relu", Relu);
MRT_OPERATOR("aten::relu6",
             [](Context& context, const Tensor& self) { return Hardtanh(context, self, 0, 6); });
MRT_OPERATOR("aten::_add_relu.{Tensor,Scalar}",
             [](Context& context, const Tensor& self, const Operand& other, const Scalar& alpha) {
               return Relu(context, Add(context, self, other, alpha));
             });
MRT_OPERATOR("aten::hardtanh", Hardtanh);
MRT_OPERATOR("aten::hardsigmoid", Hardsigmoid);
MRT_OPERATOR("aten::hardswish", Hardswish);
MRT_OPERATOR("aten::leaky_relu", LeakyRelu);
MRT_OPERATOR("aten::prelu", PreluByChannel);
MRT_OPERATOR("aten::_prelu_kernel", Prelu);
MRT_OPERATOR("aten::rrelu", Rrelu);
MRT_OPERATOR("{aten,quantized}::threshold", Threshold);
MRT_OPERATOR("aten::hardshrink", Hardshrink);
MRT_OPERATOR("aten::softshrink", Softshrink);

MRT_OPERATOR("aten::elu", Elu);
MRT_OPERATOR("aten::selu", [](Context& context, const Tensor& self) {
  return Elu(context, self, 1.6732632423543772, 1.0507009873554805);
});
MRT_OPERATOR("aten::celu", [](Context& context, const Tensor& self, const Scalar& alpha) {
  MRT_CHECK(alpha.ToFloat() != 0, "celu's alpha must not be 0");
  return Elu(context, self, alpha, 1, 1 / alpha.ToFloat());
});
MRT_OPERATOR("aten::silu", Silu);
MRT_OPERATOR("aten::mish", Mish);
MRT_OPERATOR("aten::glu", Glu);
MRT_OPERATOR("aten::softplus", Softplus);
MRT_OPERATOR("aten::log_sigmoid", LogSigmoid);

MRT_OPERATOR("aten::gelu", Gelu);
MRT_OPERATOR("aten::gelu@10(self: Tensor) -> Tensor",
             [](Context& context, const Tensor& self) { return Gelu(context, self); });

MRT_FACTS(
    "aten::{relu,relu6,hardtanh,hardsigmoid,hardswish,leaky_relu,threshold,hardshrink,softshrink,"
    "elu,selu,celu,silu,mish,softplus,gelu.*} #elementwise",
    LikeFirst);
MRT_FACTS("aten::{prelu,log_sigmoid}", LikeFirst);
MRT_FACTS("aten::_add_relu.*", Promoted);
MRT_FACTS("aten::glu", KeepsRank);

MRT_IDENTITY("relu(x) ->> ['clamp', 0., inf]");
MRT_IDENTITY("relu6(x) ->> ['clamp', 0., 6.]");
MRT_IDENTITY("hardtanh(x, a, b) ->> ['clamp', a, b]");
MRT_IDENTITY("leaky_relu(x, slope) ->> ['leaky_relu', slope, 0.]");
MRT_IDENTITY("hardswish(x) ->> ['hardswish', 0., 0.]");
MRT_IDENTITY("hardsigmoid(x) ->> ['hardsigmoid', 0., 0.]");
MRT_IDENTITY("silu(x) ->> ['silu', 0., 0.]");
MRT_IDENTITY("mish(x) ->> ['mish', 0., 0.]");
MRT_IDENTITY("elu(x, alpha) ->> ['elu', alpha, 0.]");
MRT_IDENTITY("prelu(x, slopes) ->> ['prelu', slopes, 0.]");
MRT_IDENTITY("gelu(x) ->> ['gelu', 0., 0.]");
MRT_IDENTITY("gelu(x, 'tanh') ->> ['gelu_tanh', 0., 0.]");

MRT_IDENTITY("_add_relu(x, y, alpha) => relu(add(x, y, alpha))");
MRT_IDENTITY("relu6(x) => clamp(x, 0, 6) where is_floating_point(x)");
MRT_IDENTITY("hardtanh(x, a, b) => clamp(x, a, b) where is_floating_point(x) and b >= a");
MRT_IDENTITY("threshold(x, 0, 0) => relu(x) where is_floating_point(x)");
MRT_IDENTITY("clamp(x + 3, 0, 6) / 6 => hardsigmoid(x) where is_floating_point(x)");
MRT_IDENTITY("x * clamp(x + 3, 0, 6) / 6 => hardswish(x) where is_floating_point(x)");
MRT_IDENTITY("x * hardsigmoid(x) => hardswish(x) where is_floating_point(x)");
MRT_IDENTITY("x * sigmoid(x) => silu(x) where is_floating_point(x)");
MRT_IDENTITY("x * 0.5 * (erf(x / 1.41421356) + 1) => gelu(x) where is_floating_point(x)");
MRT_IDENTITY("x * 0.5 * (erf(x * 0.70710678) + 1) => gelu(x) where is_floating_point(x)");
MRT_IDENTITY(
    "x * 0.5 * (tanh((x + pow(x, 3) * 0.044715) * 0.79788456) + 1) => gelu(x, 'tanh') where "
    "is_floating_point(x)");
MRT_IDENTITY("gelu(x, 'tanh') := x * sigmoid(x * (x * x * 0.071354816 + 1.5957691))");
MRT_IDENTITY("mish(x) == x * tanh(softplus(x)) where is_floating_point(x)");
MRT_IDENTITY("softplus(x, beta, limit) := softplus(x * beta, 1, limit) / beta where beta != 1");
MRT_IDENTITY(
    "elu(x, alpha, scale, inner) := (relu(x) + expm1(clamp(x, None, 0) * inner) * alpha) * scale");
MRT_IDENTITY("celu(x, alpha) := elu(x, alpha, 1, 1. / alpha)");
MRT_IDENTITY("selu(x) := elu(x, 1.6732632423543772, 1.0507009873554805)");
MRT_IDENTITY("threshold(x, limit, value) := masked_fill(x, le(x, limit), value)");
MRT_IDENTITY(
    "glu(x, d) := slice(x, d, 0, floordiv(size(x, d), 2)) * sigmoid(slice(x, d, floordiv(size(x, "
    "d), 2)))");

}  // namespace mrt::ops
