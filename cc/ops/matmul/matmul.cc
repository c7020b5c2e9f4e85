#include "cc/ops/matmul/matmul.h"

#include "cc/core/complex.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/copy.h"

namespace mrt::ops {
namespace {

Dims Leading(const Dims& dims, int64_t dropped) {
  return {dims.begin(), dims.end() - std::min<int64_t>(dropped, dims.size())};
}

// Where the matrix numbered `index` starts.
int64_t MatrixOffset(const Tensor& batch, int64_t index) {
  int64_t offset = 0;
  for (int64_t dim = batch.rank() - 3; dim >= 0; index /= batch.size(dim--)) {
    offset += index % batch.size(dim) * batch.stride(dim);
  }
  return offset;
}

template <typename T>
void AddProducts(Context& context, const Tensor& a, const Tensor& b, const Tensor& c) {
  const int64_t rows = c.size(-2), columns = c.size(-1), depth = a.size(-1);
  const int64_t a_step = a.stride(-1), b_row = b.stride(-2), b_step = b.stride(-1);
  for (int64_t row = 0; row < c.numel() / columns; ++row) {
    context.CheckInterrupt();
    const T* left = reinterpret_cast<const T*>(a.bytes()) + MatrixOffset(a, row / rows) +
                    row % rows * a.stride(-2);
    const T* right = reinterpret_cast<const T*>(b.bytes()) + MatrixOffset(b, row / rows);
    T* sums = reinterpret_cast<T*>(c.mutable_bytes()) + row * columns;
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t n = 0; n < columns; ++n)
        sums[n] += left[k * a_step] * right[k * b_row + n * b_step];
    }
  }
}

Tensor Product(Context& context, const Tensor& a, const Tensor& b,
               const std::optional<Tensor>& bias) {
  MRT_CHECK(a.rank() > 0 && b.rank() > 0 && a.dtype() == b.dtype() &&
                a.size(-1) == b.size(b.rank() == 1 ? 0 : -2),
            "cannot multiply ", a, " by ", b);
  const Dims batch = BroadcastShapes(Leading(a.sizes(), 2), Leading(b.sizes(), 2));
  const auto shape = [&](int64_t rows, int64_t columns) {
    Dims sizes = batch;
    if (rows >= 0) sizes.push_back(rows);
    if (columns >= 0) sizes.push_back(columns);
    return sizes;
  };
  const int64_t rows = a.rank() > 1 ? a.size(-2) : 1, columns = b.rank() > 1 ? b.size(-1) : 1;
  const DType wide = IsComplex(a.dtype())    ? DType::kComplex128
                     : IsFloating(a.dtype()) ? DType::kFloat64
                                             : DType::kInt64;
  const Tensor left = ToDType(context, a, wide).BroadcastTo(shape(rows, a.size(-1)));
  Tensor right = ToDType(context, b, wide);
  if (b.rank() == 1) right = right.View({b.size(0), 1}, {right.stride(0), 0}, right.offset());
  right = right.BroadcastTo(shape(a.size(-1), columns));
  const Tensor c = Full(context, wide, shape(rows, columns), 0);
  const Dims sizes = shape(a.rank() > 1 ? rows : -1, b.rank() > 1 ? columns : -1);
  const Tensor result = c.View(sizes, DenseStrides(sizes), 0);
  if (bias) Copy(context, *bias, result);
  if (c.numel() > 0) {
    (wide == DType::kInt64     ? AddProducts<uint64_t>
     : wide == DType::kFloat64 ? AddProducts<double>
                               : AddProducts<Complex128>)(context, left, right, c);
  }
  return ToDType(context, result, a.dtype());
}

}  // namespace

Tensor Matmul(Context& context, const Tensor& a, const Tensor& b) {
  return Product(context, a, b, std::nullopt);
}

Tensor Linear(Context& context, const Tensor& input, const Tensor& weight,
              const std::optional<Tensor>& bias) {
  if (weight.rank() != 2) return Product(context, input, weight, bias);
  return Product(context, input,
                 weight.View({weight.size(1), weight.size(0)}, {weight.stride(1), weight.stride(0)},
                             weight.offset()),
                 bias);
}

MRT_OPERATOR("aten::matmul", Matmul);
MRT_OPERATOR("aten::linear", Linear);

}  // namespace mrt::ops
