#include "cc/ops/shape/gather.h"

#include <cstring>

#include "cc/ops/copy/strided_loop.h"

namespace mrt::ops {
namespace {

using Plane = StridedLoop::Plane;

template <int64_t kSize>
void GatherPlane(const Plane& shared_plane) {
  const Plane plane = shared_plane;  // A local, which stores through byte pointers cannot change.
  const bool whole_runs =
      plane.strides[0] == kSize && plane.strides[1] == kSize && plane.strides[2] == 0;
  for (int64_t row = 0; row < plane.rows; ++row) {
    std::byte* to = plane.data[0] + row * plane.row_strides[0];
    const std::byte* origins = plane.data[1] + row * plane.row_strides[1];
    const std::byte* offsets = plane.data[2] + row * plane.row_strides[2];
    const auto source = [&](int64_t i) {
      const int64_t offset = *reinterpret_cast<const int64_t*>(offsets + i * plane.strides[2]);
      return origins + i * plane.strides[1] + offset * kSize;
    };
    if (whole_runs) {
      std::memcpy(to, source(0), plane.count * kSize);
      continue;
    }
    for (int64_t i = 0; i < plane.count; ++i) {
      std::memcpy(to + i * plane.strides[0], source(i), kSize);
    }
  }
}

}  // namespace

void GatherAtOffsets(Context& context, const Tensor& origins, const Tensor& offsets,
                     const Tensor& to) {
  const int64_t size = to.element_size();
  const auto gather = size == 1   ? GatherPlane<1>
                      : size == 2 ? GatherPlane<2>
                      : size == 4 ? GatherPlane<4>
                      : size == 8 ? GatherPlane<8>
                                  : GatherPlane<16>;
  StridedLoop(to.sizes()).Write(to).Read(origins).Read(offsets).ForEachPlane(context, gather);
}

void Remap(Context& context, const Tensor& from, const Tensor& to, const Dims& dims,
           SourceIndex source) {
  if (to.numel() == 0) return;
  MRT_CHECK(from.numel() > 0, "cannot fill ", to, " from the empty ", from);
  Dims origin_sizes = from.sizes();
  Dims offset_sizes(to.rank(), 1);
  for (const int64_t dim : dims) {
    origin_sizes[dim] = 1;
    offset_sizes[dim] = to.sizes()[dim];
  }
  // The table grows one dimension at a time, each step repeating what it has so far.
  const Tensor table = context.Empty(DType::kInt64, offset_sizes);
  int64_t* offsets = table.mutable_data<int64_t>();
  Dims offset_strides(to.rank(), 0);
  int64_t filled = 1;
  offsets[0] = 0;
  for (size_t k = dims.size(); k-- > 0;) {
    const int64_t dim = dims[k];
    for (int64_t index = offset_sizes[dim]; index-- > 0;) {
      const int64_t shift = source(k, index) * from.strides()[dim];
      for (int64_t i = 0; i < filled; ++i) offsets[index * filled + i] = offsets[i] + shift;
    }
    offset_strides[dim] = filled;
    filled *= offset_sizes[dim];
  }
  GatherAtOffsets(context, from.View(origin_sizes, from.strides(), from.offset()),
                  table.View(offset_sizes, offset_strides, 0), to);
}

}  // namespace mrt::ops
