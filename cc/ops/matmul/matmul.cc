#include "cc/ops/matmul/matmul.h"

#include <array>

#include "cc/kernels/double_gemm.h"
#include "cc/kernels/gemm.h"
#include "cc/kernels/wide_vectors.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/matmul/batches.h"
#include "cc/ops/matmul/blocks.h"
#include "cc/ops/matmul/packed_linear.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Up to this many rows, reading a transposed operand in place beats packing it.
constexpr int64_t kFewRows = 4;

// The part of the right operand that a thread packs at a time, in elements.
constexpr int64_t kPackedElements = 1 << 16;

// The matrices of an operand, broadcast over the batch of the result.
template <typename T>
class Matrices {
 public:
  Matrices(const Tensor& tensor, const Tensor& result)
      : row_stride(tensor.stride(-2)),
        column_stride(tensor.stride(-1)),
        tensor_(
            tensor.BroadcastTo(MatrixSizes(BatchSizes(result), tensor.size(-2), tensor.size(-1)))) {
  }

  const T* At(int64_t matrix, int64_t row, int64_t column) const {
    const int64_t offset =
        MatrixOffset(tensor_, matrix) + row * row_stride + column * column_stride;
    return reinterpret_cast<const T*>(tensor_.bytes()) + offset;
  }

  const int64_t row_stride;
  const int64_t column_stride;

 private:
  Tensor tensor_;
};

ProductShape ShapeOf(const Tensor& a, const Tensor& result) {
  return {ElementCount(BatchSizes(result)), result.size(-2), result.size(-1), a.size(-1)};
}

template <typename T>
void MultiplyIntegers(Context& context, const Tensor& a, const Tensor& b, const Tensor& result) {
  const ProductShape shape = ShapeOf(a, result);
  const Matrices<T> left(a, result), right(Contiguous(context, b), result);
  T* const results = reinterpret_cast<T*>(result.mutable_bytes());
  Blocks(context, shape).ForEach([&](const Block& block, int) {
    const T* const columns = right.At(block.matrix, 0, block.column);
    for (int64_t row = block.row; row < block.row + block.rows; ++row) {
      context.CheckInterrupt();
      const T* factors = left.At(block.matrix, row, 0);
      T* sums = results + (block.matrix * shape.rows + row) * shape.columns + block.column;
      std::fill_n(sums, block.columns, T());
      kernels::WithWideVectors([=, step = left.column_stride, count = block.columns] {
        for (int64_t k = 0; k < shape.depth; ++k) {
          const T factor = factors[k * step];
          for (int64_t i = 0; i < count; ++i) sums[i] += factor * columns[k * shape.columns + i];
        }
      });
    }
  });
}

void MultiplyDoubles(Context& context, const Tensor& a, const Tensor& b, const Tensor& result) {
  const ProductShape shape = ShapeOf(a, result);
  const Matrices<double> left(Contiguous(context, a), result),
      right(Contiguous(context, b), result);
  double* const results = result.mutable_data<double>();
  Blocks(context, shape, /*max_columns=*/256).ForEach([&](const Block& block, int) {
    kernels::DoubleGemm(
        {block.rows, block.columns, shape.depth, left.At(block.matrix, block.row, 0), shape.depth,
         right.At(block.matrix, 0, block.column),
         results + (block.matrix * shape.rows + block.row) * shape.columns + block.column,
         shape.columns});
  });
}

// Many matrices as small as those of geometry, which take less to multiply than to pack.
bool AreTiny(const Tensor& a, const Tensor& b) {
  return a.rank() > 2 && BatchSizes(a) == BatchSizes(b) &&
         std::max({a.size(-2), a.size(-1), b.size(-1)}) <= 4;
}

void MultiplyTiny(Context& context, const Tensor& a, const Tensor& b, const Tensor& result) {
  const auto [matrices, rows, columns, depth] = ShapeOf(a, result);
  const Tensor left = Contiguous(context, a), right = Contiguous(context, b);
  const float *factors = left.data<float>(), *matrix = right.data<float>();
  float* sums = result.mutable_data<float>();
  for (int64_t i = 0; i < matrices; ++i, matrix += depth * columns) {
    for (int64_t row = 0; row < rows; ++row, factors += depth) {
#pragma clang loop unroll(disable) vectorize(disable)
      for (int64_t column = 0; column < columns; ++column) {
        float sum = factors[0] * matrix[column];
        for (int k = 1; k < 4; ++k) {
          if (k < depth) sum += factors[k] * matrix[k * columns + column];
        }
        *sums++ = sum;
      }
    }
  }
}

