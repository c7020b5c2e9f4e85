#include "cc/ops/reduction/order_keys.h"

#include "cc/ops/copy/copy.h"
#include "cc/ops/engine/map.h"

namespace mrt::ops {

Tensor OrderKeys(Context& context, const Tensor& tensor) {
  const Tensor input = Contiguous(context, tensor);
  if (Category(input.dtype()) < 2) return ToDType(context, input, DType::kInt64);
  return Map<float, double>(context, [](auto x) { return OrderKey(x); }, input);
}

}  // namespace mrt::ops
