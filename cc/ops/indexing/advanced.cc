// x[i, :, j] with tensors for indices, and masks.
#include <algorithm>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/indexing/selection.h"
#include "cc/ops/shape/gather.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// One for each leading dimension. None takes the whole of it.
using Indices = std::vector<std::optional<Tensor>>;

// Masks were uint8 before there was a bool dtype.
bool IsMask(const Tensor& tensor) {
  return tensor.dtype() == DType::kBool || tensor.dtype() == DType::kUInt8;
}

Tensor AsMask(Context& context, const Tensor& mask) {
  MRT_CHECK(IsMask(mask), "a mask must be of bools, not ", mask);
  return ToDType(context, mask, DType::kBool);
}

// A 0-d tensor counts as a vector of one element.
std::vector<Tensor> NonzeroCoordinates(Context& context, const Tensor& self) {
  return Unbind(context, Nonzero(context, self.rank() == 0 ? Unsqueeze(self, 0) : self), 1);
}

// Replaces each mask with the coordinates of its true elements, and covers every dimension.
Indices WithoutMasks(Context& context, const Tensor& self, const Indices& indices) {
  Indices plain;
  for (const std::optional<Tensor>& index : indices) {
    const int64_t covered = index && IsMask(*index) ? index->rank() : 1;
    MRT_REQUIRE(covered > 0, kUnsupported, "a 0-d mask cannot be used as an index");
    MRT_CHECK(std::ssize(plain) + covered <= self.rank(), "there are too many indices for ", self);
    if (!index || !IsMask(*index)) {
      plain.push_back(index);
      continue;
    }
    MRT_CHECK(std::equal(index->sizes().begin(), index->sizes().end(),
                         self.sizes().begin() + plain.size()),
              "a mask of ", *index, " does not fit ", self, " at dimension ", plain.size());
    for (Tensor& coordinates : NonzeroCoordinates(context, *index))
      plain.emplace_back(std::move(coordinates));
  }
  plain.resize(self.rank());
  return plain;
}

// The indices broadcast together. Their shape takes the place of the indexed dimensions if those
// are neighbours, and otherwise comes first. `placed` receives them as they lie in that shape.
Selection Advanced(Context& context, const Tensor& self, const Indices& indices,
                   std::vector<Tensor>* placed = nullptr) {
  Dims indexed;
  Dims index_shape;
  Dims sizes;
  Dims strides;
  for (int64_t dim = 0; dim < self.rank(); ++dim) {
    if (indices[dim]) {
      indexed.push_back(dim);
      index_shape = BroadcastShapes(index_shape, indices[dim]->sizes());
    } else {
      sizes.push_back(self.sizes()[dim]);
      strides.push_back(self.strides()[dim]);
    }
  }
  MRT_CHECK(!indexed.empty(), "indexing needs at least one tensor of indices");
  const bool neighbours = indexed.back() - indexed.front() + 1 == std::ssize(indexed);
  int64_t place = neighbours ? indexed.front() : 0;
  Tensor offsets;
  for (const int64_t dim : indexed) {
    Tensor index = indices[dim]->BroadcastTo(index_shape);
    for (int64_t after = place; after < std::ssize(sizes); ++after) index = Unsqueeze(index, -1);
    if (placed) placed->push_back(index);
    const Tensor term = OffsetsAlong(context, self, dim, index, Negative::kCountsFromEnd);
    offsets = offsets.defined() ? Add(context, offsets, term) : term;
  }
  for (const int64_t size : index_shape) {
    sizes.insert(sizes.begin() + place, size);
    strides.insert(strides.begin() + place++, 0);
  }
  return {self.View(sizes, strides, self.offset()), offsets};
}

// The result is laid out as if it came of an elementwise operator on `self` and the indices.
Tensor Index(Context& context, const Tensor& self, const Indices& indices) {
  std::vector<Tensor> operands(1);
  const auto [origins, offsets] =
      Advanced(context, self, WithoutMasks(context, self, indices), &operands);
  operands[0] = origins;
  const Dims& sizes = origins.sizes();
  Tensor result = NewEmpty(context, origins, sizes).View(sizes, MapStrides(sizes, operands), 0);
  GatherAtOffsets(context, origins, offsets, result);
  return result;
}

Tensor IndexPut(Context& context, const Tensor& self, const Indices& indices, const Tensor& values,
                bool accumulate) {
  const Indices plain = WithoutMasks(context, self, indices);
  const bool converts = values.numel() == 1 && !IsQuantized(self.dtype());
  return Update(
      context, self, [&](const Tensor& target) { return Advanced(context, target, plain); },
      converts ? ToDType(context, values, self.dtype()) : values,
      accumulate ? Combine::kSum : Combine::kReplace);
}

// The selection of a mask's true elements, in row-major order.
Selection Masked(Context& context, const Tensor& self, const Tensor& mask) {
  // With one dimension, there is one coordinate to find for each element.
  if (self.IsContiguous() && mask.sizes() == self.sizes()) {
    return Advanced(context, Flatten(context, self),
                    {NonzeroCoordinates(context, Flatten(context, AsMask(context, mask)))[0]});
  }
  const Tensor batch = Unsqueeze(self, 0);
  return Advanced(context, batch,
                  WithoutMasks(context, batch, {AsMask(context, mask).BroadcastTo(batch.sizes())}));
}

Tensor WithMaskShape(const Tensor& self, const Tensor& mask) {
  return self.BroadcastTo(BroadcastShapes(self.sizes(), mask.sizes()));
}

