// Views that reorder, drop, add or restrict dimensions.
#include <algorithm>
#include <numeric>

#include "cc/base/limits.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/channel_scales.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// A tensor's sizes, strides and offset, while they are being edited into those of a view.
struct Layout {
  explicit Layout(const Tensor& tensor)
      : sizes(tensor.sizes()), strides(tensor.strides()), offset(tensor.offset()) {}

  void Advance(int64_t dim, int64_t steps) {
    offset = CheckedAdd(offset, CheckedMul(steps, strides[dim]));
  }

  // For a dimension that has its new size. With one element left, only a model can see the stride,
  // so a step that no storage could hold is left out: later views would overflow on it.
  void Step(int64_t dim, int64_t step) {
    constexpr int64_t kLongestUnusedStride = int64_t{1} << 48;
    if (sizes[dim] > 1 || strides[dim] <= kLongestUnusedStride / step) {
      strides[dim] = CheckedMul(strides[dim], step);
    }
  }

  void Insert(int64_t dim, int64_t size, int64_t stride) {
    sizes.insert(sizes.begin() + dim, size);
    strides.insert(strides.begin() + dim, stride);
  }

  // The stride of a dimension of size 1 is never used, but models can read it.
  void InsertUnit(int64_t dim) {
    Insert(dim, 1, dim < std::ssize(sizes) ? CheckedMul(sizes[dim], strides[dim]) : 1);
  }

  void Erase(int64_t dim) {
    sizes.erase(sizes.begin() + dim);
    strides.erase(strides.begin() + dim);
  }

  Tensor Of(const Tensor& base) const { return base.View(sizes, strides, offset); }

  Dims sizes;
  Dims strides;
  int64_t offset;
};

Dims AllDims(const Tensor& self) {
  Dims dims(self.rank());
  std::iota(dims.begin(), dims.end(), 0);
  return dims;
}

Tensor Alias(const Tensor& self) { return Layout(self).Of(self); }

Tensor SqueezeDims(const Tensor& self, const Dims& dims) {
  const Dims chosen = WrapDistinctDims(dims, self.rank());
  if (HasChannelScales(self)) {
    Tensor rest = Alias(self);
    for (int64_t dim = self.rank(); dim-- > 0;) {
      if (self.size(dim) == 1 && std::ranges::count(chosen, dim) > 0) rest = Select(rest, dim, 0);
    }
    return rest;
  }
  Layout view(self);
  for (int64_t dim = self.rank(); dim-- > 0;) {
    if (view.sizes[dim] == 1 && std::ranges::count(chosen, dim) > 0) view.Erase(dim);
  }
  return view.Of(self);
}

Tensor MoveDims(const Tensor& self, const Dims& sources, const Dims& destinations) {
  MRT_CHECK(sources.size() == destinations.size(), "cannot move dimensions ", sources, " to ",
            destinations, ": the lists differ in length");
  const Dims from = WrapDistinctDims(sources, self.rank());
  const Dims to = WrapDistinctDims(destinations, self.rank());
  if (self.rank() == 0) return Alias(self);
  Dims order(self.rank(), -1);
  for (size_t i = 0; i < from.size(); ++i) order[to[i]] = from[i];
  for (const int64_t dim : AllDims(self)) {
    if (std::ranges::count(from, dim) == 0) *std::ranges::find(order, -1) = dim;
  }
  return Permute(self, order);
}

Tensor AtLeast(const Tensor& self, int64_t rank) {
  if (self.rank() >= rank) return self;
  return AtLeast(Unsqueeze(self, self.rank() == 2 ? 2 : 0), rank);
}

template <int64_t kRank>
std::vector<Tensor> EachAtLeast(std::vector<Tensor> tensors) {
  for (Tensor& tensor : tensors) tensor = AtLeast(tensor, kRank);
  return tensors;
}

std::vector<Tensor> BroadcastTogether(std::vector<Tensor> tensors) {
  Dims shape;
  for (const Tensor& tensor : tensors) shape = BroadcastShapes(shape, tensor.sizes());
  for (Tensor& tensor : tensors) tensor = tensor.BroadcastTo(shape);
  return tensors;
}

}  // namespace

