// The same elements in another shape, or the same bytes as another dtype.
#include <algorithm>

#include "cc/base/limits.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Replaces a -1 with the size that makes the shape hold `count` elements.
Dims InferShape(const Dims& requested, int64_t count) {
  Dims shape = requested;
  if (int64_t* unknown = std::ranges::find(shape, -1); unknown != shape.end()) {
    *unknown = 1;
    MRT_CHECK(std::ranges::count(shape, -1) == 0, "shape ", requested, " has more than one -1");
    const int64_t known = ElementCount(shape);
    MRT_CHECK(known > 0, "the -1 in shape ", requested, " could be any size");
    *unknown = count / known;
  }
  MRT_CHECK(ElementCount(shape) == count, "shape ", requested, " cannot hold ", count, " elements");
  return shape;
}

// The tensor's dimensions fall into runs that each step evenly through memory. A view exists if no
// new dimension straddles two of them.
std::optional<Dims> StridesOfView(const Tensor& self, const Dims& shape) {
  if (shape == self.sizes()) return self.strides();
  if (self.IsContiguous()) return DenseStrides(shape);
  const Dims& sizes = self.sizes();
  Dims strides(shape.size());
  int64_t unused = self.rank();
  int64_t left_in_run = 1;
  int64_t stride = self.strides().back();
  for (size_t i = shape.size(); i-- > 0;) {
    if (left_in_run == 1 && shape[i] != 1) {
      while (sizes[unused - 1] == 1) --unused;
      stride = self.strides()[unused - 1];
      while (unused > 0 &&
             (sizes[unused - 1] == 1 || self.strides()[unused - 1] == left_in_run * stride)) {
        left_in_run *= sizes[--unused];
      }
    }
    if (left_in_run % shape[i] != 0) return std::nullopt;
    strides[i] = stride;
    stride *= shape[i];
    left_in_run /= shape[i];
  }
  return strides;
}

// As in PyTorch, scales stay with the dimension of the same number, which must keep its size.
Tensor Restrided(const Tensor& self, const Dims& sizes, const Dims& strides) {
  return {self.storage(), self.dtype(),  sizes,
          strides,        self.offset(), IsQuantized(self.dtype()) ? self.attachment() : nullptr};
}

Tensor ViewAsShape(const Tensor& self, const Dims& requested) {
  const Dims shape = InferShape(requested, self.numel());
  const std::optional<Dims> strides = StridesOfView(self, shape);
  MRT_CHECK(strides, self, " with strides ", self.strides(), " cannot be viewed as ", shape,
            "; reshape it instead");
  return Restrided(self, shape, *strides);
}

Tensor ReshapedCopy(Context& context, const Tensor& self, const Dims& shape) {
  return ViewAsShape(Clone(context, self, MemoryFormat::kRowMajor), shape);
}

// The last dimension grows or shrinks to make up for the size of an element.
Tensor ViewAsDType(const Tensor& self, DType dtype) {
  MRT_REQUIRE(!IsQuantized(self.dtype()) && !IsQuantized(dtype), kUnsupported,
              "the bytes of a quantized tensor cannot be reinterpreted");
  Dims sizes = self.sizes();
  Dims strides = self.strides();
  const auto rescale = [&](int64_t count) {
    const int64_t bytes = CheckedMul(count, self.element_size());
    MRT_CHECK(bytes % ElementSize(dtype) == 0, self, " with strides ", self.strides(),
              " and offset ", self.offset(), " does not divide into ", dtype, " elements");
    return bytes / ElementSize(dtype);
  };
  if (ElementSize(dtype) != self.element_size()) {
    MRT_CHECK(self.rank() > 0 && strides.back() == 1, "to be viewed as ", dtype, ", ", self,
              " needs a last dimension of stride 1");
    sizes.back() = rescale(sizes.back());
    for (size_t dim = 0; dim + 1 < strides.size(); ++dim) strides[dim] = rescale(strides[dim]);
  }
  return {self.storage(), dtype, sizes, strides, rescale(self.offset())};
}

}  // namespace

