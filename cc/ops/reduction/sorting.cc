// Sorting, and the operators that pick elements by their rank.
#include "cc/ops/reduction/sorting.h"

#include "cc/kernels/rows.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/reduction/lane.h"
#include "cc/ops/reduction/order_keys.h"
#include "cc/ops/shape/gather.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using Picks = std::tuple<Tensor, Tensor>;

// Returns the first of the picks, which are neighbours.
using Picker = FunctionRef<const Ranked*(Lane& lane)>;

int64_t LengthAlong(const Tensor& self, int64_t dim) {
  dim = WrapDim(dim, self.rank());
  return self.rank() == 0 ? 1 : self.size(dim);
}

// Fills `indices` with places in the row-major `lanes`. Neither is empty.
using Chooser = FunctionRef<void(const Tensor& lanes, const Tensor& indices)>;

void ChooseByKeys(Context& context, const Tensor& lanes, const Tensor& indices, bool descending,
                  Picker pick) {
  const int64_t length = lanes.size(-1), count = indices.size(-1);
  const Tensor keys = OrderKeys(context, ViewAsStored(lanes));
  context.threads().ParallelRanges(
      indices.numel() / count, 1 + 4096 / length, [&](int64_t begin, int64_t end) {
        Lane lane(context, length, descending);
        Pacer pacer(context);
        for (int64_t number = begin; number < end; ++number) {
          lane.MoveTo(keys.data<int64_t>() + number * length);
          const Ranked* picks = pick(lane);
          int64_t* index = indices.mutable_data<int64_t>() + number * count;
          pacer.Repeat(count, [&](int64_t i) { index[i] = picks[i].index; });
        }
      });
}

// The k largest floats lie in the k chunks whose own largest come first, so that most elements are
// only seen in vectors.
constexpr int64_t kChunksPerPick = 4, kLeastChunk = 32;

void ChooseLargestFloats(Context& context, const Tensor& lanes, const Tensor& indices) {
  const int64_t length = lanes.size(-1), count = indices.size(-1);
  const int64_t size = length / (kChunksPerPick * count), chunks = DivideRoundingUp(length, size);
  context.threads().ParallelRanges(
      indices.numel() / count, 1 + 32768 / length, [&](int64_t begin, int64_t end) {
        const Scratch<Ranked> peaks = context.AllocateScratch<Ranked>(chunks),
                              kept = context.AllocateScratch<Ranked>(count * size);
        Pacer pacer(context);
        const auto less = pacer.Counting(std::less<>());
        for (int64_t number = begin; number < end; ++number) {
          const float* lane = lanes.data<float>() + number * length;
          for (int64_t i = 0; i < chunks; ++i)
            peaks[i] = {
                ~OrderKey(kernels::RowMax(lane + i * size, std::min(size, length - i * size))),
                i * size};
          std::nth_element(&peaks[0], &peaks[count - 1], &peaks[chunks], less);
          const float bar = kernels::RowMax(lane + peaks[count - 1].index,
                                            std::min(size, length - peaks[count - 1].index));
          Ranked* last = kept.data();
          for (const Ranked& peak : std::span(peaks.data(), count)) {
            pacer.Repeat(std::min(size, length - peak.index), [&](int64_t i) {
              if (!(lane[peak.index + i] < bar)) [[unlikely]]
                *last++ = {~OrderKey(lane[peak.index + i]), peak.index + i};
            });
          }
          std::partial_sort(kept.data(), &kept[count], last, less);
          for (int64_t i = 0; i < count; ++i)
            indices.mutable_data<int64_t>()[number * count + i] = kept[i].index;
        }
      });
}

// Picks `count` elements from each lane along `dim`.
Picks PickWith(Context& context, const Tensor& self, int64_t dim, int64_t count, Chooser choose) {
  const Tensor lanes =
      Contiguous(context, self.rank() == 0 ? Unsqueeze(self, 0) : MoveDim(self, dim, -1));
  Dims sizes = lanes.sizes();
  sizes.back() = count;
  const Tensor values = NewEmpty(context, self, sizes);
  const Tensor indices = context.Empty(DType::kInt64, sizes);
  Dims origin_strides = lanes.strides();
  origin_strides.back() = 0;
  if (indices.numel() > 0) {
    choose(lanes, indices);
    GatherAtOffsets(context, lanes.View(sizes, origin_strides, lanes.offset()), indices, values);
  }
  const auto restore = [&](const Tensor& picked) {
    if (self.rank() == 0) return count == 1 ? Squeeze(picked, 0) : picked;
    const Tensor moved = Contiguous(context, MoveDim(picked, -1, dim));
    return moved.View(moved.sizes(), DenseStrides(moved.sizes()), 0);
  };
  return {restore(values), restore(indices)};
}

Picks Pick(Context& context, const Tensor& self, int64_t dim, int64_t count, bool descending,
           Picker pick) {
  return PickWith(context, self, dim, count, [&](const Tensor& lanes, const Tensor& indices) {
    ChooseByKeys(context, lanes, indices, descending, pick);
  });
}

