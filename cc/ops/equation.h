// The equation of an einsum.
#pragma once

#include <string_view>
#include <vector>

#include "cc/core/tensor.h"

namespace mrt::ops {

// A label is a letter, or -n for the nth dimension from the end of an ellipsis.
using Labels = Dims;

struct Equation {
  Equation(std::string_view text, const std::vector<Tensor>& tensors);

  std::vector<Labels> operands;
  Labels all;  // Those of the result, and then those that are summed.
  size_t result_rank;
};

}  // namespace mrt::ops
