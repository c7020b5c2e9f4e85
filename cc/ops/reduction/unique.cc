#include <span>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/reduction/order_keys.h"
#include "cc/ops/reduction/sorting.h"
#include "cc/ops/shape/gather.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// The distinct slices, the group that each slice falls in, and the size of each group.
using Groups = std::tuple<Tensor, Tensor, Tensor>;

// Groups equal slices along the first dimension: all of them, or only neighbours.
Groups GroupSlices(Context& context, const Tensor& tensor, bool consecutive) {
  const int64_t count = tensor.size(0);
  MRT_CHECK(count == 0 || tensor.numel() > 0, "the slices of ", tensor,
            " have no elements to compare");
  const int64_t width = count == 0 ? 0 : tensor.numel() / count;
  const Tensor slices = Contiguous(context, tensor);
  const Tensor keys = OrderKeys(context, slices);
  const auto keys_of = [&, data = keys.data<int64_t>()](int64_t slice) {
    return std::span(data + slice * width, width);
  };
  const auto same = [&](int64_t a, int64_t b) { return a == b && !IsNanKey(a, tensor.dtype()); };

  const Scratch<int64_t> order = context.AllocateScratch<int64_t>(count);
  Pacer pacer(context);
  pacer.Repeat(count, [&](int64_t i) { order[i] = i; });
  if (!consecutive && width == 1) {
    const Tensor sorted = std::get<1>(Sort(context, Flatten(context, keys)));
    std::copy_n(sorted.data<int64_t>(), count, order.data());
  } else if (!consecutive) {
    std::sort(order.data(), order.data() + count, [&](int64_t a, int64_t b) {
      pacer.Count(width);
      const auto [left, right] = std::ranges::mismatch(keys_of(a), keys_of(b));
      return left == keys_of(a).end() ? a < b : *left < *right;
    });
  }

  const Tensor inverse = context.Empty(DType::kInt64, {count});
  int64_t* const group_of = inverse.mutable_data<int64_t>();
  const Scratch<int64_t> starts = context.AllocateScratch<int64_t>(count + 1);
  int64_t groups = 0;
  for (int64_t i = 0; i < count; ++i) {
    pacer.Count(width);
    starts[groups] = i;
    groups += i == 0 || !std::ranges::equal(keys_of(order[i - 1]), keys_of(order[i]), same) ? 1 : 0;
    group_of[order[i]] = groups - 1;
  }
  starts[groups] = count;

  const Tensor counts = context.Empty(DType::kInt64, {groups});
  const Tensor offsets = context.Empty(DType::kInt64, {groups});
  pacer.Repeat(groups, [&, members = counts.mutable_data<int64_t>(),
                        firsts = offsets.mutable_data<int64_t>()](int64_t group) {
    members[group] = starts[group + 1] - starts[group];
    firsts[group] = order[starts[group]] * width;
  });
  Dims sizes = slices.sizes();
  sizes[0] = groups;
  const Tensor distinct = context.Empty(tensor.dtype(), sizes);
  if (groups > 0)
    GatherAtOffsets(context, Select(slices, 0, 0), ViewAlong(offsets, 0, slices.rank()), distinct);
  return {distinct, inverse, counts};
}

Groups UniqueAlong(Context& context, const Tensor& self, int64_t dim, bool consecutive) {
  MRT_CHECK(self.rank() > 0, "a 0-d tensor has no dimension ", dim);
  const auto [distinct, inverse, counts] = GroupSlices(context, MoveDim(self, dim, 0), consecutive);
  return {MoveDim(distinct, 0, dim), inverse, counts};
}

Groups UniqueElements(Context& context, const Tensor& self, bool consecutive, bool with_inverse,
                      bool with_counts) {
  const auto [distinct, inverse, counts] =
      GroupSlices(context, Reshape(context, self, {self.numel()}), consecutive);
  const auto nothing = [&] { return context.Empty(DType::kInt64, {0}); };
  return {distinct, with_inverse ? Reshape(context, inverse, self.sizes()) : nothing(),
          with_counts ? counts : nothing()};
}

}  // namespace

MRT_OPERATOR("aten::_unique",
             [](Context& context, const Tensor& self, Ignored /*sorted*/, bool with_inverse) {
               const auto [distinct, inverse, counts] =
                   UniqueElements(context, self, false, with_inverse, false);
               return std::tuple(distinct, inverse);
             });
MRT_OPERATOR("aten::_unique2", [](Context& context, const Tensor& self, Ignored /*sorted*/,
                                  bool with_inverse, bool with_counts) {
  return UniqueElements(context, self, false, with_inverse, with_counts);
});
MRT_OPERATOR("aten::unique_consecutive", [](Context& context, const Tensor& self, bool with_inverse,
                                            bool with_counts, std::optional<int64_t> dim) {
  return dim ? UniqueAlong(context, self, *dim, true)
             : UniqueElements(context, self, true, with_inverse, with_counts);
});
MRT_OPERATOR("aten::unique_dim",
             [](Context& context, const Tensor& self, int64_t dim, Ignored, Ignored, Ignored) {
               return UniqueAlong(context, self, dim, false);
             });
MRT_OPERATOR("aten::unique_dim_consecutive",
             [](Context& context, const Tensor& self, int64_t dim, Ignored, Ignored) {
               return UniqueAlong(context, self, dim, true);
             });

}  // namespace mrt::ops
