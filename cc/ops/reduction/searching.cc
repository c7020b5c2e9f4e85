// Binary search in sorted tensors.
#include "cc/ops/engine/copy.h"
#include "cc/ops/engine/operand.h"
#include "cc/ops/reduction/order_keys.h"
#include "cc/ops/reduction/sorting.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Unlike std::partition_point, this is defined for a sequence that is not sorted after all.
int64_t CountBefore(const int64_t* sequence, int64_t length, int64_t key, bool with_equals) {
  int64_t low = 0;
  for (int64_t high = length; low < high;) {
    const int64_t middle = low + (high - low) / 2;
    if (sequence[middle] < key || (with_equals && sequence[middle] == key)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

Tensor Reordered(Context& context, const Tensor& keys, const Tensor& sorter) {
  MRT_CHECK(sorter.sizes() == keys.sizes() && sorter.dtype() == DType::kInt64,
            "the sorter must be an int64 tensor of shape ", keys.sizes(), ", not ", sorter);
  Tensor reordered = Clone(context, sorter, MemoryFormat::kRowMajor);
  int64_t* const data = reordered.mutable_data<int64_t>();
  const int64_t length = keys.size(-1);
  for (int64_t i = 0; i < keys.numel(); ++i) {
    MRT_CHECK(data[i] >= 0 && data[i] < length, "the sorter's index ", data[i], " is out of range");
    data[i] = keys.data<int64_t>()[i - i % length + data[i]];
  }
  return reordered;
}

Tensor SearchSorted(Context& context, const Tensor& sequences, const Operand& needles,
                    bool as_int32, bool right, std::optional<std::string_view> side,
                    const std::optional<Tensor>& sorter) {
  MRT_CHECK(!side || side == "right" || (side == "left" && !right),
            "side must be 'left' or 'right', and agree with `right`");
  const DType dtype = CommonDType({sequences, needles});
  const Tensor wanted = OrderKeys(context, ToTensor(context, needles, dtype));
  const Dims& sizes = sequences.sizes();
  MRT_CHECK(
      sizes.size() == 1 || (sizes.size() > 1 && wanted.rank() == sequences.rank() &&
                            std::equal(sizes.begin(), sizes.end() - 1, wanted.sizes().begin())),
      "cannot search ", sequences, " for values of shape ", wanted.sizes());
  Tensor keys = OrderKeys(context, ToDType(context, sequences, dtype));
  if (sorter) keys = Reordered(context, keys, *sorter);

  const Tensor places = context.Empty(DType::kInt64, wanted.sizes());
  const int64_t length = sizes.back();
  const int64_t per_sequence = sizes.size() == 1 ? wanted.numel() : wanted.size(-1);
  right = right || side == "right";
  for (int64_t i = 0; i < wanted.numel(); ++i) {
    const int64_t key = wanted.data<int64_t>()[i];
    const int64_t* sequence = keys.data<int64_t>() + i / per_sequence * length;
    places.mutable_data<int64_t>()[i] =
        CountBefore(sequence, length, key, right || IsNanKey(key, dtype));
  }
  return as_int32 ? ToDType(context, places, DType::kInt32) : places;
}

Tensor Bucketize(Context& context, const Operand& self, const Tensor& boundaries, bool as_int32,
                 bool right) {
  MRT_CHECK(boundaries.rank() == 1, "the boundaries must be a vector, not ", boundaries);
  return SearchSorted(context, boundaries, self, as_int32, right, std::nullopt, std::nullopt);
}

Tensor IsIn(Context& context, const Operand& elements, const Operand& candidates,
            Ignored /*assume_unique*/, bool invert) {
  const DType dtype = CommonDType({elements, candidates});
  const Tensor wanted = OrderKeys(context, ToTensor(context, elements, dtype));
  const Tensor keys = OrderKeys(context, ToTensor(context, candidates, dtype));
  const Tensor sorted = std::get<0>(Sort(context, Reshape(context, keys, {keys.numel()})));
  const int64_t* first = sorted.data<int64_t>();
  Tensor found = context.Empty(DType::kBool, wanted.sizes());
  std::transform(wanted.data<int64_t>(), wanted.data<int64_t>() + wanted.numel(),
                 found.mutable_data<bool>(), [&](int64_t key) {
                   return invert != (!IsNanKey(key, dtype) &&
                                     std::binary_search(first, first + sorted.numel(), key));
                 });
  return found;
}

}  // namespace

MRT_OPERATOR("aten::searchsorted.{Tensor,Scalar}", SearchSorted);
MRT_OPERATOR("aten::bucketize.{Tensor,Scalar}", Bucketize);
MRT_OPERATOR("aten::isin.{Tensor_Tensor,Tensor_Scalar,Scalar_Tensor}", IsIn);

}  // namespace mrt::ops
