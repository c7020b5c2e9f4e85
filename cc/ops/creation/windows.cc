// Window functions for signal processing.
#include <cmath>
#include <numbers>

#include "cc/ops/creation/creation.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/bessel.h"

namespace mrt::ops {
namespace {

// `shape` is given on [0, 1]. A periodic window leaves out the point at 1.
Tensor Window(Context& context, int64_t length, bool periodic, TensorOptions options,
              FunctionRef<double(double)> shape) {
  const DType dtype = options.dtype.value_or(DType::kFloat32);
  MRT_CHECK(length >= 0 && IsFloating(dtype), "there is no ", dtype, " window of length ", length);
  const auto period = static_cast<double>(periodic ? length : length - 1);
  return Generate(context, dtype, {length}, [&](int64_t i) {
    return length == 1 ? 1.0 : shape(static_cast<double>(i) / period);
  });
}

double CosineOfTurns(double turns) { return std::cos(2 * std::numbers::pi * turns); }

Tensor RaisedCosine(Context& context, int64_t length, bool periodic, double alpha, double beta,
                    TensorOptions options) {
  return Window(context, length, periodic, options,
                [&](double x) { return alpha - beta * CosineOfTurns(x); });
}

Tensor Hann(Context& context, int64_t length, bool periodic, TensorOptions options) {
  return RaisedCosine(context, length, periodic, 0.5, 0.5, options);
}

Tensor Hamming(Context& context, int64_t length, bool periodic, TensorOptions options) {
  return RaisedCosine(context, length, periodic, 0.54, 0.46, options);
}

Tensor Blackman(Context& context, int64_t length, bool periodic, TensorOptions options) {
  return Window(context, length, periodic, options, [](double x) {
    return 0.42 - 0.5 * CosineOfTurns(x) + 0.08 * CosineOfTurns(2 * x);
  });
}

Tensor Bartlett(Context& context, int64_t length, bool periodic, TensorOptions options) {
  return Window(context, length, periodic, options,
                [](double x) { return 1 - std::abs(2 * x - 1); });
}

Tensor KaiserWithBeta(Context& context, int64_t length, bool periodic, double beta,
                      TensorOptions options) {
  const double peak = special::BesselI(0, beta);
  return Window(context, length, periodic, options, [&](double x) {
    return special::BesselI(0, 2 * beta * std::sqrt(x * (1 - x))) / peak;
  });
}

Tensor Kaiser(Context& context, int64_t length, bool periodic, TensorOptions options) {
  return KaiserWithBeta(context, length, periodic, 12, options);
}

template <auto kWindow>
Tensor Periodic(Context& context, int64_t length, TensorOptions options) {
  return kWindow(context, length, true, options);
}

}  // namespace

MRT_OPERATOR("aten::hann_window", Periodic<Hann>);
MRT_OPERATOR("aten::hann_window.periodic", Hann);
MRT_OPERATOR("aten::blackman_window", Periodic<Blackman>);
MRT_OPERATOR("aten::blackman_window.periodic", Blackman);
MRT_OPERATOR("aten::bartlett_window", Periodic<Bartlett>);
MRT_OPERATOR("aten::bartlett_window.periodic", Bartlett);
MRT_OPERATOR("aten::kaiser_window", Periodic<Kaiser>);
MRT_OPERATOR("aten::kaiser_window.periodic", Kaiser);
MRT_OPERATOR("aten::kaiser_window.beta", KaiserWithBeta);
MRT_OPERATOR("aten::hamming_window", Periodic<Hamming>);
MRT_OPERATOR("aten::hamming_window.periodic", Hamming);
MRT_OPERATOR("aten::hamming_window.periodic_alpha_beta", RaisedCosine);

MRT_OPERATOR("aten::hamming_window.periodic_alpha",
             [](Context& context, int64_t length, bool periodic, double alpha,
                TensorOptions options) {
               return RaisedCosine(context, length, periodic, alpha, 0.46, options);
             });

}  // namespace mrt::ops
