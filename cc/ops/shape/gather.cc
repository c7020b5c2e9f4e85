#include "cc/ops/shape/gather.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "cc/ops/copy/strided_loop.h"

namespace mrt::ops {
namespace {

using Plane = StridedLoop::Plane;

template <int64_t kSize>
void GatherRows(const Plane& shared_plane) {
  const Plane plane = shared_plane;  // A local, which stores through byte pointers cannot change.
  const bool is_dense = plane.strides[0] == kSize;
  for (int64_t row = 0; row < plane.rows; ++row) {
    std::byte* to = plane.data[0] + row * plane.row_strides[0];
    const std::byte* origins = plane.data[1] + row * plane.row_strides[1];
    const auto* offsets =
        reinterpret_cast<const int64_t*>(plane.data[2] + row * plane.row_strides[2]);
    if (is_dense && plane.strides[1] == kSize && plane.strides[2] == 0) {
      std::memcpy(to, origins + *offsets * kSize, plane.count * kSize);
    } else if (is_dense && plane.strides[1] == 0 && plane.strides[2] == sizeof(int64_t)) {
#pragma clang loop unroll_count(4) vectorize(disable)
      for (int64_t i = 0; i < plane.count; ++i)
        std::memcpy(to + i * kSize, origins + offsets[i] * kSize, kSize);
    } else {
      const int64_t step = plane.strides[2] / int64_t{sizeof(int64_t)};
      for (int64_t i = 0; i < plane.count; ++i)
        std::memcpy(to + i * plane.strides[0],
                    origins + i * plane.strides[1] + offsets[i * step] * kSize, kSize);
    }
  }
}

// Short rows go as columns, in strips that stay in the cache.
void GatherPlane(const Plane& plane, void (*gather)(const Plane&)) {
  constexpr int64_t kStrip = 256;
  if (plane.count > 4) return gather(plane);
  Plane turned = plane;
  turned.rows = plane.count;
  std::swap(turned.strides, turned.row_strides);
  for (int64_t first = 0; first < plane.rows; first += kStrip) {
    turned.count = std::min(kStrip, plane.rows - first);
    for (int k = 0; k < 3; ++k) turned.data[k] = plane.data[k] + first * plane.row_strides[k];
    gather(turned);
  }
}

// Where each element of a row comes from. A stretch in the middle that reads neighbours needs no
// table.
struct RowMap {
  explicit RowMap(std::span<const int64_t> table) : sources(table) {
    size_t first = table.size() / 2, last = first;
    if (table[first + 1] - table[first] != 1) return;
    while (first > 0 && table[first] - table[first - 1] == 1) --first;
    while (last + 1 < table.size() && table[last + 1] - table[last] == 1) ++last;
    begin = first, end = last + 1;
  }

