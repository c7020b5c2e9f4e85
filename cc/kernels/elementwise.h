// Functions of runs of floats. The output may be one of the inputs, but not overlap one otherwise.
// Every function passes NaN on.
#pragma once

#include <cstdint>
#include <limits>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

using UnaryKernel = Kernel<void(const float* x, float* y, int64_t count)>;
extern const UnaryKernel Exp, Log, Sqrt, Rsqrt, Reciprocal, Erf, Tanh;
extern const UnaryKernel Sigmoid, Silu, Gelu, GeluTanh, Hardsigmoid, Hardswish, Mish;

// The bounds may be infinite but not NaN. If they cross, the result is `high`.
extern const Kernel<void(const float* x, float* y, int64_t count, float low, float high)> Clamp;
extern const Kernel<void(const float* x, float* y, int64_t count, float slope)> LeakyRelu;

// A step is 1 for a run, or 0 for one number that meets every element of the other operand.
using BinaryKernel = Kernel<void(const float* a, int64_t a_step, const float* b, int64_t b_step,
                                 float* y, int64_t count)>;
extern const BinaryKernel Add, Subtract, Multiply, Divide, Minimum, Maximum;

// Adds `rows` runs of `count` floats to as many others.
extern const Kernel<void(const float* from, int64_t from_stride, int64_t rows, int64_t count,
                         float* to, int64_t to_stride)>
    AddRows;

// What a layer applies to its result.
struct Activation {
  enum Kind : uint8_t {
    kClamp,      // To [a, b]. The default bounds change nothing.
    kLeakyRelu,  // With slope a.
    kHardswish,
    kHardsigmoid,
    kSilu,
    kSigmoid,
    kTanh,
    kGelu,
    kGeluTanh,
    kMish,
    kElu,    // With alpha a.
    kPrelu,  // With `slopes`.
  };

  static constexpr float kUnbounded = std::numeric_limits<float>::infinity();

  // Kernels clamp in registers, and leave the other kinds to Activate.
  bool Clamps() const { return kind == kClamp && (a != -kUnbounded || b != kUnbounded); }
  bool IsIdentity() const { return kind == kClamp && !Clamps(); }

  // For a result that starts at this column.
  Activation From(int64_t column) const { return {kind, a, b, slopes ? slopes + column : nullptr}; }

  // For a run of one column's results.
  Activation OfColumn(int64_t column) const {
    return kind == kPrelu ? Activation{kLeakyRelu, slopes[column]} : *this;
  }

  Kind kind = kClamp;
  float a = -kUnbounded;
  float b = kUnbounded;
  const float* slopes = nullptr;  // One for each column.
};

// In place, on `rows` runs of `count` that start `stride` apart.
extern const Kernel<void(const Activation& activation, float* data, int64_t rows, int64_t count,
                         int64_t stride)>
    Activate;

}  // namespace mrt::kernels
