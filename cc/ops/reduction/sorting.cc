// Sorting, and the operators that pick elements by their rank.
#include "cc/ops/reduction/sorting.h"

#include <cstring>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/reduction/order_keys.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using Picks = std::tuple<Tensor, Tensor>;

struct Ranked {
  bool operator<(const Ranked& other) const {
    return key != other.key ? key < other.key : index < other.index;
  }

  int64_t key;
  int64_t index;
};

// Rearranges a lane so that the picks are neighbours, and returns the first of them.
using Picker = FunctionRef<Ranked*(Pacer& pacer, Ranked* begin, Ranked* end)>;

int64_t LengthAlong(const Tensor& self, int64_t dim) {
  dim = WrapDim(dim, self.rank());
  return self.rank() == 0 ? 1 : self.size(dim);
}

// Picks `count` elements from each lane along `dim`.
Picks Pick(Context& context, const Tensor& self, int64_t dim, int64_t count, bool descending,
           Picker pick) {
  const int64_t length = LengthAlong(self, dim);
  const Tensor lanes =
      Contiguous(context, self.rank() == 0 ? Unsqueeze(self, 0) : MoveDim(self, dim, -1));
  Dims sizes = lanes.sizes();
  sizes.back() = count;
  const Tensor values = NewEmpty(context, self, sizes);
  const Tensor indices = context.Empty(DType::kInt64, sizes);
  const Tensor keys = OrderKeys(context, ViewAsStored(lanes));
  const int64_t size = self.element_size();
  const int64_t lane_count = count == 0 ? 0 : values.numel() / count;
  const int64_t grain = 1 + 4096 / std::max<int64_t>(length, 1);
  context.threads().ParallelRanges(lane_count, grain, [&](int64_t begin, int64_t end) {
    const Scratch<Ranked> ranked = context.AllocateScratch<Ranked>(length);
    Pacer pacer(context);
    for (int64_t lane = begin; lane < end; ++lane) {
      const int64_t* key = keys.data<int64_t>() + lane * length;
      pacer.Repeat(length, [&](int64_t i) { ranked[i] = {descending ? ~key[i] : key[i], i}; });
      const Ranked* picks = pick(pacer, ranked.data(), ranked.data() + length);
      const std::byte* from = lanes.bytes() + lane * length * size;
      std::byte* to = values.mutable_bytes() + lane * count * size;
      int64_t* index = indices.mutable_data<int64_t>() + lane * count;
      pacer.Repeat(count, [&](int64_t i) {
        index[i] = picks[i].index;
        std::memcpy(to + i * size, from + index[i] * size, size);
      });
    }
  });
  const auto restore = [&](const Tensor& picked) {
    if (self.rank() == 0) return count == 1 ? Squeeze(picked, 0) : picked;
    const Tensor moved = Contiguous(context, MoveDim(picked, -1, dim));
    return moved.View(moved.sizes(), DenseStrides(moved.sizes()), 0);
  };
  return {restore(values), restore(indices)};
}

Picks PickOne(Context& context, const Tensor& self, int64_t dim, bool keepdim, Picker pick) {
  MRT_CHECK(LengthAlong(self, dim) > 0, "dimension ", dim, " of ", self, " has no element to pick");
  const auto [values, indices] = Pick(context, self, dim, 1, false, pick);
  if (keepdim || self.rank() == 0) return {values, indices};
  return {Squeeze(values, dim), Squeeze(indices, dim)};
}

constexpr auto kSortLane = [](Pacer& pacer, Ranked* begin, Ranked* end) {
  std::sort(begin, end, pacer.Counting(std::less<Ranked>()));
  return begin;
};

Ranked* Nth(Pacer& pacer, Ranked* begin, int64_t n, Ranked* end) {
  std::nth_element(begin, begin + n, end, pacer.Counting(std::less<Ranked>()));
  return begin + n;
}

Picks KthValue(Context& context, const Tensor& self, int64_t k, int64_t dim, bool keepdim) {
  MRT_CHECK(k >= 1 && k <= LengthAlong(self, dim), "k = ", k, " is out of range for dimension ",
            dim, " of ", self);
  return PickOne(context, self, dim, keepdim, [k](Pacer& pacer, Ranked* begin, Ranked* end) {
    return Nth(pacer, begin, k - 1, end);
  });
}

// The lower of the two middle elements.
template <bool kSkipNan>
Picks MedianAlong(Context& context, const Tensor& self, int64_t dim, bool keepdim) {
  const auto is_nan = [&](Ranked element) { return IsNanKey(element.key, self.dtype()); };
  return PickOne(context, self, dim, keepdim, [&](Pacer& pacer, Ranked* begin, Ranked* end) {
    const int64_t numbers = end - begin - std::count_if(begin, end, is_nan);
    if (!kSkipNan && numbers < end - begin) return std::find_if(begin, end, is_nan);
    return Nth(pacer, begin, std::max<int64_t>(numbers - 1, 0) / 2, end);
  });
}

template <bool kSkipNan>
Tensor Median(Context& context, const Tensor& self) {
  if (self.numel() == 0) return Full(context, self.dtype(), {}, kNaN);
  return std::get<0>(MedianAlong<kSkipNan>(context, Reshape(context, self, {-1}), 0, false));
}

// The last occurrence of the smallest of the most frequent values.
constexpr auto kMostFrequent = [](Pacer& pacer, Ranked* begin, Ranked* end) {
  Ranked* best = kSortLane(pacer, begin, end);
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
  return Pick(context, self, dim, LengthAlong(self, dim), descending, kSortLane);
}

Picks TopK(Context& context, const Tensor& self, int64_t k, int64_t dim, bool largest) {
  MRT_CHECK(k >= 0 && k <= LengthAlong(self, dim), "k = ", k, " is out of range for dimension ",
            dim, " of ", self);
  return Pick(context, self, dim, k, largest, [k](Pacer& pacer, Ranked* begin, Ranked* end) {
    // A small heap rejects most elements with one comparison.
    if (k > (end - begin) / 64) return kSortLane(pacer, begin, Nth(pacer, begin, k - 1, end));
    std::partial_sort(begin, begin + k, end, pacer.Counting(std::less<Ranked>()));
    return begin;
  });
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
