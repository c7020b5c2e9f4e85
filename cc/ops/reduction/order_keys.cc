#include "cc/ops/reduction/order_keys.h"

#include <bit>
#include <cmath>

#include "cc/ops/engine/copy.h"
#include "cc/ops/engine/map.h"

namespace mrt::ops {

Tensor OrderKeys(Context& context, const Tensor& tensor) {
  const Tensor input = Contiguous(context, tensor);
  if (Category(input.dtype()) < 2) return ToDType(context, input, DType::kInt64);
  // The bits of a magnitude grow with it. Both zeros get the same key.
  const auto key = [](double x) {
    const auto magnitude = std::bit_cast<int64_t>(std::abs(x));
    return std::isnan(x) ? INT64_MAX : x < 0 ? -magnitude : magnitude;
  };
  return Map<double>(context, key, input);
}

}  // namespace mrt::ops