Tensor Reshape(Context& context, const Tensor& self, const Dims& shape) {
  const Dims sizes = InferShape(shape, self.numel());
  const std::optional<Dims> strides = StridesOfView(self, sizes);
  return strides ? Restrided(self, sizes, *strides) : ReshapedCopy(context, self, sizes);
}

Tensor Flatten(Context& context, const Tensor& self, int64_t first, int64_t last) {
  first = WrapDim(first, self.rank());
  last = WrapDim(last, self.rank());
  MRT_CHECK(first <= last, "cannot flatten from dimension ", first, " back to dimension ", last);
  if (self.rank() == 0) return Unsqueeze(self, 0);
  if (first == last) return self;
  const int64_t* sizes = self.sizes().data();
  Dims shape(sizes, sizes + first);
  shape.push_back(ElementCount(Dims(sizes + first, sizes + last + 1)));
  shape.append(sizes + last + 1, self.sizes().end());
  return Reshape(context, self, shape);
}

Tensor Unflatten(const Tensor& self, int64_t dim, const Dims& sizes) {
  MRT_CHECK(!sizes.empty(), "cannot unflatten a dimension into no sizes");
  const Dims parts = InferShape(sizes, self.size(dim));
  const int64_t* at = self.sizes().begin() + WrapDim(dim, self.rank());
  Dims shape(self.sizes().begin(), at);
  shape.append(parts.begin(), parts.end());
  shape.append(at + 1, self.sizes().end());
  return ViewAsShape(self, shape);
}

Tensor ViewAsReal(const Tensor& self) {
  MRT_CHECK(IsComplex(self.dtype()), "expected a complex tensor, but got ", self);
  return ViewAsDType(Unsqueeze(self, -1), RealDType(self.dtype()));
}

Tensor ViewAsComplex(const Tensor& self) {
  const DType dtype = ComplexDType(self.dtype());
  MRT_CHECK(IsComplex(dtype) && RealDType(dtype) == self.dtype() && self.size(-1) == 2,
            "expected floats with a last dimension of 2, but got ", self);
  return Select(ViewAsDType(self, dtype), -1, 0);
}

Tensor ViewAsStored(const Tensor& self) {
  if (!IsQuantized(self.dtype())) return self;
  return {self.storage(), StoredDType(self.dtype()), self.sizes(), self.strides(), self.offset()};
}

MRT_OPERATOR("aten::{view,_unsafe_view}", ViewAsShape);
MRT_OPERATOR("aten::view.dtype", ViewAsDType);
MRT_OPERATOR("aten::reshape", Reshape);
MRT_OPERATOR("aten::{_reshape_copy,view_copy}", ReshapedCopy);
MRT_OPERATOR("aten::flatten.using_ints", Flatten);
MRT_OPERATOR("aten::unflatten.int", Unflatten);
MRT_OPERATOR("aten::view_as_real", ViewAsReal);
MRT_OPERATOR("aten::view_as_complex", ViewAsComplex);

MRT_OPERATOR("aten::view_as", [](const Tensor& self, const Tensor& other) {
  return ViewAsShape(self, other.sizes());
});

MRT_OPERATOR("aten::reshape_as", [](Context& context, const Tensor& self, const Tensor& other) {
  return Reshape(context, self, other.sizes());
});

MRT_OPERATOR("aten::ravel", [](Context& context, const Tensor& self) {
  return ViewAsShape(Contiguous(context, self), {-1});
});

MRT_OPERATOR("aten::_reshape_from_tensor",
             [](Context& context, const Tensor& self, const Tensor& shape) {
               MRT_CHECK(shape.rank() == 1 && shape.numel() <= kMaxRank, shape, " is not a shape");
               const Tensor dense = Contiguous(context, shape);
               const int64_t* sizes = dense.data<int64_t>();
               return ReshapedCopy(context, self, Dims(sizes, sizes + dense.numel()));
             });

