#pragma once

#include <string_view>

#include "cc/ops/signature.h"

namespace mrt {

// Reads a signature as its author wrote it for PyTorch: "my::scale(Tensor x, float k=2.) ->
// Tensor". Nothing is assumed of the operator, so it is never folded or dropped.
Signature ParseCustomSignature(std::string_view schema);

}  // namespace mrt