Dims WrapDistinctDims(const Dims& dims, int64_t rank) {
  Dims wrapped;
  for (const int64_t dim : dims) {
    const int64_t index = WrapDim(dim, rank);
    MRT_CHECK(std::ranges::count(wrapped, index) == 0, "dimension ", index, " appears twice in ",
              dims);
    wrapped.push_back(index);
  }
  return wrapped;
}

Tensor Permute(const Tensor& self, const Dims& dims) {
  MRT_CHECK(std::ssize(dims) == self.rank(), dims, " does not order the dimensions of ", self);
  const Dims order = WrapDistinctDims(dims, self.rank());
  Layout view(self);
  for (size_t i = 0; i < order.size(); ++i) {
    view.sizes[i] = self.sizes()[order[i]];
    view.strides[i] = self.strides()[order[i]];
  }
  return view.Of(self);
}

Tensor Transpose(const Tensor& self, int64_t dim0, int64_t dim1) {
  dim0 = WrapDim(dim0, self.rank());
  dim1 = WrapDim(dim1, self.rank());
  Layout view(self);
  if (dim0 != dim1) {
    std::swap(view.sizes[dim0], view.sizes[dim1]);
    std::swap(view.strides[dim0], view.strides[dim1]);
  }
  if (!HasChannelScales(self)) return view.Of(self);
  const int64_t axis = self.quantizer().axis;
  return WithChannelScales(view.Of(ViewAsStored(self)), self,
                           {axis == dim0 || axis == dim1 ? dim0 + dim1 - axis : axis});
}

Tensor MoveDim(const Tensor& self, int64_t source, int64_t destination) {
  return MoveDims(self, {source}, {destination});
}

Tensor Slice(const Tensor& self, int64_t dim, std::optional<int64_t> start,
             std::optional<int64_t> end, int64_t step) {
  const int64_t size = self.size(dim);
  dim = WrapDim(dim, self.rank());
  MRT_CHECK(step > 0, "the step of a tensor slice must be positive, not ", step);
  const auto clamp = [&](int64_t at) {
    return std::clamp<int64_t>(at < 0 ? at + size : at, 0, size);
  };
  const int64_t first = clamp(start.value_or(0));
  Layout view(self);
  view.Advance(dim, first);
  view.sizes[dim] = DivideRoundingUp(std::max(first, clamp(end.value_or(size))) - first, step);
  view.Step(dim, step);
  if (!HasChannelScales(self)) return view.Of(self);
  Channels channels = {self.quantizer().axis};
  if (dim == channels.axis) channels = {dim, first, step};
  if (dim == channels.axis && view.sizes[dim] == 1) channels.axis.reset();
  return WithChannelScales(view.Of(ViewAsStored(self)), self, channels);
}

Tensor Narrow(const Tensor& self, int64_t dim, int64_t start, int64_t length) {
  const int64_t size = self.size(dim);
  const int64_t first = start < 0 ? start + size : start;
  MRT_CHECK(first >= 0 && length >= 0 && first <= size - length, length, " elements from ", start,
            " do not lie within dimension ", dim, " of ", self);
  return Slice(self, dim, first, first + length);
}

Tensor Select(const Tensor& self, int64_t dim, int64_t index) {
  const int64_t size = self.size(dim);
  dim = WrapDim(dim, self.rank());
  MRT_CHECK(index >= -size && index < size, "index ", index, " is out of range for dimension ", dim,
            " of ", self);
  if (index < 0) index += size;
  Layout view(self);
  view.Advance(dim, index);
  view.Erase(dim);
  if (!HasChannelScales(self)) return view.Of(self);
  const int64_t axis = self.quantizer().axis;
  return WithChannelScales(
      view.Of(ViewAsStored(self)), self,
      dim == axis ? Channels{.first = index} : Channels{dim < axis ? axis - 1 : axis});
}

