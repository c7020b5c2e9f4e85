// Triangles and diagonals of matrices.
#include <algorithm>
#include <cstring>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor Triangle(Context& context, const Tensor& self, int64_t diagonal, bool upper) {
  MRT_CHECK(self.rank() >= 2 && !IsQuantized(self.dtype()), "expected matrices, but got ", self);
  Tensor result = Clone(context, self, MemoryFormat::kRowMajor);
  if (result.numel() == 0) return result;
  const int64_t rows = self.size(-2);
  const int64_t columns = self.size(-1);
  const int64_t size = self.element_size();
  const int64_t shift = std::clamp(diagonal, -rows, columns) + (upper ? 0 : 1);
  for (int64_t row = 0; row < result.numel() / columns; ++row) {
    const int64_t border = std::clamp<int64_t>(row % rows + shift, 0, columns);
    std::byte* cleared = result.mutable_bytes() + (row * columns + (upper ? 0 : border)) * size;
    std::memset(cleared, 0, (upper ? border : columns - border) * size);
  }
  return result;
}

Tensor Diag(Context& context, const Tensor& self, int64_t offset) {
  MRT_CHECK(self.rank() == 1 || self.rank() == 2, "expected a vector or a matrix, but got ", self);
  if (self.rank() == 1) return DiagEmbed(context, self, offset);
  return Clone(context, Diagonal(self, offset, 0, 1), MemoryFormat::kRowMajor);
}

Tensor FillDiagonal(Context& context, const Tensor& self, const Scalar& value, bool wrap) {
  const int64_t side = self.size(1);
  MRT_CHECK(self.rank() == 2 || std::ranges::count(self.sizes(), side) == self.rank(),
            "beyond two dimensions all sizes must be equal, but got ", self);
  if (self.numel() == 0) return self;
  // In a tall matrix the diagonal may start again, after a gap of one row.
  for (int64_t row = 0; row < (wrap ? self.size(0) : 1); row += side + 1) {
    context.CheckInterrupt();
    Tensor diagonal = Slice(self, 0, row, {});
    while (diagonal.rank() > 1) diagonal = Diagonal(diagonal, 0, 0, 1);
    FillValue(context, diagonal, value);
  }
  return self;
}

}  // namespace

Tensor Tril(Context& context, const Tensor& self, int64_t diagonal) {
  return Triangle(context, self, diagonal, /*upper=*/false);
}

Tensor Triu(Context& context, const Tensor& self, int64_t diagonal) {
  return Triangle(context, self, diagonal, /*upper=*/true);
}

Tensor DiagEmbed(Context& context, const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  const int64_t side = CheckedAdd(self.size(-1), offset < 0 ? CheckedMul(offset, -1) : offset);
  Dims dims = WrapDistinctDims({dim1, dim2}, self.rank() + 1);
  std::ranges::sort(dims);
  Dims shape(self.sizes().begin(), self.sizes().end() - 1);
  for (const int64_t dim : dims) shape.insert(shape.begin() + dim, side);
  Tensor result = Full(context, self.dtype(), shape, 0);
  Copy(context, self, Diagonal(result, offset, dim1, dim2));
  return result;
}

MRT_OPERATOR("aten::tril", Tril);
MRT_OPERATOR("aten::triu", Triu);
MRT_OPERATOR("aten::diag", Diag);
MRT_OPERATOR("aten::diag_embed", DiagEmbed);
MRT_OPERATOR("aten::fill_diagonal_", FillDiagonal);

MRT_OPERATOR("aten::diagflat", [](Context& context, const Tensor& self, int64_t offset) {
  return DiagEmbed(context, Flatten(context, self), offset);
});

}  // namespace mrt::ops
