#include "cc/ops/engine/reduce.h"

#include "cc/ops/copy/convert.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/copy/strided_loop.h"

namespace mrt::ops {
namespace {

// A dense tensor seen as [outer, length, inner], to be folded along the middle.
struct Arrangement {
  Tensor tensor;
  Dims order;
  int64_t outer = 1;
  int64_t inner = 1;
};

// Uses the tensor where it lies if its reduced dimensions are neighbours in memory.
Arrangement Arrange(Context& context, const Tensor& tensor, const ReducedDims& dims, DType dtype) {
  Arrangement arranged = {tensor, MemoryOrder(tensor.sizes(), tensor.strides())};
  bool neighbours = true;
  bool begun = false;
  for (const int64_t dim : arranged.order) {
    const int64_t size = tensor.sizes()[dim];
    if (!dims.contains(dim)) {
      (begun ? arranged.inner : arranged.outer) *= size;
    } else if (size != 1) {
      neighbours = neighbours && arranged.inner == 1;
      begun = true;
    }
  }
  if (!neighbours) {
    Dims kept;
    Dims reduced;
    for (const int64_t dim : arranged.order) (dims.contains(dim) ? reduced : kept).push_back(dim);
    kept.append(reduced.begin(), reduced.end());
    arranged.order = kept;
    arranged.outer *= std::exchange(arranged.inner, 1);
  }
  if (!neighbours || !tensor.IsDense() || tensor.dtype() != dtype) {
    arranged.tensor = context.EmptyStrided(dtype, tensor.sizes(),
                                           DenseStridesInOrder(tensor.sizes(), arranged.order));
    Copy(context, tensor, arranged.tensor);
  }
  return arranged;
}

// Has its dimensions in the same order in memory as the input.
Tensor EmptyResult(Context& context, const Arrangement& input, const ReducedDims& dims,
                   DType dtype) {
  Dims all_sizes = input.tensor.sizes();
  for (size_t dim = 0; dim < all_sizes.size(); ++dim) {
    if (dims.contains(dim)) all_sizes[dim] = 1;
  }
  const Dims all_strides = DenseStridesInOrder(all_sizes, input.order);
  Dims sizes;
  Dims strides;
  for (size_t dim = 0; dim < all_sizes.size(); ++dim) {
    if (dims.contains(dim) && !dims.keepdim()) continue;
    sizes.push_back(all_sizes[dim]);
    strides.push_back(all_strides[dim]);
  }
  return context.EmptyStrided(dtype, sizes, strides);
}

// Rows this short cannot fill a vector, so strips of them are turned into columns.
constexpr int64_t kShortRow = 16, kWidestTurned = 4;

void FoldShortRows(const ReduceLoop& loop, const void* reducer, Lanes rows) {
  constexpr int64_t kStrip = Lanes::kMaxColumns;
  alignas(64) std::byte columns[kShortRow * kStrip * kWidestTurned];
  const int64_t size = ElementSize(loop.input), row_size = rows.length * size;
  auto* const from = static_cast<std::byte*>(const_cast<void*>(rows.input));
  auto* const to = static_cast<std::byte*>(rows.output);
  for (int64_t first = 0; first < rows.count; first += kStrip) {
    const int64_t count = std::min(kStrip, rows.count - first);
    CopyGrid({loop.input, from + first * row_size, size, row_size},
             {loop.input, columns, kStrip * size, size}, rows.length, count);
    loop.run(reducer, {columns, to + first * ElementSize(loop.output), count, rows.length, kStrip});
  }
}

void Fold(Context& context, const ReduceLoop& loop, const void* reducer, const Arrangement& input,
          int64_t length, const Tensor& result) {
  const std::byte* const from = input.tensor.bytes();
  std::byte* const to = result.mutable_bytes();
  const bool has_short_rows = input.inner <= 1 && length > 1 && length <= kShortRow &&
                              result.numel() > kShortRow &&
                              ElementSize(loop.input) <= kWidestTurned;
  const auto run = [&](int64_t first, int64_t lane, int64_t count, int64_t stride) {
    context.CheckInterrupt();
    const Lanes lanes = {from + first * ElementSize(loop.input),
                         to + lane * ElementSize(loop.output), count, length, stride};
    has_short_rows ? FoldShortRows(loop, reducer, lanes) : loop.run(reducer, lanes);
  };
  const int64_t grain = 1 + StridedLoop::kDefaultGrain / std::max<int64_t>(length, 1);
  if (input.inner <= 1 || length == 0) {
    context.threads().ParallelRanges(result.numel(), grain, [&](int64_t begin, int64_t end) {
      for (int64_t count; begin < end; begin += count) {
        count = std::min(end - begin, grain);
        run(begin * length, begin, count, 1);
      }
    });
    return;
  }
  const int64_t width = std::min(input.inner, Lanes::kMaxColumns);
  const int64_t strips = DivideRoundingUp(input.inner, width);
  context.threads().ParallelRanges(input.outer * strips, 1 + grain / width,
                                   [&](int64_t begin, int64_t end) {
                                     for (int64_t strip = begin; strip < end; ++strip) {
                                       const int64_t lane = strip / strips * input.inner;
                                       const int64_t column = strip % strips * width;
                                       run(lane * length + column, lane + column,
                                           std::min(width, input.inner - column), input.inner);
                                     }
                                   });
}

}  // namespace

ReducedDims::ReducedDims(const Tensor& tensor, const std::optional<Dims>& dims, bool keepdim)
    : keepdim_(keepdim) {
  if (!dims || dims->empty()) {
    reduced_.set();
  } else {
    for (const int64_t given : *dims) {
      const int64_t dim = WrapDim(given, tensor.rank());
      MRT_CHECK(!reduced_[dim], "dimension ", dim, " appears twice in ", *dims);
      reduced_[dim] = true;
    }
  }
  for (int64_t dim = 0; dim < tensor.rank(); ++dim) {
    if (reduced_[dim]) length_ *= tensor.sizes()[dim];
  }
}

void ReducedDims::CheckNotEmpty() const {
  MRT_CHECK(length_ > 0, "this reduction has no value over a dimension of size 0");
}

Tensor RunReduce(Context& context, const Tensor& tensor, const ReducedDims& dims,
                 DType result_dtype, std::span<const ReduceLoop> loops, const void* reducer) {
  const auto loop = std::ranges::find_if(
      loops, [&](const ReduceLoop& loop) { return CanComputeIn(loop.input, tensor.dtype()); });
  MRT_REQUIRE(loop != loops.end(), kUnsupported, "not implemented for ", tensor.dtype(),
              " tensors");
  const Arrangement input = Arrange(context, tensor, dims, loop->input);
  Tensor folded = EmptyResult(context, input, dims, loop->output);
  Fold(context, *loop, reducer, input, dims.length(), folded);
  // PyTorch's reductions give row-major results, and models go on to view them as such.
  if (folded.IsContiguous() && folded.dtype() == result_dtype) {
    return folded.View(folded.sizes(), DenseStrides(folded.sizes()), 0);
  }
  Tensor result = context.Empty(result_dtype, folded.sizes());
  Copy(context, folded, result);
  return result;
}

}  // namespace mrt::ops