  std::span<const int64_t> sources;
  size_t begin = 0;
  size_t end = 0;
};

template <typename Word>
void RemapRow(const RowMap& map, const std::byte* from_bytes, std::byte* to_bytes) {
  const auto* __restrict from = reinterpret_cast<const Word*>(from_bytes);
  auto* __restrict to = reinterpret_cast<Word*>(to_bytes);
  const std::span<const int64_t> sources = map.sources;
  const size_t begin = map.begin, end = map.end;
  for (size_t i = 0; i < begin; ++i) to[i] = from[sources[i]];
#pragma clang loop unroll_count(4)
  for (size_t i = end; i < sources.size(); ++i) to[i] = from[sources[i]];
  std::copy_n(from + sources[begin], end - begin, to + begin);
}

// The rows of `to` along `dim` are dense, and `origins` and `offsets` lead to their sources.
void RemapRows(Context& context, const Tensor& origins, const Tensor& offsets, const Tensor& to,
               int64_t dim, const RowMap& map) {
  const int64_t size = to.element_size(), length = to.size(dim);
  const auto remap = size == 1   ? RemapRow<uint8_t>
                     : size == 2 ? RemapRow<uint16_t>
                     : size == 4 ? RemapRow<uint32_t>
                                 : RemapRow<uint64_t>;
  Dims sizes = to.sizes();
  sizes[dim] = 1;
  const Tensor firsts = to.View(sizes, to.strides(), to.offset());
  const auto remap_run = [&](const StridedLoop::Run& run) {
    const std::byte* previous = nullptr;
    for (int64_t i = 0; i < run.count; ++i) {
      const int64_t offset = *reinterpret_cast<const int64_t*>(run.data[2] + i * run.strides[2]);
      const std::byte* source = run.data[1] + i * run.strides[1] + offset * size;
      std::byte* row = run.data[0] + i * run.strides[0];
      if (std::exchange(previous, source) == source) {
        std::memcpy(row, row - run.strides[0], length * size);
      } else {
        remap(map, source, row);
      }
    }
  };
  StridedLoop(sizes).Write(firsts).Read(origins).Read(offsets).ForEachRun(
      context, remap_run, DivideRoundingUp(StridedLoop::kDefaultGrain, length));
}

}  // namespace

void GatherAtOffsets(Context& context, const Tensor& origins, const Tensor& offsets,
                     const Tensor& to) {
  const int64_t size = to.element_size();
  const auto gather = size == 1   ? GatherRows<1>
                      : size == 2 ? GatherRows<2>
                      : size == 4 ? GatherRows<4>
                      : size == 8 ? GatherRows<8>
                                  : GatherRows<16>;
  StridedLoop(to.sizes())
      .Write(to)
      .Read(origins)
      .Read(offsets)
      .ForEachPlane(context, [&](const Plane& plane) { GatherPlane(plane, gather); });
}

void Remap(Context& context, const Tensor& from, const Tensor& to, const Dims& dims,
           SourceIndex source) {
  if (to.numel() == 0) return;
  MRT_CHECK(from.numel() > 0, "cannot fill ", to, " from the empty ", from);
  Dims origin_sizes = from.sizes();
  Dims offset_sizes(to.rank(), 1);
  std::optional<size_t> along_rows;  // The one of `dims` that gets a table of its own.
  for (size_t k = 0; k < dims.size(); ++k) {
    const int64_t dim = dims[k];
    origin_sizes[dim] = 1;
    if (to.stride(dim) == 1 && to.size(dim) >= 8 && to.element_size() <= 8) {
      along_rows = k;
    } else {
      offset_sizes[dim] = to.size(dim);
    }
  }
  // The table grows one dimension at a time, each step repeating what it has so far.
  const Tensor table = context.Empty(DType::kInt64, offset_sizes);
  int64_t* offsets = table.mutable_data<int64_t>();
  Dims offset_strides(to.rank(), 0);
  int64_t filled = 1;
  offsets[0] = 0;
  for (size_t k = dims.size(); k-- > 0;) {
    if (k == along_rows) continue;
    const int64_t dim = dims[k];
    for (int64_t index = offset_sizes[dim]; index-- > 0;) {
      const int64_t shift = source(k, index) * from.strides()[dim];
      for (int64_t i = 0; i < filled; ++i) offsets[index * filled + i] = offsets[i] + shift;
    }
    offset_strides[dim] = filled;
    filled *= offset_sizes[dim];
  }
  const Tensor origins = from.View(origin_sizes, from.strides(), from.offset());
  const Tensor placed = table.View(offset_sizes, offset_strides, 0);
  if (!along_rows) return GatherAtOffsets(context, origins, placed, to);

  const int64_t dim = dims[*along_rows], length = to.size(dim), stride = from.stride(dim);
  const Scratch<int64_t> sources = context.AllocateScratch<int64_t>(length);
  for (int64_t i = 0; i < length; ++i) sources[i] = source(*along_rows, i) * stride;
  RemapRows(context, origins, placed, to, dim, RowMap({sources.data(), sources.data() + length}));
}

}  // namespace mrt::ops
