// What lives on under another name, or with its arguments in another order.
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/linalg/matrices.h"
#include "cc/ops/linalg/solving.h"
#include "cc/ops/linalg/spectra.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/reduction/norms.h"

namespace mrt::ops {

MRT_OPERATOR("aten::max_values(self: Tensor, dim: List[int], keepdim: bool = False) -> Tensor",
             Amax);
MRT_OPERATOR("aten::min_values(self: Tensor, dim: List[int], keepdim: bool = False) -> Tensor",
             Amin);
MRT_OPERATOR("aten::frobenius_norm(self: Tensor) -> Tensor",
             [](Context& context, const Tensor& self) { return Norm(context, self); });

MRT_OPERATOR("aten::solve(self: Tensor, A: Tensor) -> Tensor, Tensor",
             [](Context& context, const Tensor& b, const Tensor& a) {
               CheckMatrices(b);
               const Dims batch = BroadcastShapes(BatchOf(a), BatchOf(b));
               const Tensor left = a.BroadcastTo(Extended(batch, {a.size(-2), a.size(-1)}));
               const Tensor right = b.BroadcastTo(Extended(batch, {b.size(-2), b.size(-1)}));
               return std::tuple(Solve(context, left, right, true),
                                 std::get<0>(LuWithInfo(context, left, true, false)));
             });

MRT_OPERATOR(
    "aten::symeig(self: Tensor, eigenvectors: bool = False, upper: bool = True) -> Tensor, Tensor",
    [](Context& context, const Tensor& self, bool with_vectors, bool upper) {
      return Eigh(context, self, upper ? "U" : "L", with_vectors);
    });

MRT_OPERATOR("aten::matrix_rank(self: Tensor, symmetric: bool = False) -> Tensor",
             [](Context& context, const Tensor& self, bool symmetric) {
               return Rank(context, self, std::nullopt, std::nullopt, symmetric);
             });
MRT_OPERATOR("aten::matrix_rank.tol(self: Tensor, tol: float, symmetric: bool = False) -> Tensor",
             [](Context& context, const Tensor& self, const Operand& absolute, bool symmetric) {
               return Rank(context, self, absolute, 0, symmetric);
             });

// Scripts could not hold the None that it would have replaced.
MRT_OPERATOR("aten::list_with_default(list: List[int], defaults: List[int]) -> List[int]",
             [](const Dims& list, Ignored /*defaults*/) { return list; });

MRT_OPERATOR("prim::is_{mlc,ort}(a: Tensor) -> bool", [](Ignored /*a*/) { return false; });

}  // namespace mrt::ops
