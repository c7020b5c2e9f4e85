#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/linalg/matrices.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor Cross(Context& context, const Tensor& a, const Tensor& b, int64_t dim) {
  CheckSameDType(a, b);
  MRT_CHECK(a.rank() == b.rank() && a.size(dim) == 3 && b.size(dim) == 3,
            "a cross product needs vectors of 3 elements along dimension ", dim, " of ", a, " and ",
            b);
  const auto term = [&](int64_t i, int64_t j) {
    return Mul(context, Select(a, dim, i), Select(b, dim, j));
  };
  const auto component = [&](int64_t i, int64_t j) { return Sub(context, term(i, j), term(j, i)); };
  return Stack(context, {component(1, 2), component(2, 0), component(0, 1)}, dim);
}

}  // namespace

MRT_OPERATOR("aten::linalg_cross", Cross);
MRT_OPERATOR("aten::cross",
             [](Context& context, const Tensor& a, const Tensor& b, std::optional<int64_t> dim) {
               const int64_t* first = std::ranges::find(a.sizes(), 3);
               MRT_CHECK(dim || first != a.sizes().end(), a, " has no dimension of size 3");
               return Cross(context, a, b, dim.value_or(first - a.sizes().begin()));
             });

}  // namespace mrt::ops
