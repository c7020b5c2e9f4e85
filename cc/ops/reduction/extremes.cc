#include "cc/ops/reduction/extremes.h"

#include "cc/kernels/rows.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/reduce.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

enum class End { kLargest, kSmallest };

template <End kEnd>
struct Extreme {
  template <typename T>
  T Identity() const {
    using Range = std::numeric_limits<T>;
    if constexpr (Range::has_infinity)
      return kEnd == End::kLargest ? -Range::infinity() : Range::infinity();
    return kEnd == End::kLargest ? Range::min() : Range::max();
  }
  auto Lift(auto element, int64_t) const { return element; }
  auto Merge(auto a, auto b) const {
    return kEnd == End::kLargest ? kLarger(a, b) : kSmaller(a, b);
  }
  template <typename T>
  T Finish(T extreme) const {
    return extreme;
  }
  float FoldRow(const float* row, int64_t length) const {
    return (kEnd == End::kLargest ? kernels::RowMax : kernels::RowMin)(row, length);
  }
};

// The engine hands a state of this size its elements in order, so the first of equals stays.
template <End kEnd>
struct PlaceOfExtreme {
  template <typename T>
  struct Best {
    T value;
    int64_t index;
  };

  template <typename T>
  Best<T> Identity() const {
    return {Extreme<kEnd>().template Identity<T>(), 0};
  }
  template <typename T>
  Best<T> Lift(T element, int64_t index) const {
    return {element, index};
  }
  template <typename T>
  Best<T> Merge(Best<T> best, Best<T> next) const {
    const bool holds = kEnd == End::kLargest ? best.value >= next.value : best.value <= next.value;
    return holds || IsNan(best.value) ? best : next;
  }
  template <typename T>
  int64_t Finish(Best<T> best) const {
    return best.index;
  }

  // Finding the value first, and then its place, is faster than keeping track of both.
  [[gnu::always_inline]] Best<float> FoldRow(const float* row, int64_t length) const {
    constexpr int64_t kBlock = 32;
    Best<float> best = Identity<float>();
    if (length < kBlock) {
      for (int64_t i = 0; i < length; ++i) best = Merge(best, {row[i], i});
      return best;
    }
    best.value = Extreme<kEnd>().FoldRow(row, length);
    const auto matches = [value = best.value](float x) { return x == value || IsNan(x); };
    for (; best.index + kBlock < length; best.index += kBlock) {
      int32_t count = 0;
#pragma clang loop unroll(disable)
      for (int64_t i = 0; i < kBlock; ++i) count += matches(row[best.index + i]) ? 1 : 0;
      if (count > 0) break;
    }
    while (best.index + 1 < length && !matches(row[best.index])) ++best.index;
    return best;
  }

  // With values and places in arrays of their own, the loop vectorises.
  template <typename T>
  [[gnu::always_inline]] void FoldColumns(const T* input, Best<T>* bests, Lanes lanes) const {
    T values[Lanes::kMaxColumns];
    int64_t places[Lanes::kMaxColumns];
    std::fill_n(places, lanes.count, 0);
    std::copy_n(input, lanes.count, values);
    for (int64_t i = 1; i < lanes.length; ++i) {
      input += lanes.stride;
#pragma clang loop unroll(disable) interleave_count(1)
      for (int64_t k = 0; k < lanes.count; ++k) {
        const T value = values[k], next = input[k];
        const bool holds = (kEnd == End::kLargest ? value >= next : value <= next) | IsNan(value);
        values[k] = holds ? value : next;
        // A choice here would become a store under a condition, which NEON lacks.
        places[k] += (i - places[k]) & -int64_t{!holds};
      }
    }
#pragma clang loop unroll(disable) vectorize(disable)
    for (int64_t k = 0; k < lanes.count; ++k) bests[k].index = places[k];
  }
};

Dims AsDims(std::optional<int64_t> dim) { return dim ? Dims{*dim} : Dims{}; }

template <End kEnd>
Tensor FoldExtreme(Context& context, const Tensor& self, const ReducedDims& dims) {
  return Reduce<float, double, bool, uint8_t, int64_t>(context, self, dims, self.dtype(),
                                                       Extreme<kEnd>());
}

template <End kEnd>
Tensor ExtremeValues(Context& context, const Tensor& self, const Dims& dims, bool keepdim) {
  const ReducedDims reduced(self, dims, keepdim);
  reduced.CheckNotEmpty();
  if (!IsQuantized(self.dtype())) return FoldExtreme<kEnd>(context, self, reduced);
  // Under one positive scale, the stored integers are in the order of the real values.
  return Reinterpreted(FoldExtreme<kEnd>(context, ViewAsStored(self), reduced), self.dtype(),
                       AffineOf(self).For(self.dtype()));
}

template <End kEnd>
Tensor ExtremeIndices(Context& context, const Tensor& self, std::optional<int64_t> dim,
                      bool keepdim) {
  const ReducedDims reduced(self, AsDims(dim), keepdim);
  reduced.CheckNotEmpty();
  return Reduce<float, double, int64_t>(context, dim ? self : Contiguous(context, self), reduced,
                                        DType::kInt64, PlaceOfExtreme<kEnd>());
}

