// Pairs a function of elements with the vector kernel that takes its place for some type.
#pragma once

#include "cc/core/complex.h"
#include "cc/kernels/doubles.h"
#include "cc/kernels/transcendental.h"
#include "cc/ops/engine/map.h"

namespace mrt::ops {

auto WithKernel(const kernels::UnaryKernel& kernel, auto function) {
  return Vectorized([&kernel](const float* x, float* y, int64_t count) { kernel(x, y, count); },
                    function);
}

auto WithKernel(const kernels::DoubleKernel& kernel, auto function) {
  return Vectorized([&kernel](const double* x, double* y, int64_t count) { kernel(x, y, count); },
                    function);
}

auto WithKernel(const kernels::BinaryKernel& kernel, auto function) {
  const auto run = [&kernel](const float* a, const float* b, float* y, int64_t count) {
    kernel(a, 1, b, 1, y, count);
  };
  return Vectorized(run, function);
}

// For a kernel that makes a float of each complex number.
auto WithComplexKernel(const kernels::UnaryKernel& kernel, auto function) {
  const auto run = [&kernel](const Complex64* z, float* y, int64_t count) {
    kernel(reinterpret_cast<const float*>(z), y, count);
  };
  return Vectorized(run, function);
}

}  // namespace mrt::ops
