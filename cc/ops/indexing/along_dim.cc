// Indices into one dimension: of whole slices (index_*), or of each element (gather and scatter).
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/indexing/selection.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Here a 0-d tensor counts as a vector of one element.
Tensor AtLeast1d(const Tensor& tensor) {
  return tensor.rank() == 0 ? Unsqueeze(tensor, 0) : tensor;
}

Tensor Origins(const Tensor& self, int64_t dim, const Dims& sizes) {
  Dims strides = self.strides();
  strides[dim] = 0;
  return self.View(sizes, strides, self.offset());
}

Selection Slices(Context& context, const Tensor& self, int64_t dim, const Tensor& index,
                 Negative negative = Negative::kRefused) {
  MRT_CHECK(index.rank() <= 1, "expected a vector of indices, but got ", index);
  const Tensor base = AtLeast1d(self);
  dim = WrapDim(dim, base.rank());
  const Tensor offsets = OffsetsAlong(context, base, dim, index, negative);
  Dims sizes = base.sizes();
  sizes[dim] = index.numel();
  return {Origins(base, dim, sizes), ViewAlong(offsets, dim, base.rank())};
}

Selection Elements(Context& context, const Tensor& self, int64_t dim, const Tensor& index) {
  const Tensor base = AtLeast1d(self);
  const Tensor indices = AtLeast1d(index);
  dim = WrapDim(dim, base.rank());
  if (index.numel() == 0)
    return {base.View(index.sizes(), index.strides(), 0), AsIndices(context, index)};
  for (int64_t i = 0; i < base.rank(); ++i) {
    MRT_CHECK(indices.rank() == base.rank() && (i == dim || indices.size(i) <= base.size(i)),
              "indices of ", index, " do not fit ", self, " apart from dimension ", dim);
  }
  const Tensor offsets = OffsetsAlong(context, base, dim, indices, Negative::kRefused);
  return {Origins(base, dim, indices.sizes()), offsets};
}

Tensor UpdateSlices(Context& context, const Tensor& self, int64_t dim, const Tensor& index,
                    const Tensor& source, Combine combine, bool include_self = true) {
  const auto select = [&](const Tensor& target) {
    Selection selection = Slices(context, target, dim, index);
    MRT_CHECK(AtLeast1d(source).sizes() == selection.origins.sizes(), "the indices select shape ",
              selection.origins.sizes(), ", but the source is ", source);
    return selection;
  };
  return Update(context, self, select, source, combine, include_self);
}

// `source` is a number, or a tensor of which the part that the indices cover is used.
Tensor Scatter(Context& context, const Tensor& self, int64_t dim, const Tensor& index,
               const Value& source, Combine combine, bool include_self = true) {
  WrapDim(dim, self.rank());
  if (index.numel() == 0) return self;
  Tensor values =
      source.is(Value::kTensor) ? AtLeast1d(source.AsTensor()) : ElementLike(context, self, source);
  const Dims shape = AtLeast1d(index).sizes();
  for (int64_t i = 0; i < values.rank(); ++i) {
    MRT_CHECK(values.rank() == std::ssize(shape) && shape[i] <= values.size(i), "indices of ",
              index, " do not fit a source of ", source);
    values = Narrow(values, i, 0, shape[i]);
  }
  return Update(
      context, self, [&](const Tensor& target) { return Elements(context, target, dim, index); },
      values, combine, include_self);
}

Tensor TakeAlongDim(Context& context, const Tensor& self, const Tensor& index,
                    std::optional<int64_t> along) {
  if (!along) return Gather(context, Flatten(context, self), 0, Flatten(context, index));
  MRT_CHECK(self.rank() == index.rank(), "indices of ", index, " do not have the rank of ", self);
  const int64_t dim = WrapDim(*along, self.rank());
  if (self.rank() == 0) return Gather(context, self, dim, index);
  Dims shape = self.sizes();
  shape[dim] = index.size(dim);
  shape = BroadcastShapes(shape, index.sizes());
  const Tensor indices = Expand(index, shape);
  shape[dim] = self.size(dim);
  return Gather(context, Expand(self, shape), dim, indices);
}

Tensor Put(Context& context, const Tensor& self, const Tensor& index, const Tensor& source,
           bool accumulate) {
  MRT_CHECK(index.numel() == source.numel(), "indices of ", index, " do not go with a source of ",
            source);
  const Tensor dense = Contiguous(context, self);
  const auto select = [&](const Tensor& target) {
    return Slices(context, target, 0, Flatten(context, index), Negative::kCountsFromEnd);
  };
  Update(context, Flatten(context, dense), select, Flatten(context, source),
         accumulate ? Combine::kSum : Combine::kReplace);
  if (!dense.Is(self)) Copy(context, dense, self);
  return self;
}

}  // namespace

