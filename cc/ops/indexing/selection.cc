#include "cc/ops/indexing/selection.h"

#include <cstring>

#include "cc/ops/copy/copy.h"
#include "cc/ops/copy/strided_loop.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/shape/gather.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using Run = StridedLoop::Run;

// On one thread, since indices may repeat.
void ForEachSelected(Context& context, const Selection& selection, const Tensor& values,
                     FunctionRef<void(const Run&)> visit) {
  const bool shared = values.storage().get() == selection.origins.storage().get();
  const Tensor source = shared ? Clone(context, values) : values;
  StridedLoop(selection.origins.sizes())
      .Write(selection.origins)
      .Read(selection.offsets)
      .Read(source)
      .ForEachRun(context, visit, StridedLoop::kSerial);
}

std::byte* SelectedElement(const Run& run, int64_t i, int64_t size) {
  const int64_t offset = *reinterpret_cast<const int64_t*>(run.data[1] + i * run.strides[1]);
  return run.data[0] + i * run.strides[0] + offset * size;
}

// Whether the selected elements are neighbours in memory, as the values are.
bool IsSlice(const Run& run, int64_t size) {
  return run.strides[0] == size && run.strides[1] == 0 && run.strides[2] == size;
}

template <int64_t kSize>
void WriteRun(const Run& shared_run) {
  const Run run = shared_run;  // A local, which stores through byte pointers cannot change.
  if (IsSlice(run, kSize)) {
    std::memmove(SelectedElement(run, 0, kSize), run.data[2], run.count * kSize);
    return;
  }
  for (int64_t i = 0; i < run.count; ++i) {
    std::memcpy(SelectedElement(run, i, kSize), run.data[2] + i * run.strides[2], kSize);
  }
}

template <typename T, auto kCombine>
void CombineRun(const Run& run) {
  if (std::same_as<T, float> && IsSlice(run, sizeof(T))) {
    T* const elements = reinterpret_cast<T*>(SelectedElement(run, 0, sizeof(T)));
    return RunLoopOver<T>([elements, terms = reinterpret_cast<T*>(run.data[2]), count = run.count] {
      for (int64_t i = 0; i < count; ++i) elements[i] = kCombine(elements[i], terms[i]);
    });
  }
  for (int64_t i = 0; i < run.count; ++i) {
    T& element = *reinterpret_cast<T*>(SelectedElement(run, i, sizeof(T)));
    element = kCombine(element, *reinterpret_cast<const T*>(run.data[2] + i * run.strides[2]));
  }
}

// Other dtypes are combined in one of these four.
DType CombiningDType(DType dtype) {
  return IsComplex(dtype)    ? DType::kComplex128
         : IsFloating(dtype) ? ArithmeticDType(dtype)
                             : DType::kInt64;
}

void Accumulate(Context& context, const Selection& selection, const Tensor& values,
                Combine combine) {
  const auto loop =
      DispatchDType<float, double, int64_t, Complex128>(values.dtype(), [&]<typename T>() {
        if constexpr (!std::same_as<T, Complex128>) {
          if (combine == Combine::kMaximum) return CombineRun<T, kLarger>;
          if (combine == Combine::kMinimum) return CombineRun<T, kSmaller>;
        }
        MRT_CHECK(combine != Combine::kMaximum && combine != Combine::kMinimum,
                  "complex numbers have no order");
        return combine == Combine::kProduct ? &CombineRun<T, kTimes> : &CombineRun<T, kPlus>;
      });
  ForEachSelected(context, selection, values, loop);
}

Scalar Identity(Combine combine, DType dtype) {
  if (combine == Combine::kMaximum)
    return IsInteger(dtype) ? Scalar(INT64_MIN) : Scalar(-kInfinity);
  if (combine == Combine::kMinimum) return IsInteger(dtype) ? Scalar(INT64_MAX) : Scalar(kInfinity);
  return combine == Combine::kProduct ? 1 : 0;
}

Tensor Averaged(Context& context, const Tensor& sums, Selector select, bool include_self) {
  const Tensor counts = Full(context, DType::kInt64, sums.sizes(), include_self ? 1 : 0);
  Accumulate(context, select(counts), Full(context, DType::kInt64, {}, 1), Combine::kSum);
  const Tensor divisors = Maximum(context, counts, 1);
  if (!IsInteger(sums.dtype())) return Div(context, sums, divisors);
  return Map<int64_t>(context, [](int64_t a, int64_t b) { return FloorDiv(a, b); }, sums, divisors);
}

}  // namespace

