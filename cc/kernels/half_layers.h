// Layers that read and write 16-bit floats, and multiply in them.
#pragma once

#include "cc/kernels/depthwise.h"
#include "cc/kernels/gemm.h"

namespace mrt::kernels {

using HalfBits = int16_t;

struct HalfLayers {
  // As HalfGemm.
  void (*multiply)(const ProductOf<HalfBits>& product);
  void (*depthwise)(const DepthwiseLine<HalfBits, HalfBits>& line, const HalfBits* bias,
                    const Activation& activation);
};

// Null below ARMv8.2.
extern const Kernel<const HalfLayers*()> NativeHalfLayers;

}  // namespace mrt::kernels
