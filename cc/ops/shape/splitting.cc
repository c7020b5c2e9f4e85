// Cutting a tensor into a list of views.
#include <algorithm>

#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// An empty or expanded tensor can have more pieces than there is memory to describe.
std::vector<Tensor> Pieces(Context& context, int64_t count, FunctionRef<Tensor(int64_t)> piece) {
  constexpr int64_t kBytesPerView = 256;
  context.allocator().CheckAffordable(CheckedMul(count, kBytesPerView));
  std::vector<Tensor> pieces;
  pieces.reserve(count);
  for (int64_t i = 0; i < count; ++i) pieces.push_back(piece(i));
  return pieces;
}

std::vector<Tensor> SplitEvery(Context& context, const Tensor& self, int64_t length, int64_t dim) {
  const int64_t size = self.size(dim);
  MRT_CHECK(length > 0 || (length == 0 && size == 0), "cannot split dimension ", dim, " of ", self,
            " into pieces of ", length);
  return Pieces(context, size == 0 ? 1 : DivideRoundingUp(size, length), [&](int64_t i) {
    return Narrow(self, dim, i * length, std::min(length, size - i * length));
  });
}

std::vector<Tensor> SplitWithSizes(Context& context, const Tensor& self, const Dims& lengths,
                                   int64_t dim) {
  int64_t total = 0;
  for (const int64_t length : lengths) total = CheckedAdd(total, length);
  MRT_CHECK(total == self.size(dim), "sizes ", lengths, " do not add up to dimension ", dim, " of ",
            self);
  int64_t end = 0;
  return Pieces(context, std::ssize(lengths), [&](int64_t i) {
    return Narrow(self, dim, std::exchange(end, end + lengths[i]), lengths[i]);
  });
}

// The first pieces are one longer if the size does not divide.
std::vector<Tensor> SplitIntoSections(Context& context, const Tensor& self, int64_t sections,
                                      int64_t dim) {
  MRT_CHECK(sections > 0, "the number of sections must be positive, not ", sections);
  const int64_t size = self.size(dim);
  const auto start = [&](int64_t i) {
    return i * (size / sections) + std::min(i, size % sections);
  };
  return Pieces(context, sections,
                [&](int64_t i) { return Slice(self, dim, start(i), start(i + 1)); });
}

std::vector<Tensor> SplitAt(Context& context, const Tensor& self, const Dims& cuts, int64_t dim) {
  return Pieces(context, std::ssize(cuts) + 1, [&](int64_t i) {
    return Slice(self, dim, i == 0 ? 0 : cuts[i - 1], i < std::ssize(cuts) ? cuts[i] : INT64_MAX);
  });
}

// vsplit, hsplit and dsplit cut dimension 0, 1 and 2, either at indices or into equal sections.
template <int64_t kDim>
std::vector<Tensor> SplitAxis(Context& context, const Tensor& self, const Value& where) {
  constexpr int64_t kLeastRank[] = {2, 1, 3};
  MRT_CHECK(self.rank() >= kLeastRank[kDim], "this split needs at least ", kLeastRank[kDim],
            " dimensions, but got ", self);
  const int64_t dim = std::min(kDim, self.rank() - 1);
  if (!where.is(Value::kInt)) return SplitAt(context, self, where.AsInts(), dim);
  const int64_t sections = where.AsInt();
  MRT_CHECK(sections > 0 && self.size(dim) % sections == 0, "dimension ", dim, " of ", self,
            " does not divide into ", sections, " sections");
  return SplitIntoSections(context, self, sections, dim);
}

}  // namespace

std::vector<Tensor> Unbind(Context& context, const Tensor& self, int64_t dim) {
  return Pieces(context, self.size(dim), [&](int64_t i) { return Select(self, dim, i); });
}

