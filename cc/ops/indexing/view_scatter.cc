// A copy of a tensor in which one view has been replaced.
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor Replaced(Context& context, Tensor copy, const Tensor& source,
                FunctionRef<Tensor(const Tensor&)> view_of) {
  const Tensor view = view_of(copy);
  MRT_CHECK(view.sizes() == source.sizes(), "a source of ", source,
            " does not fit a view of shape ", view.sizes());
  // PyTorch gives a quantized source's scale to the view alone, so its integers go in as they are.
  (source.dtype() == view.dtype() ? Copy : CopyValues)(context, source, view);
  return copy;
}

// The same view of a copy of the whole storage.
Tensor CloneWithStorage(Context& context, const Tensor& self) {
  const Tensor whole = self.View({self.storage()->size() / self.element_size()}, {1}, 0);
  return Clone(context, whole).View(self.sizes(), self.strides(), self.offset());
}

// PyTorch keeps the strides here, unless the tensor is expanded.
Tensor CloneWithGaps(Context& context, const Tensor& self) {
  bool is_expanded = false;
  for (int64_t dim = 0; dim < self.rank(); ++dim)
    is_expanded |= self.size(dim) > 1 && self.stride(dim) == 0;
  return is_expanded || self.IsDense() ? Clone(context, self) : CloneWithStorage(context, self);
}

}  // namespace

MRT_OPERATOR("aten::select_scatter", [](Context& context, const Tensor& self, const Tensor& source,
                                        int64_t dim, int64_t index) {
  return Replaced(context, CloneWithGaps(context, self), source,
                  [&](const Tensor& copy) { return Select(copy, dim, index); });
});

MRT_OPERATOR("aten::slice_scatter", [](Context& context, const Tensor& self, const Tensor& source,
                                       int64_t dim, std::optional<int64_t> start,
                                       std::optional<int64_t> end, int64_t step) {
  return Replaced(context, CloneWithGaps(context, self), source,
                  [&](const Tensor& copy) { return Slice(copy, dim, start, end, step); });
});

MRT_OPERATOR("aten::diagonal_scatter", [](Context& context, const Tensor& self,
                                          const Tensor& source, int64_t offset, int64_t dim1,
                                          int64_t dim2) {
  return Replaced(context, CloneWithGaps(context, self), source,
                  [&](const Tensor& copy) { return Diagonal(copy, offset, dim1, dim2); });
});

MRT_OPERATOR("aten::as_strided_scatter", [](Context& context, const Tensor& self,
                                            const Tensor& source, const Dims& sizes,
                                            const Dims& strides, std::optional<int64_t> offset) {
  return Replaced(context, CloneWithStorage(context, self), source, [&](const Tensor& copy) {
    return copy.View(sizes, strides, offset.value_or(copy.offset()));
  });
});

MRT_TRAITS("aten::as_strided_scatter #strides");
MRT_FACTS("aten::{select,slice}_scatter", LikeFirst);
MRT_IDENTITY(
    "select_scatter(x, source, d, i) <- copy_(select(x, d, i), source) where "
    "is_same_size(select(x, d, i), source)");
MRT_IDENTITY(
    "slice_scatter(x, source, d, a, b, step) <- copy_(slice(x, d, a, b, step), source) where "
    "is_same_size(slice(x, d, a, b, step), source)");

MRT_IDENTITY(
    "slice_scatter(x, source, d, a, b, 1) => source where is_same_size(x, source) and "
    "is_same_size(slice(x, d, a, b), x) and prim::dtype(x) == prim::dtype(source)");

}  // namespace mrt::ops