namespace {

// A size of -1 is what remains once the others have been divided out.
Facts ReshapedFacts(const Facts& self, const Facts& shape) {
  Facts result = {
      .dtype = self.dtype, .rank = shape.rank, .sizes = shape.sizes, .row_major = self.row_major};
  Size* const open = std::ranges::find(result.sizes, -1);
  if (open == result.sizes.end()) return result;
  *open = kUnknown;
  if (!self.has_rank() || std::ranges::count(self.sizes, kUnknown) > 0) return result;
  Dims rest = self.sizes;
  int64_t divisor = 1;
  for (const Size& size : result.sizes) {
    if (IsNumber(size)) divisor = CheckedMul(divisor, size);
    if (IsNumber(size) || &size == open) continue;
    Size* const same = std::ranges::find(rest, size);
    if (same == rest.end()) return result;
    *same = 1;
  }
  int64_t dividend = 1;
  for (Size& size : rest) {
    if (IsNumber(size)) dividend = CheckedMul(dividend, std::exchange(size, 1));
  }
  if (divisor <= 0 || dividend % divisor != 0) return result;
  rest.push_back(dividend / divisor);
  *open = ProductOfSizes(rest);
  return result;
}

Facts FlattenedFacts(const Inputs& inputs) {
  const Facts& self = inputs[0];
  if (self.rank < 1) return self.OnlyDType();
  const int64_t first = inputs.Dim(1), end = std::max(inputs.Dim(2), first) + 1;
  Dims sizes(self.sizes.begin(), self.sizes.begin() + first);
  sizes.push_back(ProductOfSizes({self.sizes.begin() + first, self.sizes.begin() + end}));
  sizes.append(self.sizes.begin() + end, self.sizes.end());
  return Facts::OfTensor(self.dtype, sizes);
}

Facts UnflattenedFacts(const Inputs& inputs) {
  const Facts& self = inputs[0];
  if (self.rank < 1 || !inputs[2].has_rank()) return self.OnlyDType();
  const Size* const dim = self.sizes.begin() + inputs.Dim(1);
  const Dims parts = ReshapedFacts(Facts::OfTensor({}, {*dim}), inputs[2]).sizes;
  Dims sizes(self.sizes.begin(), dim);
  sizes.append(parts.begin(), parts.end());
  sizes.append(dim + 1, self.sizes.end());
  return Facts::OfTensor(self.dtype, sizes);
}

}  // namespace

MRT_TRAITS("aten::{view.dtype,view_as_complex} #strides");
MRT_TRAITS("aten::ravel #view_or_copy");
MRT_TRAITS("aten::_unsafe_view self&");
MRT_FACTS("aten::{view,_unsafe_view,reshape} #view_or_copy",
          [](const Inputs& inputs) { return ReshapedFacts(inputs[0], inputs[1]); });
MRT_FACTS("aten::{view,reshape}_as #view_or_copy #outline",
          [](const Inputs& inputs) { return ReshapedFacts(inputs[0], inputs[1]); });
MRT_FACTS("aten::flatten.using_ints #view_or_copy", FlattenedFacts);
MRT_FACTS("aten::unflatten.int #view", UnflattenedFacts);

MRT_IDENTITY("_unsafe_view(x, s) => view(x, s)");
MRT_IDENTITY("{view.default,reshape}(x, s) => x where is_same_size(reshape(x, s), x)");
MRT_IDENTITY(
    "{view.default,reshape}({view.default,reshape}(x, _), s) => reshape(x, s) where "
    "is_floating_point(x)");
MRT_IDENTITY(
    "{view.default,reshape}(contiguous(x), s) => reshape(x, s) where is_floating_point(x)");
MRT_BECOMES("aten::view{,_as} -> aten::reshape{,_as}");

}  // namespace mrt::ops
