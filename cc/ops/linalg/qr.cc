#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/linalg/factorisations.h"
#include "cc/ops/linalg/matrices.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using Pair = std::tuple<Tensor, Tensor>;

Pair Qr(Context& context, const Tensor& a, std::string_view mode) {
  CheckMatrices(a);
  MRT_CHECK(mode == "reduced" || mode == "complete" || mode == "r", "there is no QR mode named '",
            mode, "'");
  const int64_t rows = a.size(-2);
  const int64_t inner = mode == "complete" ? rows : std::min(rows, a.size(-1));
  const Tensor reflectors = WorkingCopy(context, a);
  const Tensor factors = FactoriseQr(context, reflectors);
  const Tensor r = ByColumns(context, Triu(context, Narrow(reflectors, -2, 0, inner)), a.dtype());
  if (mode == "r") return {context.Empty(a.dtype(), {0}), r};
  const Tensor q = WorkingIdentity(context, a.dtype(), BatchOf(a), rows, inner);
  ApplyQ(context, reflectors, factors, q, false);
  return {ToDType(context, q, a.dtype()), r};
}

Pair Reflectors(Context& context, const Tensor& a) {
  CheckMatrices(a);
  const Tensor reflectors = WorkingCopy(context, a);
  const Tensor factors = FactoriseQr(context, reflectors);
  return {ToDType(context, reflectors, a.dtype()), ToDType(context, factors, a.dtype())};
}

// Changes `working`, and returns it in the dtype of the reflectors.
Tensor ReflectAll(Context& context, const Tensor& reflectors, const Tensor& factors,
                  const Tensor& working, bool adjoint) {
  CheckSameDType(reflectors, factors);
  const Dims batch = BatchOf(reflectors);
  MRT_CHECK(factors.rank() > 0 && factors.sizes() == Extended(batch, {factors.size(-1)}) &&
                factors.size(-1) <= std::min(reflectors.size(-2), reflectors.size(-1)),
            factors, " cannot be the factors of the reflectors ", reflectors);
  MRT_CHECK(BatchOf(working) == batch && working.size(-2) == reflectors.size(-2), "the reflectors ",
            reflectors, " cannot be applied to matrices of shape ", working.sizes());
  ApplyQ(context, WorkingCopy(context, reflectors),
         Contiguous(context, ToDType(context, factors, working.dtype())), working, adjoint);
  return ToDType(context, working, reflectors.dtype());
}

Tensor HouseholderProduct(Context& context, const Tensor& reflectors, const Tensor& factors) {
  CheckMatrices(reflectors);
  MRT_CHECK(reflectors.size(-2) >= reflectors.size(-1), "the reflectors ", reflectors,
            " have more columns than rows");
  const Tensor identity = WorkingIdentity(context, reflectors.dtype(), BatchOf(reflectors),
                                          reflectors.size(-2), reflectors.size(-1));
  return ReflectAll(context, reflectors, factors, identity, false);
}

Tensor MultiplyByQ(Context& context, const Tensor& reflectors, const Tensor& factors,
                   const Tensor& other, bool left, bool adjoint) {
  CheckMatrices(reflectors);
  CheckMatrices(other);
  CheckSameDType(reflectors, other);
  if (left) return ReflectAll(context, reflectors, factors, WorkingCopy(context, other), adjoint);
  const Tensor product =
      MultiplyByQ(context, reflectors, factors, Adjoint(context, other), true, !adjoint);
  return ByColumns(context, Adjoint(context, product), other.dtype());
}

}  // namespace

MRT_OPERATOR("aten::linalg_qr", Qr);
MRT_OPERATOR("aten::qr", [](Context& context, const Tensor& a, bool some) {
  return Qr(context, a, some ? "reduced" : "complete");
});
MRT_OPERATOR("aten::geqrf", Reflectors);
MRT_OPERATOR("aten::{linalg_householder_product,orgqr}", HouseholderProduct);
MRT_OPERATOR("aten::ormqr", MultiplyByQ);

}  // namespace mrt::ops