Tensor Unsqueeze(const Tensor& self, int64_t dim) {
  dim = WrapDim(dim, self.rank() + 1);
  Layout view(self);
  view.InsertUnit(dim);
  if (!HasChannelScales(self)) return view.Of(self);
  const int64_t axis = self.quantizer().axis;
  return WithChannelScales(view.Of(ViewAsStored(self)), self, {dim <= axis ? axis + 1 : axis});
}

Tensor Squeeze(const Tensor& self, int64_t dim) { return SqueezeDims(self, {dim}); }

Tensor Expand(const Tensor& self, const Dims& sizes) {
  const int64_t added = std::ssize(sizes) - self.rank();
  MRT_CHECK(added >= 0 && sizes.size() <= kMaxRank, self, " cannot be expanded to ", sizes);
  Layout view(self);
  for (int64_t dim = std::ssize(sizes); dim-- > 0;) {
    if (dim < added) view.InsertUnit(0);
    const int64_t at = std::max<int64_t>(dim - added, 0);
    if (sizes[dim] == view.sizes[at] || (sizes[dim] == -1 && dim >= added)) continue;
    MRT_CHECK(view.sizes[at] == 1 && sizes[dim] >= 0, self, " cannot be expanded to ", sizes);
    view.sizes[at] = sizes[dim];
    view.strides[at] = 0;
  }
  return view.Of(self);
}

Tensor ViewAlong(const Tensor& vector, int64_t dim, int64_t rank) {
  MRT_CHECK(vector.rank() <= 1, "expected a 1-d tensor, but got ", vector);
  Dims sizes(rank, 1);
  sizes[WrapDim(dim, rank)] = vector.numel();
  return vector.View(sizes, Dims(rank, vector.rank() == 1 ? vector.stride(0) : 1), vector.offset());
}

Tensor Diagonal(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  const Dims dims = WrapDistinctDims({dim1, dim2}, self.rank());
  const int64_t rows = self.size(dim1);
  const int64_t columns = self.size(dim2);
  offset = std::clamp(offset, -rows, columns);
  const int64_t length =
      offset >= 0 ? std::min(rows, columns - offset) : std::min(rows + offset, columns);
  Layout view(self);
  if (length > 0) view.Advance(dims[offset >= 0 ? 1 : 0], std::abs(offset));
  view.Insert(self.rank(), length, CheckedAdd(self.stride(dim1), self.stride(dim2)));
  view.Erase(std::max(dims[0], dims[1]));
  view.Erase(std::min(dims[0], dims[1]));
  return view.Of(self);
}

Tensor Unfold(const Tensor& self, int64_t dim, int64_t size, int64_t step) {
  dim = WrapDim(dim, self.rank());
  const bool scalar = self.rank() == 0;
  const int64_t length = scalar ? 1 : self.size(dim);
  MRT_CHECK(size >= 0 && size <= length && step > 0, "cannot unfold dimension ", dim, " of ", self,
            " into windows of ", size, " with step ", step);
  Layout view(self);
  view.Insert(self.rank(), size, scalar ? 1 : self.stride(dim));
  if (!scalar) {
    view.sizes[dim] = CheckedAdd((length - size) / step, 1);
    view.Step(dim, step);
  }
  return view.Of(self);
}

