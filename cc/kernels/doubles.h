// The commonest functions of runs of doubles, on the terms of transcendental.h.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

using DoubleKernel = Kernel<void(const double* x, double* y, int64_t count)>;
extern const DoubleKernel DoubleExp, DoubleLog, DoubleSin, DoubleCos, DoubleTanh, DoubleSigmoid;

}  // namespace mrt::kernels
