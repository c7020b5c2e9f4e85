#pragma once

#include "cc/ops/reduction/sums.h"

namespace mrt::ops {

// What a loss's `reduction` argument may be. The numbers are PyTorch's.
inline constexpr int64_t kUnreduced = 0;
inline constexpr int64_t kMeanLoss = 1;
inline constexpr int64_t kSummedLoss = 2;

inline Tensor ReduceLoss(Context& context, const Tensor& losses, int64_t reduction) {
  MRT_CHECK(reduction >= kUnreduced && reduction <= kSummedLoss, "there is no reduction ",
            reduction);
  if (reduction == kUnreduced) return losses;
  return reduction == kMeanLoss ? Mean(context, losses) : Sum(context, losses);
}

}  // namespace mrt::ops