void MultiplyFloats(Context& context, const Tensor& a, const Tensor& b, const float* bias,
                    const Tensor& result) {
  const ProductShape shape = ShapeOf(a, result);
  const int64_t depth = shape.depth;
  const bool by_columns = b.stride(-2) == 1;
  const bool in_place = by_columns && shape.rows <= kFewRows;
  const Matrices<float> left(a.stride(-1) == 1 ? a : Contiguous(context, a), result);
  const Matrices<float> right(by_columns || b.stride(-1) == 1 ? b : Contiguous(context, b), result);
  float* const results = result.mutable_data<float>();

  const Blocks blocks(context, shape,
                      std::clamp<int64_t>(kPackedElements / depth, 64, Blocks::kMaxColumns));
  const WorkerScratch<float> panels(context, in_place ? 0 : CheckedMul(blocks.columns(), depth));
  SmallVector<std::array<int64_t, 2>, 8> packed(context.threads().size(), {-1, -1});
  blocks.ForEach([&](const Block& block, int worker) {
    const float* rows = left.At(block.matrix, block.row, 0);
    const kernels::Columns columns = {right.At(block.matrix, 0, block.column), right.column_stride,
                                      block.columns, depth};
    const float* biases = bias ? bias + block.column : nullptr;
    float* output =
        results + (block.matrix * shape.rows + block.row) * shape.columns + block.column;
    if (in_place) {
      for (int64_t row = 0; row < block.rows; ++row, output += shape.columns) {
        kernels::DotColumns(rows + row * left.row_stride, columns, output);
        if (biases) kernels::Add(output, 1, biases, 1, output, block.columns);
      }
      return;
    }
    if (const std::array part = {block.matrix, block.column};
        std::exchange(packed[worker], part) != part) {
      by_columns ? kernels::PackColumns(columns, panels[worker])
                 : kernels::PackRows(columns.first, right.row_stride, depth, block.columns,
                                     panels[worker]);
    }
    kernels::Gemm({.input = {block.rows, depth, rows, left.row_stride},
                   .panels = panels[worker],
                   .columns = block.columns,
                   .output = output,
                   .output_stride = shape.columns,
                   .bias = biases});
  });
}

// Integers wrap, so the bits beyond their own do not matter.
DType SumDType(DType dtype) {
  if (IsInteger(dtype) && ElementSize(dtype) <= 4) return DType::kInt32;
  return IsComplex(dtype) ? dtype : ProductDType(dtype);
}

Tensor MultiplyMatrices(Context& context, const Tensor& a, const Tensor& b, const float* bias);

// As one real product: a row's real parts meet the rows of b, and its imaginary parts those of i b.
Tensor MultiplyComplex(Context& context, const Tensor& a, const Tensor& b) {
  const auto as_real = [&](const Tensor& z) { return Flatten(context, ViewAsReal(z), -2); };
  const Tensor both = Stack(context, {b, Mul(context, b, Scalar(ComplexNumber(0, 1)))}, -2);
  const Tensor parts =
      MultiplyMatrices(context, as_real(a), as_real(Flatten(context, both, -3, -2)), nullptr);
  return ViewAsComplex(Unflatten(parts, -1, {b.size(-1), 2}));
}

// Both have at least two dimensions, and are of a SumDType.
Tensor MultiplyMatrices(Context& context, const Tensor& a, const Tensor& b, const float* bias) {
  const Dims sizes =
      MatrixSizes(BroadcastShapes(BatchSizes(a), BatchSizes(b)), a.size(-2), b.size(-1));
  if (ElementCount(sizes) == 0 || a.size(-1) == 0) return Full(context, a.dtype(), sizes, 0);
  if (IsComplex(a.dtype())) return MultiplyComplex(context, a, b);
  Tensor result = context.Empty(a.dtype(), sizes);
  if (a.dtype() != DType::kFloat32) {
    (a.dtype() == DType::kFloat64 ? MultiplyDoubles
     : a.dtype() == DType::kInt64 ? MultiplyIntegers<uint64_t>
                                  : MultiplyIntegers<uint32_t>)(context, a, b, result);
  } else if (!bias && AreTiny(a, b)) {
    MultiplyTiny(context, a, b, result);
  } else if (!bias && b.size(-1) == 1 && a.size(-2) > 1 && a.size(-1) >= kernels::kPanelWidth) {
    // One column would leave the lanes idle, and lies in memory as its transpose does.
    MultiplyFloats(context, Transpose(b, -1, -2), Transpose(a, -1, -2), nullptr,
                   Transpose(result, -1, -2));
  } else {
    MultiplyFloats(context, a, b, bias, result);
  }
  return result;
}