Tensor MaskedScatter(Context& context, const Tensor& self, const Tensor& mask,
                     const Tensor& source) {
  MRT_CHECK(mask.dtype() == DType::kBool && mask.rank() <= self.rank(), "a mask of ", mask,
            " does not fit ", self);
  const Selection selection = Masked(context, self, mask);
  const int64_t count = selection.origins.numel();
  MRT_CHECK(count <= source.numel(), "the mask selects ", count, " elements, more than ", source,
            " has");
  return Update(
      context, self, [&](const Tensor&) -> const Selection& { return selection; },
      Narrow(Flatten(context, source), 0, 0, count), Combine::kReplace);
}

// Where a mask hides the result, an index may be out of range.
Indices Clamped(Context& context, const Tensor& self, Indices indices) {
  for (size_t dim = 0; dim < indices.size(); ++dim) {
    if (indices[dim])
      indices[dim] = Clamp(context, *indices[dim], -self.size(dim), self.size(dim) - 1);
  }
  return indices;
}

Tensor NonzeroStatic(Context& context, const Tensor& self, int64_t count, int64_t filler) {
  const Tensor found = Nonzero(context, self);
  MRT_CHECK(count >= 0, "the number of rows cannot be ", count);
  return Pad(context, found, {0, 0, 0, count - found.size(0)}, PadMode::kConstant, filler);
}

}  // namespace

Tensor Nonzero(Context& context, const Tensor& self) {
  const Tensor mask = Contiguous(context, ToDType(context, self, DType::kBool));
  const std::span flags(mask.bytes(), mask.numel());
  const int64_t rank = self.rank();
  int64_t count = 0;
  kernels::WithWideVectors([&] { count = mask.numel() - std::ranges::count(flags, std::byte{0}); });
  const Tensor coordinates = context.Empty(DType::kInt64, {rank, count});
  int64_t* const first = coordinates.mutable_data<int64_t>();
  const Dims& sizes = self.sizes();
  Dims position(rank, 0);
  Pacer pacer(context);
  const std::byte* row = flags.data();
  for (int64_t found = 0; rank > 0 && found < count; row += sizes.back()) {
    // Every column is written, and stays if its flag is set: a branch would be mispredicted.
    int64_t* const columns = first + (rank - 1) * count;
    const int64_t before = found;
    pacer.Repeat(sizes.back(), [&](int64_t column) {
      if (found == count) return;
      columns[found] = column;
      found += row[column] != std::byte{0} ? 1 : 0;
    });
    for (int64_t dim = 0; dim < rank - 1; ++dim)
      std::fill(first + dim * count + before, first + dim * count + found, position[dim]);
    for (int64_t dim = rank - 2; dim >= 0 && ++position[dim] == sizes[dim]; --dim)
      position[dim] = 0;
  }
  return Transpose(coordinates, 0, 1);
}

MRT_OPERATOR("aten::{,_unsafe_}index.Tensor{,_hacked_twin}", Index);
MRT_OPERATOR("aten::index_put_{,.hacked_twin}", IndexPut);

MRT_OPERATOR("aten::_index_put_impl_{,.hacked_twin}",
             [](Context& context, const Tensor& self, const Indices& indices, const Tensor& values,
                bool accumulate,
                Ignored) { return IndexPut(context, self, indices, values, accumulate); });

MRT_OPERATOR("aten::_unsafe_index_put{,.hacked_twin}",
             [](Context& context, const Tensor& self, const Indices& indices, const Tensor& values,
                bool accumulate) {
               return IndexPut(context, Clone(context, self), indices, values, accumulate);
             });

MRT_OPERATOR("aten::{nonzero,argwhere}", Nonzero);
MRT_OPERATOR("aten::{nonzero_numpy,where}", NonzeroCoordinates);
MRT_OPERATOR("aten::nonzero_static", NonzeroStatic);
MRT_OPERATOR("aten::masked_scatter_", MaskedScatter);

MRT_OPERATOR("aten::masked_scatter", [](Context& context, const Tensor& self, const Tensor& mask,
                                        const Tensor& source) {
  return MaskedScatter(context, Clone(context, WithMaskShape(self, mask), MemoryFormat::kRowMajor),
                       mask, source);
});

MRT_OPERATOR("aten::masked_select", [](Context& context, const Tensor& self, const Tensor& mask) {
  return Read(context, Masked(context, WithMaskShape(self, mask), mask));
});

MRT_OPERATOR("aten::masked_fill.{Scalar,Tensor}",
             [](Context& context, const Tensor& self, const Tensor& mask, const Value& value) {
               return Contiguous(context, Where(context, AsMask(context, mask),
                                                ElementLike(context, self, value), self));
             });

MRT_OPERATOR("aten::_unsafe_masked_index", [](Context& context, const Tensor& self,
                                              const Tensor& mask, const Indices& indices,
                                              const Value& filler) {
  MRT_REQUIRE(self.numel() > 0, kUnsupported,
              "masked indexing of an empty tensor is not supported");
  const Tensor picked = Index(context, self, Clamped(context, self, indices));
  return Contiguous(context, Where(context, mask, picked, ElementLike(context, self, filler)));
});

MRT_OPERATOR("aten::_unsafe_masked_index_put_accumulate",
             [](Context& context, const Tensor& self, const Tensor& mask, const Indices& indices,
                const Tensor& values) {
               if (self.numel() == 0) return Clone(context, self);
               const Tensor terms = Where(context, mask, values, ElementLike(context, values, 0));
               return IndexPut(context, Clone(context, self), Clamped(context, self, indices),
                               terms, true);
             });

MRT_FACTS("aten::masked_fill.*", [](const Inputs& inputs) {
  Facts result = Predicate(inputs);
  result.dtype = inputs[0].dtype;
  return result;
});
MRT_IDENTITY("masked_fill(x, mask, value) := where(mask, value, x)");
MRT_FACTS("aten::index.*", KeepsDType);

}  // namespace mrt::ops