Tensor AsIndices(Context& context, const Tensor& index) {
  MRT_CHECK(index.dtype() == DType::kInt64 || index.dtype() == DType::kInt32 || index.numel() == 0,
            "indices must be int64 or int32, not ", index);
  return Contiguous(context, ToDType(context, index, DType::kInt64));
}

Tensor OffsetsAlong(Context& context, const Tensor& self, int64_t dim, const Tensor& index,
                    Negative negative) {
  Dims distinct = index.sizes();
  for (int64_t i = 0; i < index.rank(); ++i) {
    if (index.strides()[i] == 0) distinct[i] = std::min<int64_t>(distinct[i], 1);
  }
  const Tensor indices = AsIndices(context, index.View(distinct, index.strides(), index.offset()));
  const int64_t size = self.size(dim);
  const int64_t stride = self.stride(dim);
  const int64_t lowest = negative == Negative::kRefused ? 0 : -size;
  Tensor offsets = context.Empty(DType::kInt64, distinct);
  int64_t* next = offsets.mutable_data<int64_t>();
  for (const int64_t at : std::span(indices.data<int64_t>(), indices.numel())) {
    MRT_CHECK(at >= lowest && at < size, "index ", at, " is out of range for dimension ", dim,
              " of ", self);
    *next++ = (at < 0 ? at + size : at) * stride;
  }
  return offsets;
}

Tensor Read(Context& context, const Selection& selection) {
  Tensor result = NewEmpty(context, selection.origins, selection.origins.sizes());
  GatherAtOffsets(context, selection.origins, selection.offsets, result);
  return result;
}

void Write(Context& context, const Selection& selection, const Tensor& values) {
  Tensor source = values;
  if (values.dtype() != selection.origins.dtype() || IsQuantized(values.dtype())) {
    source = NewEmpty(context, selection.origins, values.sizes());
    CopyValues(context, values, source);
  }
  const int64_t size = source.element_size();
  ForEachSelected(context, selection, source,
                  size == 1   ? &WriteRun<1>
                  : size == 2 ? &WriteRun<2>
                  : size == 4 ? &WriteRun<4>
                  : size == 8 ? &WriteRun<8>
                              : &WriteRun<16>);
}

Combine CombineNamed(std::string_view name) {
  if (name == "sum" || name == "add") return Combine::kSum;
  if (name == "prod" || name == "multiply") return Combine::kProduct;
  if (name == "amax" || name == "max") return Combine::kMaximum;
  if (name == "amin" || name == "min") return Combine::kMinimum;
  MRT_CHECK(name == "mean", "there is no reduction \"", name, "\"");
  return Combine::kMean;
}

Tensor Update(Context& context, const Tensor& self, Selector select, const Tensor& values,
              Combine combine, bool include_self) {
  MRT_CHECK(values.dtype() == self.dtype() || IsQuantized(self.dtype()), "cannot put ", values,
            " into ", self, ": their dtypes differ");
  CheckNoSelfOverlap(self);
  if (combine == Combine::kReplace) {
    Write(context, select(self), values);
    return self;
  }
  const DType dtype = CombiningDType(self.dtype());
  Tensor totals = ToDType(context, self, dtype);
  const Selection selection = select(totals);
  Tensor terms = ToDType(context, values, dtype);
  if (!include_self) {
    if (terms.storage().get() == totals.storage().get()) terms = Clone(context, terms);
    Write(context, selection, Full(context, dtype, {}, Identity(combine, dtype)));
  }
  Accumulate(context, selection, terms, combine);
  if (combine == Combine::kMean) totals = Averaged(context, totals, select, include_self);
  if (!totals.Is(self)) Copy(context, totals, self);
  return self;
}

Tensor ElementLike(Context& context, const Tensor& like, const Value& value) {
  const bool is_tensor = value.is(Value::kTensor);
  MRT_CHECK(!is_tensor || value.AsTensor().rank() == 0, "the value must be 0-d, not ", value);
  Tensor element = NewEmpty(context, like, {});
  FillValue(context, element, is_tensor ? Item(value.AsTensor()) : Scalar::From(value));
  return element;
}

}  // namespace mrt::ops