// The result is of the dtype that the sums were formed in.
Tensor Multiply(Context& context, const Tensor& a, const Tensor& b, const float* bias = nullptr) {
  MRT_CHECK(a.dtype() == b.dtype(), "cannot multiply ", a, " by ", b, ": their dtypes differ");
  MRT_CHECK(a.rank() > 0 && b.rank() > 0 && a.size(-1) == b.size(b.rank() == 1 ? 0 : -2),
            "cannot multiply ", a, " by ", b, ": their shapes do not fit");
  const DType dtype = SumDType(a.dtype());
  const Tensor left = ToDType(context, a, dtype);
  const Tensor right = ToDType(context, b.rank() == 1 ? Unsqueeze(b, 1) : b, dtype);
  if (right.rank() > 2) {
    if (a.rank() > 1) return MultiplyMatrices(context, left, right, bias);
    return Squeeze(MultiplyMatrices(context, Unsqueeze(left, 0), right, bias), -2);
  }
  Dims sizes(a.sizes().begin(), a.sizes().end() - 1);
  if (b.rank() > 1) sizes.push_back(b.size(1));
  return MultiplyMatrices(context, AsRows(context, left), right, bias)
      .View(sizes, DenseStrides(sizes), 0);
}

}  // namespace

Facts ProductFacts(const Facts& a, const Facts& b) {
  const std::optional<DType> dtype = a.dtype ? a.dtype : b.dtype;
  if (!a.has_rank() && b.rank == 2) return {.dtype = dtype, .rank = a.rank};
  if (a.rank < 1 || b.rank < 1) return {.dtype = dtype};
  const auto batch = [](const Facts& x) {
    return Dims(x.sizes.begin(), x.sizes.end() - std::min<int64_t>(x.rank, 2));
  };
  Dims sizes = BroadcastSizes(batch(a), batch(b));
  if (a.rank > 1) sizes.push_back(a.size(-2));
  if (b.rank > 1) sizes.push_back(b.size(-1));
  return Facts::OfTensor(dtype, sizes);
}

DType ProductDType(DType dtype) {
  MRT_REQUIRE(dtype != DType::kBool && !IsQuantized(dtype), kUnsupported, "not implemented for ",
              dtype, " tensors");
  if (IsFloating(dtype)) return ArithmeticDType(dtype);
  return IsComplex(dtype) ? DType::kComplex128 : DType::kInt64;
}

Tensor Matmul(Context& context, const Tensor& a, const Tensor& b) {
  return ToDType(context, Multiply(context, a, b), a.dtype());
}

Tensor Linear(Context& context, const Tensor& input, const Tensor& weight,
              const std::optional<Tensor>& bias) {
  MRT_CHECK(weight.rank() == 1 || weight.rank() == 2,
            "the weight of a linear layer must be a matrix, but is ", weight);
  const Tensor columns = Transpose(weight, 0, -1);
  if (!bias) return Matmul(context, input, columns);
  MRT_CHECK(bias->dtype() == input.dtype(), "the bias ", *bias, " differs in dtype from the input ",
            input);
  if (bias->dtype() == DType::kFloat32 && weight.rank() == 2 && weight.numel() > 0 &&
      bias->sizes() == Dims{weight.size(0)}) {
    return Multiply(context, input, columns, Contiguous(context, *bias).data<float>());
  }
  const Tensor product = Multiply(context, input, columns);
  return ToDType(context, Add(context, product, bias->BroadcastTo(product.sizes())), input.dtype());
}

MRT_OPERATOR("aten::{matmul,linalg_matmul}", Matmul);
MRT_OPERATOR("aten::linear", Linear);

MRT_FACTS("aten::{matmul,linalg_matmul}",
          [](const Inputs& inputs) { return ProductFacts(inputs[0], inputs[1]); });
MRT_FACTS("aten::linear #blind", [](const Inputs& inputs) {
  Facts weight = inputs[1];
  std::ranges::reverse(weight.sizes);
  return ProductFacts(inputs[0], weight);
});

MRT_IDENTITY("linalg_matmul(x, y) => x @ y");
MRT_IDENTITY("x @ w => linear(x, t(w)) where constant(w) and dim(w) == 2");
// As core ATen has a linear layer of more than two dimensions.
MRT_IDENTITY(
    "{view.default,reshape}(linear({view.default,reshape}(x, _), w, b), s) => reshape(linear(x, w, "
    "b), s) where dim(w) == 2 and size(x, -1) == size(w, 1) and dim(b or select(w, 1, 0)) == 1");
MRT_BECOMES("aten::linear -> mrt::linear aten::to.dtype");

}  // namespace mrt::ops