std::vector<Tensor> Chunk(Context& context, const Tensor& self, int64_t chunks, int64_t dim) {
  MRT_CHECK(chunks > 0, "the number of chunks must be positive, not ", chunks);
  if (self.size(dim) == 0) return SplitIntoSections(context, self, chunks, dim);
  return SplitEvery(context, self, DivideRoundingUp(self.size(dim), chunks), dim);
}

MRT_OPERATOR("aten::unbind.int", Unbind);
MRT_OPERATOR("aten::{,unsafe_}chunk", Chunk);
MRT_OPERATOR("aten::{,unsafe_}split.Tensor", SplitEvery);
MRT_OPERATOR("aten::{split,split.sizes,split_with_sizes,unsafe_split_with_sizes}", SplitWithSizes);
MRT_OPERATOR("aten::tensor_split.sections", SplitIntoSections);
MRT_OPERATOR("aten::tensor_split.indices", SplitAt);
MRT_OPERATOR("aten::vsplit.{int,array}", SplitAxis<0>);
MRT_OPERATOR("aten::hsplit.{int,array}", SplitAxis<1>);
MRT_OPERATOR("aten::dsplit.{int,array}", SplitAxis<2>);

MRT_OPERATOR("aten::tensor_split.tensor_indices_or_sections",
             [](Context& context, const Tensor& self, const Tensor& where, int64_t dim) {
               MRT_CHECK(where.dtype() == DType::kInt64 && where.rank() <= 1,
                         "expected a 0-d or 1-d int64 tensor to split by, but got ", where);
               if (where.rank() == 0) {
                 return SplitIntoSections(context, self, Item(where).ToInt(), dim);
               }
               Dims cuts;
               for (const Tensor& cut : Unbind(context, where, 0))
                 cuts.push_back(Item(cut).ToInt());
               return SplitAt(context, self, cuts, dim);
             });

namespace {

// Of a list whose items have these lengths along a dimension, which a length of -1 takes away.
Facts PieceFacts(const Facts& self, int64_t dim, const Dims& lengths) {
  Facts list = Facts::OfTensor({}, Dims(lengths.size(), kUnknown));
  for (const Size length : lengths) {
    Dims sizes = self.sizes;
    sizes[dim] = length;
    if (length == -1) sizes.erase(sizes.begin() + dim);
    list.items.push_back(Facts::OfTensor(self.dtype, sizes));
  }
  return list;
}

constexpr int64_t kMostKnownPieces = 16;

Facts EvenPieceFacts(const Inputs& inputs, bool is_counted) {
  const Size size = inputs[0].size(inputs.Dim(2)), given = inputs.Int(1);
  if (size <= 0 || given <= 0) return {};
  const int64_t length = is_counted ? DivideRoundingUp(size, given) : std::min(given, size);
  if (size / length >= kMostKnownPieces) return {};
  Dims lengths(size / length, length);
  if (size % length != 0) lengths.push_back(size % length);
  return PieceFacts(inputs[0], inputs.Dim(2), lengths);
}

}  // namespace

MRT_FACTS("aten::chunk", [](const Inputs& inputs) { return EvenPieceFacts(inputs, true); });
MRT_FACTS("aten::split.Tensor", [](const Inputs& inputs) { return EvenPieceFacts(inputs, false); });
MRT_FACTS("aten::{split,split.sizes,split_with_sizes}", [](const Inputs& inputs) {
  const Facts& lengths = inputs[1];
  if (lengths.rank <= 0 || std::ranges::count(lengths.sizes, -1) > 0) return Facts();
  return PieceFacts(inputs[0], inputs.Dim(2), lengths.sizes);
});
MRT_FACTS("aten::unbind.int", [](const Inputs& inputs) {
  const Size count = inputs[0].size(inputs.Dim(1));
  if (count <= 0 || count > kMostKnownPieces) return Facts();
  return PieceFacts(inputs[0], inputs.Dim(1), Dims(count, -1));
});
MRT_TRAITS("aten::unsafe_{chunk,split.Tensor,split_with_sizes} self&");

}  // namespace mrt::ops