Tensor IndexSelect(Context& context, const Tensor& self, int64_t dim, const Tensor& index) {
  const Tensor result = Read(context, Slices(context, self, dim, index));
  return self.rank() == 0 ? Reshape(context, result, {}) : result;
}

Tensor Gather(Context& context, const Tensor& self, int64_t dim, const Tensor& index) {
  return Reshape(context, Read(context, Elements(context, self, dim, index)), index.sizes());
}

Tensor Take(Context& context, const Tensor& self, const Tensor& index) {
  const Selection selection =
      Slices(context, Flatten(context, self), 0, Flatten(context, index), Negative::kCountsFromEnd);
  return Reshape(context, Read(context, selection), index.sizes());
}

MRT_OPERATOR("aten::index_select", IndexSelect);
MRT_OPERATOR("aten::take", Take);
MRT_OPERATOR("aten::take_along_dim", TakeAlongDim);
MRT_OPERATOR("aten::put_", Put);

MRT_OPERATOR("aten::gather",
             [](Context& context, const Tensor& self, int64_t dim, const Tensor& index, Ignored) {
               return Gather(context, self, dim, index);
             });

// Unlike most `out` forms, these two do not convert their result.
MRT_OPERATOR("aten::gather.out", [](Context& context, const Tensor& self, int64_t dim,
                                    const Tensor& index, Ignored, const Tensor& out) {
  return Deliver(context, Gather(context, self, dim, index), out);
});

MRT_OPERATOR("aten::index_select.out", [](Context& context, const Tensor& self, int64_t dim,
                                          const Tensor& index, const Tensor& out) {
  return Deliver(context, IndexSelect(context, self, dim, index), out);
});

MRT_OPERATOR("aten::index_copy_", [](Context& context, const Tensor& self, int64_t dim,
                                     const Tensor& index, const Tensor& source) {
  return UpdateSlices(context, self, dim, index, source, Combine::kReplace);
});

MRT_OPERATOR("aten::index_add_", [](Context& context, const Tensor& self, int64_t dim,
                                    const Tensor& index, const Tensor& source, const Value& alpha) {
  const bool scaled = Scalar::From(alpha).ToComplex() != ComplexNumber{1, 0};
  const Tensor terms = scaled ? Mul(context, source, ElementLike(context, source, alpha)) : source;
  return UpdateSlices(context, self, dim, index, terms, Combine::kSum);
});

MRT_OPERATOR("aten::index_reduce_", [](Context& context, const Tensor& self, int64_t dim,
                                       const Tensor& index, const Tensor& source,
                                       std::string_view reduction, bool include_self) {
  return UpdateSlices(context, self, dim, index, source, CombineNamed(reduction), include_self);
});

MRT_OPERATOR("aten::index_fill_.int_{Scalar,Tensor}",
             [](Context& context, const Tensor& self, int64_t dim, const Tensor& index,
                const Value& value) {
               Write(context, Slices(context, self, dim, index, Negative::kCountsFromEnd),
                     ElementLike(context, self, value));
               return self;
             });

MRT_OPERATOR("aten::scatter_.{src,value}", [](Context& context, const Tensor& self, int64_t dim,
                                              const Tensor& index, const Value& source) {
  return Scatter(context, self, dim, index, source, Combine::kReplace);
});

MRT_OPERATOR("aten::scatter_add_", [](Context& context, const Tensor& self, int64_t dim,
                                      const Tensor& index, const Value& source) {
  return Scatter(context, self, dim, index, source, Combine::kSum);
});

MRT_OPERATOR("aten::scatter_.{reduce,value_reduce}",
             [](Context& context, const Tensor& self, int64_t dim, const Tensor& index,
                const Value& source, std::string_view reduction) {
               MRT_CHECK(reduction == "add" || reduction == "multiply",
                         "scatter reduces by \"add\" or \"multiply\", not ", reduction);
               return Scatter(context, self, dim, index, source, CombineNamed(reduction));
             });

MRT_OPERATOR("aten::scatter_reduce_.two", [](Context& context, const Tensor& self, int64_t dim,
                                             const Tensor& index, const Value& source,
                                             std::string_view reduction, bool include_self) {
  return Scatter(context, self, dim, index, source, CombineNamed(reduction), include_self);
});

namespace {

Facts Picked(const Inputs& inputs, size_t index) {
  Facts result = inputs[index].OnlySizes();
  result.dtype = inputs[0].dtype;
  return result;
}

}  // namespace

MRT_TRAITS("aten::{scatter_.*,scatter_add_,scatter_reduce_.two,index_{add,copy,reduce}_} #blind");
MRT_FACTS("aten::index_select", KeepsRank);
MRT_FACTS("aten::take", [](const Inputs& inputs) { return Picked(inputs, 1); });
MRT_FACTS("aten::gather", [](const Inputs& inputs) { return Picked(inputs, 2); });

}  // namespace mrt::ops
