#include "cc/core/shape.h"

#include <numeric>

#include "cc/base/arithmetic.h"
#include "cc/base/limits.h"

namespace mrt {
namespace {

Dims RowMajorOrder(size_t rank) {
  Dims order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

}  // namespace

void AppendText(std::string& out, const Dims& dims) { out += Concat("[", Join(dims), "]"); }

int64_t WrapDim(int64_t dim, int64_t rank) {
  const int64_t range = std::max<int64_t>(rank, 1);
  MRT_CHECK(dim >= -range && dim < range, "dimension ", dim, " is out of range for a ", rank,
            "-d tensor");
  return dim < 0 ? dim + range : dim;
}

int64_t ElementCount(const Dims& sizes) {
  MRT_REQUIRE(sizes.size() <= kMaxRank, kLimitExceeded, "a tensor has ", sizes.size(),
              " dimensions; the limit is ", kMaxRank);
  int64_t count = 1;
  bool empty = false;
  for (const int64_t size : sizes) {
    MRT_CHECK(size >= 0, "shape ", sizes, " has a negative size");
    if (size > 0) count = CheckedMul(count, size);
    empty |= size == 0;
  }
  // Empty and broadcast tensors take no memory, so no budget bounds their sizes. This leaves room
  // to round those up, and to count them in bytes.
  MRT_REQUIRE(count <= int64_t{1} << 48, kLimitExceeded, "shape ", sizes, " is too large");
  return empty ? 0 : count;
}

Dims DenseStrides(const Dims& sizes, MemoryFormat format) {
  Dims order = RowMajorOrder(sizes.size());
  if (format == MemoryFormat::kChannelsLast || format == MemoryFormat::kChannelsLast3d) {
    const size_t rank = format == MemoryFormat::kChannelsLast ? 4 : 5;
    MRT_CHECK(sizes.size() == rank, "this channels-last format needs a ", rank,
              "-d tensor, not one of shape ", sizes);
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  }
  return DenseStridesInOrder(sizes, order);
}

Dims DenseStridesInOrder(const Dims& sizes, const Dims& order) {
  Dims strides(sizes.size());
  int64_t stride = 1;
  for (size_t i = order.size(); i-- > 0;) {
    strides[order[i]] = stride;
    stride = CheckedMul(stride, std::max<int64_t>(sizes[order[i]], 1));
  }
  return strides;
}

Dims MemoryOrder(const Dims& sizes, const Dims& strides) {
  // An insertion sort that steps over zero strides, which compare with nothing.
  Dims order = RowMajorOrder(sizes.size());
  for (int64_t start = std::ssize(order) - 2; start >= 0; --start) {
    int64_t at = start;
    for (size_t next = start + 1; next < order.size(); ++next) {
      const int64_t outer = order[at];
      const int64_t inner = order[next];
      if (strides[outer] == 0 || strides[inner] == 0) continue;
      if (strides[outer] > strides[inner]) break;
      if (strides[outer] == strides[inner] && sizes[outer] >= sizes[inner]) continue;
      std::swap(order[at], order[next]);
      at = next;
    }
  }
  return order;
}

Dims BroadcastShapes(const Dims& a, const Dims& b) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims shape = a.size() < b.size() ? b : a;
  int64_t* size = shape.end() - shorter.size();
  for (const int64_t other : shorter) {
    MRT_CHECK(*size == other || *size == 1 || other == 1, "shapes ", a, " and ", b,
              " cannot be broadcast together");
    if (*size == 1) *size = other;
    ++size;
  }
  return shape;
}

}  // namespace mrt
