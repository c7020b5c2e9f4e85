// The matrix product of doubles, on one thread.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

// The rows of each matrix are runs, a stride apart. No side may be empty.
struct DoubleProduct {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  const double* left;
  int64_t left_stride;
  const double* right;
  double* output;
  int64_t stride;  // Of these two.
};

extern const Kernel<void(const DoubleProduct& product)> DoubleGemm;

}  // namespace mrt::kernels