Picks PickOne(Context& context, const Tensor& self, int64_t dim, bool keepdim, Picker pick) {
  MRT_CHECK(LengthAlong(self, dim) > 0, "dimension ", dim, " of ", self, " has no element to pick");
  const auto [values, indices] = Pick(context, self, dim, 1, false, pick);
  if (keepdim || self.rank() == 0) return {values, indices};
  return {Squeeze(values, dim), Squeeze(indices, dim)};
}

Picks KthValue(Context& context, const Tensor& self, int64_t k, int64_t dim, bool keepdim) {
  MRT_CHECK(k >= 1 && k <= LengthAlong(self, dim), "k = ", k, " is out of range for dimension ",
            dim, " of ", self);
  return PickOne(context, self, dim, keepdim, [k](Lane& lane) { return lane.Nth(k - 1); });
}

// The lower of the two middle elements.
template <bool kSkipNan>
Picks MedianAlong(Context& context, const Tensor& self, int64_t dim, bool keepdim) {
  return PickOne(context, self, dim, keepdim, [&](Lane& lane) {
    const int64_t nans = IsFloating(self.dtype()) ? lane.Count(OrderKey(kNaN)) : 0;
    if (!kSkipNan && nans > 0) return lane.Find(OrderKey(kNaN));
    return lane.Nth(std::max<int64_t>(lane.length() - nans - 1, 0) / 2);
  });
}

template <bool kSkipNan>
Tensor Median(Context& context, const Tensor& self) {
  if (self.numel() == 0) return Full(context, self.dtype(), {}, kNaN);
  return std::get<0>(MedianAlong<kSkipNan>(context, Reshape(context, self, {-1}), 0, false));
}

// The last occurrence of the smallest of the most frequent values.
constexpr auto kMostFrequent = [](Lane& lane) {
  Ranked *begin = lane.Sorted(), *end = begin + lane.length(), *best = begin;
  int64_t most = 0;
  for (Ranked* element = begin; element < end; ++element) {
    if (element->key != begin->key) begin = element;
    if (element - begin > most) {
      most = element - begin;
      best = element;
    }
  }
  return best;
};

// Unlike the other picks, these lie in memory as `self` does.
Picks SortInLayout(Context& context, const Tensor& self, int64_t dim, bool descending) {
  const auto laid_out = [&](const Tensor& row_major) {
    if (self.IsContiguous()) return row_major;
    Tensor result = context.EmptyLike(self, row_major.dtype());
    Copy(context, row_major, result);
    return result;
  };
  const auto [values, indices] = Sort(context, self, dim, descending);
  return {laid_out(values), laid_out(indices)};
}

}  // namespace

Picks Sort(Context& context, const Tensor& self, int64_t dim, bool descending) {
  return Pick(context, self, dim, LengthAlong(self, dim), descending,
              [](Lane& lane) { return lane.Sorted(); });
}

Picks TopK(Context& context, const Tensor& self, int64_t k, int64_t dim, bool largest) {
  MRT_CHECK(k >= 0 && k <= LengthAlong(self, dim), "k = ", k, " is out of range for dimension ",
            dim, " of ", self);
  if (largest && self.dtype() == DType::kFloat32 &&
      k <= LengthAlong(self, dim) / (kChunksPerPick * kLeastChunk)) {
    return PickWith(context, self, dim, k, [&](const Tensor& lanes, const Tensor& indices) {
      ChooseLargestFloats(context, lanes, indices);
    });
  }
  return Pick(context, self, dim, k, largest, [k](Lane& lane) { return lane.First(k); });
}

MRT_OPERATOR("aten::sort", SortInLayout);
MRT_OPERATOR("aten::sort.stable",
             [](Context& context, const Tensor& self, Ignored, int64_t dim, bool descending) {
               return SortInLayout(context, self, dim, descending);
             });
MRT_OPERATOR("aten::argsort",
             [](Context& context, const Tensor& self, int64_t dim, bool descending) {
               return std::get<1>(SortInLayout(context, self, dim, descending));
             });
MRT_OPERATOR("aten::argsort.stable",
             [](Context& context, const Tensor& self, Ignored, int64_t dim, bool descending) {
               return std::get<1>(SortInLayout(context, self, dim, descending));
             });
MRT_OPERATOR("aten::msort", [](Context& context, const Tensor& self) {
  return std::get<0>(SortInLayout(context, self, 0, false));
});
MRT_OPERATOR("aten::topk",
             [](Context& context, const Tensor& self, int64_t k, int64_t dim, bool largest,
                Ignored /*sorted*/) { return TopK(context, self, k, dim, largest); });

MRT_OPERATOR("aten::kthvalue", KthValue);
MRT_OPERATOR("aten::median", Median<false>);
MRT_OPERATOR("aten::nanmedian", Median<true>);
MRT_OPERATOR("aten::median.dim", MedianAlong<false>);
MRT_OPERATOR("aten::nanmedian.dim", MedianAlong<true>);
MRT_OPERATOR("aten::mode", [](Context& context, const Tensor& self, int64_t dim, bool keepdim) {
  return PickOne(context, self, dim, keepdim, kMostFrequent);
});

}  // namespace mrt::ops
