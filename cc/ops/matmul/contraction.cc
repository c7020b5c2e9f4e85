// Sums of products over chosen dimensions.
#include "cc/ops/matmul/contraction.h"

#include <algorithm>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/reduction/sums.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

bool Contains(const Dims& dims, int64_t dim) { return std::ranges::find(dims, dim) != dims.end(); }

Dims Joined(std::initializer_list<Dims> lists) {
  Dims joined;
  for (const Dims& list : lists) joined.append(list.begin(), list.end());
  return joined;
}

Dims SizesOf(const Tensor& tensor, const Dims& dims) {
  Dims sizes;
  for (const int64_t dim : dims) sizes.push_back(tensor.size(dim));
  return sizes;
}

Dims DimsOtherThan(const Dims& dims, int64_t rank) {
  Dims others;
  for (int64_t dim = 0; dim < rank; ++dim) {
    if (!Contains(dims, dim)) others.push_back(dim);
  }
  return others;
}

// Merges each list of dimensions into one. Those in no list must have size 1.
Tensor Grouped(Context& context, const Tensor& tensor, std::initializer_list<Dims> groups) {
  Dims sizes;
  for (const Dims& group : groups) sizes.push_back(ElementCount(SizesOf(tensor, group)));
  const Dims order = Joined(groups);
  return Reshape(context, Permute(tensor, Joined({order, DimsOtherThan(order, tensor.rank())})),
                 sizes);
}

Tensor SumOver(Context& context, const Tensor& tensor, int64_t dim) {
  return Sum(context, tensor, Dims{dim}, true, tensor.dtype());
}

Tensor Conjugate(Context& context, const Tensor& tensor) {
  if (!IsComplex(tensor.dtype())) return tensor;
  Tensor conjugate = Clone(context, tensor);
  const Tensor imaginary = Select(ViewAsReal(conjugate), -1, 1);
  Copy(context, Neg(context, imaginary), imaginary);
  return conjugate;
}

Tensor Tensordot(Context& context, Tensor a, Tensor b, const Dims& a_dims, const Dims& b_dims) {
  MRT_CHECK(a_dims.size() == b_dims.size(), "the lists of dimensions ", a_dims, " and ", b_dims,
            " differ in length");
  const Dims a_summed = WrapDistinctDims(a_dims, a.rank()),
             b_summed = WrapDistinctDims(b_dims, b.rank());
  for (size_t i = 0; i < a_summed.size(); ++i) {
    const int64_t a_size = a.size(a_summed[i]), b_size = b.size(b_summed[i]);
    if (a_size == b_size) continue;
    MRT_CHECK(a_size == 1 || b_size == 1, "cannot contract dimension ", a_dims[i], " of ", a,
              " with dimension ", b_dims[i], " of ", b);
    b_size == 1 ? a = SumOver(context, a, a_summed[i]) : b = SumOver(context, b, b_summed[i]);
  }
  const Dims a_kept = DimsOtherThan(a_summed, a.rank()), b_kept = DimsOtherThan(b_summed, b.rank());
  const Tensor product = Matmul(context, Grouped(context, a, {a_kept, a_summed}),
                                Grouped(context, b, {b_summed, b_kept}));
  return Reshape(context, product, Joined({SizesOf(a, a_kept), SizesOf(b, b_kept)}));
}

Tensor Inner(Context& context, const Tensor& a, const Tensor& b) {
  if (a.rank() == 0 || b.rank() == 0) return Mul(context, a, b);
  MRT_CHECK(a.size(-1) == b.size(-1), "the last dimensions of ", a, " and ", b, " differ");
  return Tensordot(context, a, b, {-1}, {-1});
}

Tensor Vdot(Context& context, const Tensor& a, const Tensor& b) {
  MRT_CHECK(a.rank() == 1 && b.rank() == 1, "expected two vectors, but got ", a, " and ", b);
  return Matmul(context, Conjugate(context, a), b);
}

Tensor Vecdot(Context& context, const Tensor& a, const Tensor& b, int64_t dim) {
  MRT_CHECK(a.dtype() == b.dtype() && Category(a.dtype()) >= 2,
            "expected floating or complex tensors of one dtype, but got ", a, " and ", b);
  if (a.rank() == 1 && b.rank() == 1) return Vdot(context, a, b);
  return Sum(context, Mul(context, Conjugate(context, a), b), Dims{dim});
}

Tensor Kron(Context& context, const Tensor& a, const Tensor& b) {
  Dims a_spread, b_spread, sizes;
  for (int64_t dim = -std::max(a.rank(), b.rank()); dim < 0; ++dim) {
    const int64_t outer = -dim <= a.rank() ? a.size(dim) : 1;
    const int64_t inner = -dim <= b.rank() ? b.size(dim) : 1;
    a_spread = Joined({a_spread, {outer, 1}});
    b_spread = Joined({b_spread, {1, inner}});
    sizes.push_back(CheckedMul(outer, inner));
  }
  const Tensor blocks =
      Mul(context, Reshape(context, ToDType(context, a, CommonDType({a, b})), a_spread),
          Reshape(context, ToDType(context, b, CommonDType({a, b})), b_spread));
  return Reshape(context, blocks, sizes);
}

