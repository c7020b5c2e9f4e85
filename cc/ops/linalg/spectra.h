// Singular values and eigenvalues. Vectors are defined only up to their sign or phase, which may
// differ from PyTorch's, as PyTorch's does between its own back ends.
#pragma once

#include <tuple>

#include "cc/ops/context.h"
#include "cc/ops/engine/operand.h"

namespace mrt::ops {

// In descending order.
Tensor SingularValues(Context& context, const Tensor& matrices);

// The values, in ascending order, and vectors of Hermitian matrices. `triangle` is "L" or "U".
std::tuple<Tensor, Tensor> Eigh(Context& context, const Tensor& a, std::string_view triangle,
                                bool with_vectors);

using Tolerance = std::optional<Operand>;
Tensor Rank(Context& context, const Tensor& a, const Tolerance& absolute, const Tolerance& relative,
            bool hermitian);

}  // namespace mrt::ops
