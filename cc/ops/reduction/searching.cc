// Binary search in sorted tensors.
#include "cc/ops/copy/convert.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/engine/operand.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/reduction/order_keys.h"
#include "cc/ops/reduction/sorting.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Sorted sequences along the last dimension. They are read where they lie, an element at a time, so
// that a search takes time in the logarithm of their length.
class Sequences {
 public:
  // Elements are compared as `dtype`.
  Sequences(const Tensor& elements, const std::optional<Tensor>& sorter, DType dtype)
      : elements_(elements),
        sorter_(sorter),
        is_float_(IsFloating(dtype)),
        round_(elements.dtype() == dtype ? nullptr : Converter(elements.dtype(), dtype)),
        widen_(Converter(dtype, is_float_ ? DType::kFloat64 : DType::kInt64)) {
    MRT_CHECK(!sorter || (sorter->sizes() == elements.sizes() && sorter->dtype() == DType::kInt64),
              "the sorter must be an int64 tensor of shape ", elements.sizes(), ", not ", *sorter);
  }

  // Unlike std::partition_point, this is defined for a sequence that is not sorted after all.
  int64_t CountBefore(int64_t sequence, int64_t key, bool with_equals) const {
    const std::byte* first = Start(elements_, sequence);
    const auto* order =
        sorter_ ? reinterpret_cast<const int64_t*>(Start(*sorter_, sequence)) : nullptr;
    const int64_t length = elements_.sizes().back();
    const int64_t stride = elements_.strides().back() * elements_.element_size();
    int64_t low = 0;
    for (int64_t high = length; low < high;) {
      const int64_t middle = low + (high - low) / 2;
      const int64_t index = order ? order[middle * sorter_->strides().back()] : middle;
      MRT_CHECK(index >= 0 && index < length, "the sorter's index ", index, " is out of range");
      const int64_t found = KeyAt(first + index * stride);
      if (found < key || (with_equals && found == key)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  static const std::byte* Start(const Tensor& tensor, int64_t sequence) {
    int64_t offset = 0;
    for (int64_t dim = tensor.rank() - 2; sequence > 0; sequence /= tensor.sizes()[dim--])
      offset += sequence % tensor.sizes()[dim] * tensor.strides()[dim];
    return tensor.bytes() + offset * tensor.element_size();
  }

  int64_t KeyAt(const std::byte* element) const {
    if (!round_ && elements_.dtype() == DType::kFloat32)
      return OrderKey(*reinterpret_cast<const float*>(element));
    alignas(8) std::byte rounded[8], wide[8];
    if (round_) round_(element, 0, rounded, 0, 1);
    widen_(round_ ? rounded : element, 0, wide, 0, 1);
    return is_float_ ? OrderKey(std::bit_cast<double>(wide)) : std::bit_cast<int64_t>(wide);
  }

  Tensor elements_;
  std::optional<Tensor> sorter_;
  bool is_float_;
  ConvertRun round_;
  ConvertRun widen_;
};

// The same probes, in keys that were made beforehand. They compile to no branch but the loop's.
int64_t CountKeysBefore(const int64_t* keys, int64_t length, int64_t key, bool with_equals) {
  int64_t low = 0;
  while (length > 0) {
    const int64_t half = length / 2, found = keys[low + half];
    const int64_t goes_up = (found < key) | (with_equals & (found == key));
    low += -goes_up & (half + 1);
    length = (length - goes_up) / 2;
  }
  return low;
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
  const Sequences table(sequences, sorter, dtype);

  const Tensor places = context.Empty(DType::kInt64, wanted.sizes());
  const int64_t per_sequence = sizes.size() == 1 ? wanted.numel() : wanted.size(-1);
  right = right || side == "right";
  const bool repays_keys = !sorter && sequences.numel() <= wanted.numel();
  const Tensor keys = repays_keys ? OrderKeys(context, ToDType(context, sequences, dtype)) : wanted;
  const int64_t *needle = wanted.data<int64_t>(), *first_key = keys.data<int64_t>();
  int64_t* place = places.mutable_data<int64_t>();
  Pacer pacer(context);
  for (int64_t sequence = 0; sequence * per_sequence < wanted.numel(); ++sequence) {
    pacer.Repeat(per_sequence, [&, length = sizes.back()](int64_t) {
      const int64_t key = *needle++;
      const bool with_equals = right || IsNanKey(key, dtype);
      *place++ = repays_keys
                     ? CountKeysBefore(first_key + sequence * length, length, key, with_equals)
                     : table.CountBefore(sequence, key, with_equals);
    });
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
  if (elements.is_tensor() && !candidates.is_tensor())
    return Contiguous(context, (invert ? Ne : Eq)(context, elements, candidates));
  const DType dtype = CommonDType({elements, candidates});
  const Tensor wanted = OrderKeys(context, ToTensor(context, elements, dtype));
  const Tensor keys = OrderKeys(context, ToTensor(context, candidates, dtype));
  const Tensor sorted = std::get<0>(Sort(context, Reshape(context, keys, {keys.numel()})));
  const int64_t* first = sorted.data<int64_t>();
  Tensor found = context.Empty(DType::kBool, wanted.sizes());
  std::transform(wanted.data<int64_t>(), wanted.data<int64_t>() + wanted.numel(),
                 found.mutable_data<bool>(), [&, pacer = Pacer(context)](int64_t key) mutable {
                   pacer.Count();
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
