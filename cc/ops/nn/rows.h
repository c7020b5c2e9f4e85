// For layers that work on contiguous rows of float or double.
#pragma once

#include <algorithm>

#include "cc/ops/copy/copy.h"
#include "cc/ops/engine/operand.h"

namespace mrt::ops {

// The dtype that a layer computes in. Throws unless the tensor holds floats.
inline DType LayerDType(const Tensor& tensor) {
  MRT_CHECK(IsFloating(tensor.dtype()), "expected a floating-point tensor, but got ", tensor);
  return ArithmeticDType(tensor.dtype());
}

// The tensor itself if it is row-major and of that dtype.
inline Tensor RowMajorAs(Context& context, const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return Contiguous(context, tensor);
  Tensor converted = context.Empty(dtype, tensor.sizes());
  Copy(context, tensor, converted);
  return converted;
}

// For a new tensor. Unlike Contiguous, this also sets the strides of dimensions of size 1, by which
// a convolution tells the format of an image with one channel.
inline Tensor InFormat(Context& context, const Tensor& fresh, MemoryFormat format) {
  const Tensor dense = Contiguous(context, fresh, format);
  return dense.View(dense.sizes(), DenseStrides(dense.sizes(), format), dense.offset());
}

// Shares rows among threads, when they are enough work. `cost` is about one row's operations.
inline void ForEachRunOfRows(Context& context, int64_t rows, int64_t cost,
                             FunctionRef<void(int64_t first, int64_t count)> visit) {
  constexpr int64_t kLeastWork = 1 << 14;
  const int64_t grain = std::max<int64_t>(kLeastWork / std::max<int64_t>(cost, 1), 1);
  context.threads().ParallelRanges(rows, grain, [&](int64_t begin, int64_t end) {
    for (; begin < end; begin += grain) {
      context.CheckInterrupt();
      visit(begin, std::min(grain, end - begin));
    }
  });
}

inline void ForEachRow(Context& context, int64_t rows, int64_t cost,
                       FunctionRef<void(int64_t row)> visit) {
  ForEachRunOfRows(context, rows, cost, [&](int64_t first, int64_t count) {
    for (int64_t row = first; row < first + count; ++row) visit(row);
  });
}

}  // namespace mrt::ops