MRT_OPERATOR("aten::{alias,detach,data,lift_fresh}", Alias);
MRT_OPERATOR("prim::data", Alias);
MRT_OPERATOR("aten::permute", Permute);
MRT_OPERATOR("aten::{transpose.int,swapaxes,swapdims}", Transpose);
MRT_OPERATOR("aten::{movedim,moveaxis}.int", MoveDim);
MRT_OPERATOR("aten::{movedim,moveaxis}.intlist", MoveDims);
MRT_OPERATOR("aten::slice.Tensor", Slice);
MRT_OPERATOR("aten::narrow", Narrow);
MRT_OPERATOR("aten::select.int", Select);
MRT_OPERATOR("aten::unsqueeze", Unsqueeze);
MRT_OPERATOR("aten::squeeze.dim", Squeeze);
MRT_OPERATOR("aten::squeeze.dims", SqueezeDims);
MRT_OPERATOR("aten::squeeze", [](const Tensor& self) { return SqueezeDims(self, AllDims(self)); });
MRT_OPERATOR("aten::broadcast_to", Expand);
MRT_OPERATOR("aten::{diagonal,linalg_diagonal}", Diagonal);
MRT_OPERATOR("aten::unfold", Unfold);
MRT_OPERATOR("aten::atleast_1d", [](const Tensor& self) { return AtLeast(self, 1); });
MRT_OPERATOR("aten::atleast_2d", [](const Tensor& self) { return AtLeast(self, 2); });
MRT_OPERATOR("aten::atleast_3d", [](const Tensor& self) { return AtLeast(self, 3); });
MRT_OPERATOR("aten::atleast_1d.Sequence", EachAtLeast<1>);
MRT_OPERATOR("aten::atleast_2d.Sequence", EachAtLeast<2>);
MRT_OPERATOR("aten::atleast_3d.Sequence", EachAtLeast<3>);

MRT_OPERATOR("aten::t", [](const Tensor& self) {
  MRT_CHECK(self.rank() <= 2, "t() takes at most two dimensions, but got ", self);
  return Transpose(self, 0, -1);
});

MRT_OPERATOR("aten::mT{,.a}",
             [](const Tensor& self) { return self.rank() == 0 ? self : Transpose(self, -2, -1); });

MRT_OPERATOR("aten::numpy_T{,.a}", [](const Tensor& self) {
  Dims order = AllDims(self);
  std::ranges::reverse(order);
  return Permute(self, order);
});

MRT_OPERATOR("aten::narrow.Tensor",
             [](const Tensor& self, int64_t dim, const Tensor& start, int64_t length) {
               MRT_CHECK(start.rank() == 0 && IsInteger(start.dtype()),
                         "the start must be a 0-d integer tensor, not ", start);
               return Narrow(self, dim, Item(start).ToInt(), length);
             });

MRT_OPERATOR("aten::expand",
             [](const Tensor& self, const Dims& sizes, Ignored) { return Expand(self, sizes); });

MRT_OPERATOR("aten::expand_as",
             [](const Tensor& self, const Tensor& other) { return Expand(self, other.sizes()); });

MRT_OPERATOR("aten::broadcast_tensors", BroadcastTogether);

MRT_OPERATOR("aten::as_strided", [](const Tensor& self, const Dims& sizes, const Dims& strides,
                                    std::optional<int64_t> offset) {
  return self.View(sizes, strides, offset.value_or(self.offset()));
});

MRT_OPERATOR("aten::_reshape_alias",
             [](const Tensor& self, const Dims& sizes, const Dims& strides) {
               return self.View(sizes, strides, self.offset());
             });

namespace {

Facts PermutedFacts(const Inputs& inputs) {
  Dims sizes = inputs[1].sizes;
  for (Size& dim : sizes) dim = inputs[0].size(dim);
  return {.dtype = inputs[0].dtype, .rank = inputs[1].rank, .sizes = sizes};
}

Facts TransposedFacts(const Inputs& inputs) {
  if (inputs[0].rank < 1) return KeepsRank(inputs);
  Facts result = LikeFirst(inputs);
  const bool has_dims = inputs.size() == 3;
  std::swap(result.sizes[has_dims ? inputs.Dim(1) : 0],
            result.sizes[has_dims ? inputs.Dim(2) : result.rank - 1]);
  return result;
}

// These take their dimension from the second input.
Facts WithSize(const Inputs& inputs, Size size) {
  Facts result = LikeFirst(inputs);
  if (result.has_rank()) result.sizes[inputs.Dim(1)] = size;
  return result;
}

Facts WithoutDim(const Inputs& inputs) {
  if (!inputs[0].has_rank()) return KeepsDType(inputs);
  Dims sizes = inputs[0].sizes;
  sizes.erase(sizes.begin() + inputs.Dim(1));
  return Facts::OfTensor(inputs[0].dtype, sizes);
}

Facts UnsqueezedFacts(const Inputs& inputs) {
  if (!inputs[0].has_rank()) return KeepsDType(inputs);
  Dims sizes = inputs[0].sizes;
  sizes.insert(sizes.begin() + inputs.Dim(1, 1), 1);
  return Facts::OfTensor(inputs[0].dtype, sizes);
}

Facts SlicedFacts(const Inputs& inputs) {
  const Size size = inputs[0].size(inputs[1].value), step = inputs[4].value;
  const Size start = inputs.IsNone(2) ? 0 : inputs[2].value;
  const Size end = inputs.IsNone(3) ? INT64_MAX : inputs[3].value;
  if (start == 0 && step == 1 && (end == INT64_MAX || end == size)) return WithSize(inputs, size);
  if (!IsNumber(size) || !IsNumber(start) || !IsNumber(end) || step < 1)
    return WithSize(inputs, kUnknown);
  const auto place = [&](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + size : index, 0, size);
  };
  const int64_t length = place(end) - place(start);
  return WithSize(inputs, length > 0 ? (length - 1) / step + 1 : 0);
}

