// What a bilinear layer decomposes to: the product of three tensors, summed along some dimensions.
#include <algorithm>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/matmul/contraction.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Dims Ascending(const Dims& dims, int64_t rank) {
  Dims wrapped = WrapDistinctDims(dims, rank);
  std::ranges::sort(wrapped);
  return wrapped;
}

Tensor WithNewDims(Tensor tensor, const Dims& dims) {
  for (const int64_t dim : Ascending(dims, tensor.rank() + std::ssize(dims)))
    tensor = Unsqueeze(tensor, dim);
  return tensor;
}

Tensor Trilinear(Context& context, const Tensor& first, const Tensor& second, const Tensor& third,
                 const Dims& new_in_first, const Dims& new_in_second, const Dims& new_in_third,
                 const Dims& summed, Ignored) {
  const Tensor a = WithNewDims(first, new_in_first), b = WithNewDims(second, new_in_second),
               c = WithNewDims(third, new_in_third);
  MRT_CHECK(a.rank() > 0 && a.rank() == b.rank() && a.rank() == c.rank(), a, ", ", b, " and ", c,
            " must have the same rank");
  BroadcastShapes(BroadcastShapes(a.sizes(), b.sizes()), c.sizes());
  const Dims dims = Ascending(summed, a.rank());
  Dims early, late;  // What the third lacks is summed before it joins.
  for (const int64_t dim : dims) (c.size(dim) == 1 ? early : late).push_back(dim);
  Tensor result = Contract(context, Contract(context, a, b, early), c, late);
  for (size_t i = dims.size(); i-- > 0;) result = Squeeze(result, dims[i]);
  return Contiguous(context, result);
}

}  // namespace

MRT_OPERATOR("aten::_trilinear", Trilinear);

}  // namespace mrt::ops
