// Fourier transforms of tensors along one dimension. They compute in the precision of the result.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

enum class Direction : uint8_t { kForward, kInverse };

// A real sequence's transform is symmetric, so that its first half says all.
enum class Symmetry : uint8_t { kNone, kRealToHalf, kHalfToReal };

// The input is cut or padded with zeros to suit `length`, that of the whole sequence. The result is
// multiplied by `scale`.
Tensor FourierTransform(Context& context, const Tensor& self, int64_t dim, int64_t length,
                        Direction direction, Symmetry symmetry, double scale);

}  // namespace mrt::ops