Facts ExpandedFacts(const Inputs& inputs) {
  Dims sizes = inputs[1].sizes;
  for (int64_t dim = -1; dim >= -std::ssize(sizes); --dim) {
    if (sizes.end()[dim] == -1) sizes.end()[dim] = inputs[0].size(dim);
  }
  return {.dtype = inputs[0].dtype, .rank = inputs[1].rank, .sizes = sizes};
}

}  // namespace

MRT_TRAITS("aten::{as_strided,_reshape_alias} #view #strides");
MRT_TRAITS("aten::{atleast_{1,2,3}d,data} self&");
MRT_TRAITS("aten::{atleast_{1,2,3}d.Sequence,broadcast_tensors} tensors&");
MRT_FACTS("aten::{alias,detach} #view", LikeFirst);
MRT_FACTS("aten::permute #view", PermutedFacts);
MRT_FACTS("aten::{transpose.int,swapaxes,swapdims,t} #view", TransposedFacts);
MRT_FACTS("aten::slice.Tensor #view", SlicedFacts);
MRT_FACTS("aten::narrow #view",
          [](const Inputs& inputs) { return WithSize(inputs, inputs[3].value); });
MRT_FACTS("aten::select.int #view", WithoutDim);
MRT_FACTS("aten::squeeze.dim #view", [](const Inputs& inputs) {
  const Size size = inputs[0].size(inputs[1].value);
  return size == 1 ? WithoutDim(inputs) : IsNumber(size) ? LikeFirst(inputs) : KeepsDType(inputs);
});
MRT_FACTS("aten::squeeze{,.dims} #view", KeepsDType);
MRT_FACTS("aten::unsqueeze #view", UnsqueezedFacts);
MRT_FACTS("aten::{expand,broadcast_to} #view", ExpandedFacts);
MRT_TRAITS("aten::expand_as #view #outline");

MRT_IDENTITY("{alias,detach}(x) => x");
MRT_IDENTITY("{swapaxes,swapdims}(x, a, b) => transpose(x, a, b)");
MRT_IDENTITY("broadcast_to(x, s) => expand(x, s)");
MRT_IDENTITY("expand(x, s, _) => x where is_same_size(expand(x, s), x)");
MRT_IDENTITY(
    "transpose(transpose(x, a, b), -2, -1) => x where (a == -2 or a == dim(x) - 2) and last(x, b)");
MRT_IDENTITY(
    "transpose(transpose(x, a, b), -2, -1) => x where (b == -2 or b == dim(x) - 2) and last(x, a)");
MRT_IDENTITY(
    "narrow.default(x, d, start, length) := slice(x, d, start, start + length) where start >= 0");

MRT_IDENTITY("slice.Tensor(x, d, a, b, 1) => x where is_same_size(slice(x, d, a, b), x)");

MRT_IDENTITY("t(t(x)) => x");
MRT_IDENTITY("t(permute(x, order)) => x where dim(x) == 2 and order[0] == 1");

}  // namespace mrt::ops
