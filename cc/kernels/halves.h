// Between floats and the bits of IEEE's 16-bit floats, which round to the nearest, ties to even.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

extern const Kernel<void(const uint16_t* from, float* to, int64_t count)> WidenHalves;
extern const Kernel<void(const float* from, uint16_t* to, int64_t count)> NarrowToHalves;

}  // namespace mrt::kernels
