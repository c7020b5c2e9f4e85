#include <numeric>

#include "cc/base/arithmetic.h"
#include "cc/passes/decompose/parts.h"

namespace mrt::passes {
namespace {

// On a tensor whose strides number its dimensions, the operator shows where it puts each.
Results AsPermutation(Parts& c) {
  const Part x = c.input();
  Dims numbers(x.rank());
  std::iota(numbers.begin(), numbers.end(), 0);
  const Dims ones(x.rank(), 1);
  const Part moved = c.Again(Facts::OfTensor(DType::kBool, ones).Zeros().View(ones, numbers, 0));
  if (!moved.constant) return {};
  return {c("permute", {x, moved->AsTensor().strides()})};
}

Results Stack(Parts& c) {
  std::vector<Part> parts = c.Items(c.input());
  for (Part& part : parts) part = c("unsqueeze", {part, c["dim"]});
  return {c("cat", {c.List(parts), c["dim"]})};
}

Results Roll(Parts& c) {
  const Dims shifts = c["shifts"]->AsInts();
  Dims dims = c["dims"]->AsInts();
  Part x = c.input();
  if (dims.empty()) std::tie(x, dims) = std::pair(c.Reshape(x, {ElementCount(x.sizes())}), Dims{0});
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t size = x.size(dims[i]), cut = size > 0 ? size - FloorMod(shifts[i], size) : 0;
    if (cut != size)
      x = c("cat",
            {c.List({c("slice", {x, dims[i], cut}), c("slice", {x, dims[i], 0, cut})}), dims[i]});
  }
  return {x};
}

Results Repeat(Parts& c) {
  const Dims wanted = c.output().sizes();
  Dims shape = BroadcastShapes(c.input().sizes(), Dims(wanted.size(), 1));
  Part x = c.input();
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    if (shape[dim] == wanted[dim]) continue;
    const int64_t inner = ElementCount({shape.begin() + dim, shape.end()});
    x = c("expand", {c.Reshape(x, {-1, 1, inner}), Dims{-1, wanted[dim] / shape[dim], inner}});
    shape[dim] = wanted[dim];
  }
  return {x};
}

// Each index is turned into a place in the flattened input.
Results Gather(Parts& c) {
  const Part x = c.input(), index = c["index"];
  if (x.rank() == 0 || index.rank() != x.rank()) return {};
  const int64_t axis = WrapDim(c["dim"]->AsInt(), x.rank());
  const Dims strides = DenseStrides(x.sizes());
  Part places = c("mul", {index, strides[axis]});
  for (int64_t dim = 0; dim < x.rank(); ++dim) {
    if (dim == axis || index.size(dim) == 1) continue;
    Dims along(x.rank() - dim, 1);
    along[0] = index.size(dim);
    places =
        c("add", {places, c.Reshape(c("mul", {c("arange", {along[0]}), strides[dim]}), along)});
  }
  return {c("take", {x, places})};
}

constexpr Decomposition kShapeDecompositions[] = {
    {"transpose.int t mT mT.a numpy_T numpy_T.a movedim.int movedim.intlist ", AsPermutation},
    {"stack ", Stack},
    {"roll ", Roll},
    {"repeat tile ", Repeat},
    {"gather ", Gather},
};

}  // namespace

std::span<const Decomposition> ShapeDecompositions() { return kShapeDecompositions; }

}  // namespace mrt::passes