template <End kEnd>
std::tuple<Tensor, Tensor> ExtremesAlong(Context& context, const Tensor& self, int64_t dim,
                                         bool keepdim) {
  return {ExtremeValues<kEnd>(context, self, {dim}, keepdim),
          ExtremeIndices<kEnd>(context, ViewAsStored(self), dim, keepdim)};
}

std::tuple<Tensor, Tensor> Aminmax(Context& context, const Tensor& self, std::optional<int64_t> dim,
                                   bool keepdim) {
  return {Amin(context, self, AsDims(dim), keepdim), Amax(context, self, AsDims(dim), keepdim)};
}

// `any` is the largest truth value, and `all` the smallest. Here an empty list reduces nothing.
template <End kEnd>
Tensor Truth(Context& context, const Tensor& self, const std::optional<Dims>& dims, bool keepdim) {
  const DType dtype = self.dtype() == DType::kUInt8 ? DType::kUInt8 : DType::kBool;
  if (dims && dims->empty()) return ToDType(context, Ne(context, self, false), dtype);
  const Tensor truth = ToDType(context, self, DType::kBool);
  return ToDType(context, FoldExtreme<kEnd>(context, truth, {self, dims, keepdim}), dtype);
}

template <End kEnd>
Tensor TruthAlong(Context& context, const Tensor& self, int64_t dim, bool keepdim) {
  return Truth<kEnd>(context, self, Dims{dim}, keepdim);
}

template <End kEnd>
Tensor TruthOfAll(Context& context, const Tensor& self) {
  return Truth<kEnd>(context, self, std::nullopt, false);
}

// Quantized tensors are equal only if their parameters are.
bool Equal(Context& context, const Tensor& self, const Tensor& other) {
  if (IsQuantized(self.dtype()) || IsQuantized(other.dtype())) {
    if (self.dtype() != other.dtype()) return false;
    const auto parameters = [](const Quantizer& quantizer) {
      return std::tie(quantizer.scheme, quantizer.axis, quantizer.scales, quantizer.zero_points);
    };
    if (parameters(self.quantizer()) != parameters(other.quantizer())) return false;
  }
  return self.sizes() == other.sizes() &&
         AllTrue(context, Eq(context, ViewAsStored(self), ViewAsStored(other)));
}

}  // namespace

Tensor Amax(Context& context, const Tensor& self, const Dims& dims, bool keepdim) {
  return ExtremeValues<End::kLargest>(context, self, dims, keepdim);
}

Tensor Amin(Context& context, const Tensor& self, const Dims& dims, bool keepdim) {
  return ExtremeValues<End::kSmallest>(context, self, dims, keepdim);
}

Tensor Argmax(Context& context, const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  return ExtremeIndices<End::kLargest>(context, self, dim, keepdim);
}

Tensor Argmin(Context& context, const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  return ExtremeIndices<End::kSmallest>(context, self, dim, keepdim);
}

bool AllTrue(Context& context, const Tensor& self) {
  return Item(TruthOfAll<End::kSmallest>(context, self)).ToBool();
}

bool AnyTrue(Context& context, const Tensor& self) {
  return Item(TruthOfAll<End::kLargest>(context, self)).ToBool();
}

MRT_OPERATOR("aten::amax", Amax);
MRT_OPERATOR("aten::amin", Amin);
MRT_OPERATOR("aten::argmax", Argmax);
MRT_OPERATOR("aten::argmin", Argmin);
MRT_OPERATOR("aten::max", [](Context& context, const Tensor& self) { return Amax(context, self); });
MRT_OPERATOR("aten::min", [](Context& context, const Tensor& self) { return Amin(context, self); });
MRT_OPERATOR("aten::max.dim", ExtremesAlong<End::kLargest>);
MRT_OPERATOR("aten::min.dim", ExtremesAlong<End::kSmallest>);
MRT_OPERATOR("aten::{aminmax,_aminmax.dim}", Aminmax);
MRT_OPERATOR("aten::_aminmax", [](Context& context, const Tensor& self) {
  return Aminmax(context, self, std::nullopt, false);
});

MRT_OPERATOR("aten::{any,_is_any_true}", TruthOfAll<End::kLargest>);
MRT_OPERATOR("aten::{all,_is_all_true}", TruthOfAll<End::kSmallest>);
MRT_OPERATOR("aten::any.dim", TruthAlong<End::kLargest>);
MRT_OPERATOR("aten::all.dim", TruthAlong<End::kSmallest>);
MRT_OPERATOR("aten::any.dims", Truth<End::kLargest>);
MRT_OPERATOR("aten::all.dims", Truth<End::kSmallest>);

MRT_OPERATOR("aten::equal", Equal);
MRT_OPERATOR("aten::allclose", [](Context& context, const Tensor& self, const Tensor& other,
                                  double relative, double absolute, bool equal_nan) {
  return AllTrue(context, IsClose(context, self, other, relative, absolute, equal_nan));
});

MRT_FACTS("aten::{amax,amin,{max,min}{,.dim}}", Reduced);
MRT_IDENTITY("max.dim(x, d, keep) => amax(x, [d], keep) where is_floating_point(x)");
MRT_IDENTITY("min.dim(x, d, keep) => amin(x, [d], keep) where is_floating_point(x)");

}  // namespace mrt::ops