Tensor Bilinear(Context& context, const Tensor& x, const Tensor& y, const Tensor& weight,
                const std::optional<Tensor>& bias) {
  MRT_CHECK(weight.rank() == 3 && x.rank() > 0 && x.rank() == y.rank() &&
                std::equal(x.sizes().begin(), x.sizes().end() - 1, y.sizes().begin()) &&
                x.size(-1) == weight.size(1) && y.size(-1) == weight.size(2),
            "a bilinear layer with the weight ", weight, " cannot take ", x, " and ", y);
  MRT_CHECK(!bias || bias->sizes() == Dims{weight.size(0)}, "the bias ", *bias,
            " does not go with the weight ", weight);
  const Tensor partial = Tensordot(context, y, weight, {-1}, {2});
  const Tensor product = Squeeze(Matmul(context, partial, Unsqueeze(x, -1)), -1);
  return bias ? Add(context, product, *bias) : product;
}

// Always takes the neighbours whose product shrinks the chain most, which is near the best order.
Tensor MultiplyChain(Context& context, std::vector<Tensor> chain) {
  while (chain.size() > 1) {
    const auto growth = [&](size_t i) {
      return static_cast<double>(chain[i].size(0)) * chain[i + 1].size(1) - chain[i].numel() -
             chain[i + 1].numel();
    };
    size_t best = 0;
    for (size_t i = 1; i + 1 < chain.size(); ++i) best = growth(i) < growth(best) ? i : best;
    chain[best] = Matmul(context, chain[best], chain[best + 1]);
    chain.erase(chain.begin() + best + 1);
    context.CheckInterrupt();
  }
  return chain[0];
}

void CheckMatrices(const std::vector<Tensor>& chain) {
  for (const Tensor& matrix : chain)
    MRT_CHECK(matrix.rank() == 2, "expected a matrix, but got ", matrix);
}

Tensor ChainMatmul(Context& context, const std::vector<Tensor>& chain) {
  MRT_CHECK(!chain.empty(), "expected at least one matrix");
  CheckMatrices(chain);
  return chain.size() == 1 ? Clone(context, chain[0]) : MultiplyChain(context, chain);
}

Tensor MultiDot(Context& context, std::vector<Tensor> chain) {
  MRT_CHECK(chain.size() >= 2, "expected at least two tensors, but got ", chain.size());
  const bool starts_with_row = chain.front().rank() == 1,
             ends_with_column = chain.back().rank() == 1;
  if (starts_with_row) chain.front() = Unsqueeze(chain.front(), 0);
  if (ends_with_column) chain.back() = Unsqueeze(chain.back(), 1);
  CheckMatrices(chain);
  Tensor product = MultiplyChain(context, std::move(chain));
  if (ends_with_column) product = Squeeze(product, 1);
  return starts_with_row ? Squeeze(product, 0) : product;
}

}  // namespace

Tensor Contract(Context& context, Tensor a, Tensor b, const Dims& dims) {
  Dims batch, rows, columns, depth;
  for (int64_t dim = 0; dim < a.rank(); ++dim) {
    const bool in_a = a.size(dim) != 1, in_b = b.size(dim) != 1;
    if (!Contains(dims, dim)) {
      (in_a && in_b ? batch : in_a ? rows : columns).push_back(dim);
    } else if (in_a && in_b) {
      depth.push_back(dim);
    } else if (in_a || in_b) {
      Tensor& alone = in_a ? a : b;
      alone = Sum(context, alone, Dims{dim}, true);  // Narrow integers widen, as in PyTorch.
    }
  }
  if (depth.empty()) return Mul(context, a, b);
  // Where PyTorch swaps the operands, so that the product needs no transposition.
  if (depth.size() == dims.size() && !rows.empty() && !columns.empty() &&
      columns.back() < rows[0]) {
    std::swap(a, b);
    std::swap(rows, columns);
  }
  const Tensor product = Matmul(context, Grouped(context, a, {batch, rows, depth}),
                                Grouped(context, b, {batch, depth, columns}));
  Dims sizes = BroadcastShapes(a.sizes(), b.sizes());
  for (const int64_t dim : dims) sizes[dim] = 1;
  return product.View(sizes, DenseStridesInOrder(sizes, Joined({batch, rows, dims, columns})),
                      product.offset());
}

MRT_OPERATOR("aten::tensordot", Tensordot);
MRT_OPERATOR("aten::inner", Inner);
MRT_OPERATOR("aten::vdot", Vdot);
MRT_OPERATOR("aten::linalg_vecdot", Vecdot);
MRT_OPERATOR("aten::kron", Kron);
MRT_OPERATOR("aten::bilinear", Bilinear);
MRT_OPERATOR("aten::chain_matmul", ChainMatmul);
MRT_OPERATOR("aten::linalg_multi_dot", MultiDot);

}  // namespace mrt::ops
