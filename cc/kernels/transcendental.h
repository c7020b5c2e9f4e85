// The rarer functions of runs of floats, on the terms of elementwise.h. They are within a few units
// in the last place, and treat zeros, infinities and NaN as the C library does.
#pragma once

#include "cc/kernels/elementwise.h"

namespace mrt::kernels {

extern const UnaryKernel Exp2, Expm1, Log2, Log10, Log1p, Erfc, Erfinv;
extern const UnaryKernel Sin, Cos, Tan, Asin, Acos, Atan;
extern const UnaryKernel Sinh, Cosh, Asinh, Acosh, Atanh;
extern const UnaryKernel LogSigmoid, Sinc;

// Exact wherever the result is a float, as for small powers of whole numbers.
extern const BinaryKernel Pow;
extern const BinaryKernel Atan2, Hypot, LogAddExp, LogAddExp2;
extern const BinaryKernel XLogY, XLog1pY;  // Zero wherever a is, unless b is NaN.

// C's fmod, and Python's %.
extern const BinaryKernel TruncatedRemainder, FlooredRemainder;

// x > 0 ? x * scale : (e^(x * input_scale) - 1) * negative_scale
extern const Kernel<void(const float* x, float* y, int64_t count, float scale, float negative_scale,
                         float input_scale)>
    Elu;

// x * beta > threshold ? x : log(1 + e^(x * beta)) / beta
extern const Kernel<void(const float* x, float* y, int64_t count, float beta, float threshold)>
    Softplus;

// Complex numbers are pairs of floats, and `count` counts the numbers.
extern const UnaryKernel ComplexAbs, ComplexAngle;
extern const Kernel<void(const float* a, const float* b, float* y, int64_t count)> ComplexMultiply;
extern const Kernel<void(const float* radius, const float* angle, float* y, int64_t count)> Polar;

}  // namespace mrt::kernels
