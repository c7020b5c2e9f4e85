// Operators that make up their own indices.
#include <algorithm>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using OptionalInt = std::optional<int64_t>;

void CheckPromisedSize(int64_t size, OptionalInt promised) {
  MRT_CHECK(size == promised.value_or(size), "the repeats add up to ", size,
            ", not to the output size ", *promised);
}

// Each position, as many times as `repeats` says there.
Tensor RepeatedPositions(Context& context, const Tensor& repeats, OptionalInt output_size) {
  MRT_CHECK(repeats.rank() == 1, "expected a vector of repeats, but got ", repeats);
  const Tensor dense = AsIndices(context, repeats);
  const std::span counts(dense.data<int64_t>(), dense.numel());
  int64_t total = 0;
  for (const int64_t count : counts) {
    MRT_CHECK(count >= 0, "an element cannot be repeated ", count, " times");
    total = CheckedAdd(total, count);
  }
  CheckPromisedSize(total, output_size);
  const Tensor positions = context.Empty(DType::kInt64, {total});
  int64_t* next = positions.mutable_data<int64_t>();
  for (int64_t i = 0; i < std::ssize(counts); ++i) next = std::fill_n(next, counts[i], i);
  return ToDType(context, positions, repeats.dtype());
}

int64_t Binomial(int64_t n, int64_t k) {
  if (k > n) return 0;
  int64_t ways = 1;
  for (int64_t i = 0; i < std::min(k, n - k); ++i) ways = CheckedMul(ways, n - i) / (i + 1);
  return ways;
}

Tensor Combinations(Context& context, const Tensor& self, int64_t length, bool with_replacement) {
  MRT_CHECK(self.rank() == 1 && length >= 0, "there are no combinations of ", length, " from ",
            self);
  if (length == 0) return NewEmpty(context, self, {0});
  // Each index is at least `gap` above the one before it.
  const int64_t gap = with_replacement ? 0 : 1;
  const int64_t size = self.numel();
  const int64_t count = Binomial(with_replacement ? CheckedAdd(size, length - 1) : size, length);
  const Tensor indices = context.Empty(DType::kInt64, {count, length});
  int64_t* row = indices.mutable_data<int64_t>();
  for (int64_t made = 0; made < count; ++made, row += length) {
    int64_t moved = 0;
    row[0] = 0;
    if (made > 0) {
      std::copy_n(row - length, length, row);
      moved = length - 1;
      while (row[moved] + gap * (length - 1 - moved) == size - 1) --moved;
      ++row[moved];
    }
    for (int64_t i = moved + 1; i < length; ++i) row[i] = row[i - 1] + gap;
  }
  return Take(context, self, indices);
}

}  // namespace

Tensor RepeatInterleave(Context& context, const Tensor& self, int64_t repeats, int64_t dim) {
  MRT_CHECK(repeats >= 0, "an element cannot be repeated ", repeats, " times");
  dim = WrapDim(dim, self.rank());
  Dims shape(self.rank() + 1, -1);
  const Tensor widened = Unsqueeze(self, dim + 1);
  shape[dim + 1] = repeats;
  return Flatten(context, Clone(context, Expand(widened, shape), MemoryFormat::kRowMajor), dim,
                 dim + 1);
}

MRT_OPERATOR("aten::repeat_interleave.Tensor", RepeatedPositions);
MRT_OPERATOR("aten::combinations", Combinations);

MRT_OPERATOR("aten::repeat_interleave.self_int", [](Context& context, const Tensor& self,
                                                    int64_t repeats, OptionalInt dim,
                                                    OptionalInt output_size) {
  Tensor result =
      RepeatInterleave(context, dim ? self : Flatten(context, self), repeats, dim.value_or(0));
  CheckPromisedSize(result.size(dim.value_or(0)), output_size);
  return result;
});

MRT_FACTS("aten::repeat_interleave.self_int", [](const Inputs& inputs) {
  return inputs.Constant(2).is_none() ? KeepsDType(inputs) : KeepsRank(inputs);
});

MRT_OPERATOR("aten::repeat_interleave.self_Tensor",
             [](Context& context, const Tensor& self, const Tensor& repeats, OptionalInt dim,
                OptionalInt output_size) {
               const Tensor source = dim ? self : Flatten(context, self);
               const Tensor counts = repeats.BroadcastTo({source.size(dim.value_or(0))});
               return IndexSelect(context, source, dim.value_or(0),
                                  RepeatedPositions(context, counts, output_size));
             });

}  // namespace mrt::ops
