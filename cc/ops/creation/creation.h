// Making tensors, for other operators to build on.
#pragma once

#include <optional>
#include <span>

#include "cc/base/function_ref.h"
#include "cc/core/scalar.h"
#include "cc/ops/context.h"
#include "cc/ops/copy/convert.h"

namespace mrt::ops {

// A row-major tensor whose elements are made in order, each from its position.
Tensor Generate(Context& context, DType dtype, const Dims& sizes,
                FunctionRef<Scalar(int64_t position)> element);

// Likewise, but fill(the first position, elements) makes a few at a time. T is int64_t, float or
// double.
template <typename T>
Tensor GenerateRuns(Context& context, DType dtype, const Dims& sizes,
                    FunctionRef<void(int64_t, std::span<T>)> fill) {
  constexpr int64_t kRun = 512;
  const ConvertRun convert = Converter(kDTypeOf<T>, dtype);
  Tensor result = context.Empty(dtype, sizes);
  const int64_t size = result.element_size();
  T run[kRun];
  for (int64_t first = 0; first < result.numel(); first += kRun) {
    context.CheckInterrupt();
    const int64_t count = std::min(kRun, result.numel() - first);
    std::byte* const to = result.mutable_bytes() + first * size;
    fill(first,
         {dtype == kDTypeOf<T> ? reinterpret_cast<T*>(to) : run, static_cast<size_t>(count)});
    if (dtype != kDTypeOf<T>)
      convert(reinterpret_cast<const std::byte*>(run), sizeof(T), to, size, count);
  }
  return result;
}

// The int64 numbers from 0 up to `count`.
Tensor Arange(Context& context, int64_t count);

// The tensor that zeros_like and its kin fill. Its elements are unspecified.
Tensor EmptyLike(Context& context, const Tensor& like, std::optional<DType> dtype,
                 std::optional<MemoryFormat> format);

// Ones with the given probability, and otherwise zeros.
Tensor Bernoulli(Context& context, DType dtype, const Dims& sizes, double probability);

}  // namespace mrt::ops
