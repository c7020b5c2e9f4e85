#include "cc/ops/nn/attention.h"

#include <algorithm>
#include <cmath>

#include "cc/kernels/gemm.h"
#include "cc/kernels/layout.h"
#include "cc/kernels/rows.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/matmul/batches.h"
#include "cc/ops/matmul/blocks.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Queries at a time. Their scores stay in the cache from one product to the next.
constexpr int64_t kQueryBlock = 8 * kernels::kGemmRowStep;
constexpr float kHidden = -std::numeric_limits<float>::infinity();

double ScaleOf(const Tensor& query, const AttentionOptions& options) {
  return options.scale.value_or(
      1 / std::sqrt(static_cast<double>(std::max<int64_t>(query.size(-1), 1))));
}

Tensor AdditiveMask(Context& context, const Tensor& mask, DType dtype) {
  if (mask.dtype() == DType::kBool)
    return Where(context, mask, Full(context, dtype, {}, 0), -kInfinity);
  MRT_CHECK(IsFloating(mask.dtype()), "an attention mask must be of bools or floats, not ", mask);
  return ToDType(context, mask, dtype);
}

// A float32 matrix for each head of the batch, whose rows are each contiguous.
class Heads {
 public:
  Heads(Context& context, const Tensor& tensor, const Dims& shape)
      : tensor_(tensor.BroadcastTo(shape)) {
    if (tensor_.stride(-1) != 1 && shape.back() > 1) tensor_ = Contiguous(context, tensor_);
  }

  int64_t row_stride() const { return tensor_.stride(-2); }
  const float* Row(int64_t head, int64_t row) const {
    return tensor_.data<float>() + MatrixOffset(tensor_, head) + row * row_stride();
  }

 private:
  Tensor tensor_;
};

// Only the first `visible` keys count.
void ScoresToWeights(float* scores, int64_t visible, int64_t count, bool masked) {
  if (masked && kernels::RowMax(scores, visible) == kHidden) visible = 0;
  if (visible > 0) kernels::Softmax(scores, scores, visible);
  std::fill(scores + visible, scores + count, 0.0F);
}

// The operands are float32, and none is empty.
Tensor FusedAttention(Context& context, const Tensor& query, const Tensor& key, const Tensor& value,
                      const AttentionOptions& options) {
  const Dims batch =
      BroadcastShapes(BroadcastShapes(BatchSizes(query), BatchSizes(key)), BatchSizes(value));
  const int64_t length = query.size(-2);
  const int64_t depth = query.size(-1);
  const int64_t count = key.size(-2);
  const int64_t width = value.size(-1);
  const Heads queries(context, query, MatrixSizes(batch, length, depth));
  const Heads keys(context, key, MatrixSizes(batch, count, depth));
  const Heads values(context, value, MatrixSizes(batch, count, width));
  std::optional<Heads> mask;
  if (options.mask) {
    mask.emplace(context, AdditiveMask(context, *options.mask, DType::kFloat32),
                 MatrixSizes(batch, length, count));
  }

  // As in PyTorch, the result lies in memory as the query does, so that joining heads is a view.
  const Dims shape = MatrixSizes(batch, length, width);
  const bool like_query = shape == query.sizes() && shape.size() == 4 &&
                          MemoryOrder(shape, query.strides()).back() == 3;
  Tensor result = like_query ? context.EmptyLike(query, DType::kFloat32)
                             : context.Empty(DType::kFloat32, shape);
  float* const results = result.mutable_data<float>();

  const Tensor scales = Full(context, DType::kFloat32, {count}, ScaleOf(query, options));
  const WorkerScratch<float> key_panels(context,
                                        CheckedMul(RoundUp(count, kernels::kPanelWidth), depth));
  const WorkerScratch<float> value_panels(context,
                                          CheckedMul(RoundUp(width, kernels::kPanelWidth), count));
  const WorkerScratch<float> all_scores(context, CheckedMul(std::min(kQueryBlock, length), count));
  Dims packed_head(context.threads().size(), -1);
  const int64_t blocks = DivideRoundingUp(length, kQueryBlock);

  const auto attend = [&](int64_t task, int worker) {
    context.CheckInterrupt();
    const int64_t head = task / blocks;
    if (std::exchange(packed_head[worker], head) != head) {
      kernels::PackColumns(
          {keys.Row(head, 0), keys.row_stride(), count, depth, 1, scales.data<float>()},
          key_panels[worker]);
      kernels::PackRows(values.Row(head, 0), values.row_stride(), count, width,
                        value_panels[worker]);
    }
    const int64_t first = task % blocks * kQueryBlock;
    const int64_t rows = std::min(kQueryBlock, length - first);
    float* const scores = all_scores[worker];
    kernels::Gemm({.input = {rows, depth, queries.Row(head, first), queries.row_stride()},
                   .panels = key_panels[worker],
                   .columns = count,
                   .output = scores,
                   .output_stride = count,
                   .residual = mask ? mask->Row(head, first) : nullptr,
                   .residual_stride = mask ? mask->row_stride() : 0});
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t visible = options.causal ? std::min(first + row + 1, count) : count;
      ScoresToWeights(scores + row * count, visible, count, options.safe && mask.has_value());
    }
    kernels::Gemm({.input = {rows, count, scores, count},
                   .panels = value_panels[worker],
                   .columns = width,
                   .output = results + MatrixOffset(result, head) + first * result.stride(-2),
                   .output_stride = result.stride(-2)});
  };
  const int64_t tasks = ElementCount(batch) * blocks;
  if (result.numel() < kParallelWork / count) {
    for (int64_t task = 0; task < tasks; ++task) attend(task, 0);
  } else {
    context.threads().ParallelFor(tasks, attend);
  }
  return result;
}

Tensor SharedAmongHeads(Context& context, const Tensor& shared, const Tensor& query) {
  const int64_t heads = shared.size(-3);
  MRT_CHECK(heads > 0 && query.size(-3) % heads == 0, "the heads of ", query,
            " do not form a group for each head of ", shared);
  return heads == query.size(-3) ? shared
                                 : RepeatInterleave(context, shared, query.size(-3) / heads, -3);
}

Tensor ScaledDotProductAttention(Context& context, const Tensor& query, Tensor key, Tensor value,
                                 const OptionalTensor& mask, double dropout, bool causal,
                                 std::optional<double> scale, bool grouped) {
  if (grouped) {
    key = SharedAmongHeads(context, key, query);
    value = SharedAmongHeads(context, value, query);
  }
  const AttentionOptions options = {mask, causal, scale};
  if (dropout == 0) return Attention(context, query, key, value, options);
  return Matmul(context,
                Dropout(context, AttentionWeights(context, query, key, options), dropout, true),
                value);
}

Tensor SafeSoftmax(Context& context, const Tensor& scores, int64_t dim) {
  Tensor weights = Softmax(context, scores, dim);
  if (scores.numel() == 0) return weights;
  return Where(context, Eq(context, Amax(context, scores, {dim}, true), -kInfinity), 0, weights);
}

// Where it was written out, the mask is any operand of a sum.
bool IsPlainMask(const Tensor& mask, const Tensor& query, const Tensor& key) {
  const Dims scores = MatrixSizes(BroadcastShapes(BatchSizes(query), BatchSizes(key)),
                                  query.size(-2), key.size(-2));
  return mask.dtype() == query.dtype() && BroadcastShapes(mask.sizes(), scores) == scores;
}

Tensor CanonicalAttention(Context& context, const Tensor& query, const Tensor& key,
                          const Tensor& value, const OptionalTensor& mask, bool causal,
                          std::optional<double> scale, bool grouped, bool safe) {
  if (safe)
    return ScaledDotProductAttention(context, query, key, value, mask, 0, causal, scale, grouped);
  const AttentionOptions options = {mask, causal, scale, false};
  if (!mask || IsPlainMask(*mask, query, key))
    return Attention(context, query, key, value, options);
  const Tensor scores =
      Mul(context, Matmul(context, query, Transpose(key, -2, -1)), ScaleOf(query, options));
  return Matmul(context, Softmax(context, Add(context, scores, *mask), -1), value);
}

Facts Attended(const Inputs& inputs) {
  Facts query = inputs[0].OnlySizes();
  const Facts &key = inputs[1], &value = inputs[2];
  const bool is_plain =
      inputs.IsNone(3) || inputs.signature.name != "mrt::attention" || inputs.Constant(7).AsBool();
  if (!is_plain && inputs[3].dtype != query.dtype) return {};
  if (query.rank < 2 || key.rank != query.rank || value.rank != query.rank)
    return query.OnlyDType();
  if (!is_plain && (!inputs[3].has_rank() || inputs[3].rank > query.rank)) return query.OnlyDType();
  // A size of 1 may be broadcast.
  for (int64_t dim = 0; dim < query.rank - 1; ++dim) {
    const Size size = query.sizes[dim];
    const bool agree =
        dim == query.rank - 2 || (key.sizes[dim] == size && value.sizes[dim] == size);
    const Size of_mask =
        is_plain || dim - query.rank < -inputs[3].rank ? 1 : inputs[3].size(dim - query.rank);
    if (size < 2 && !(agree && (of_mask == 1 || of_mask == size))) query.sizes[dim] = kUnknown;
  }
  query.sizes.back() = value.sizes.back();
  return query;
}

}  // namespace

Tensor AttentionWeights(Context& context, const Tensor& query, const Tensor& key,
                        const AttentionOptions& options) {
  Tensor scores =
      Mul(context, Matmul(context, query, Transpose(key, -2, -1)), ScaleOf(query, options));
  const DType dtype = scores.dtype();
  if (options.mask)
    scores = Add(context, scores,
                 AdditiveMask(context, *options.mask, dtype).BroadcastTo(scores.sizes()));
  if (options.causal) {
    scores =
        Add(context, scores,
            Triu(context, Full(context, dtype, {query.size(-2), key.size(-2)}, -kInfinity), 1));
  }
  return options.safe ? SafeSoftmax(context, scores, -1) : Softmax(context, scores, -1);
}

Tensor Attention(Context& context, const Tensor& query, const Tensor& key, const Tensor& value,
                 const AttentionOptions& options) {
  MRT_CHECK(std::min({query.rank(), key.rank(), value.rank()}) >= 2 &&
                query.size(-1) == key.size(-1) && key.size(-2) == value.size(-2) &&
                key.dtype() == query.dtype() && value.dtype() == query.dtype(),
            "query ", query, ", key ", key, " and value ", value, " do not go together");
  const DType dtype = LayerDType(query);
  const Tensor q = ToDType(context, query, dtype);
  const Tensor k = ToDType(context, key, dtype);
  const Tensor v = ToDType(context, value, dtype);
  const bool fused = dtype == DType::kFloat32 && std::min({q.numel(), k.numel(), v.numel()}) > 0;
  return ToDType(context,
                 fused ? FusedAttention(context, q, k, v, options)
                       : Matmul(context, AttentionWeights(context, q, k, options), v),
                 query.dtype());
}

MRT_OPERATOR("aten::scaled_dot_product_attention", ScaledDotProductAttention);

MRT_OPERATOR("aten::_safe_softmax", [](Context& context, const Tensor& self, int64_t dim,
                                       std::optional<DType> dtype) {
  return SafeSoftmax(context, ToDType(context, self, dtype.value_or(self.dtype())), dim);
});

// The canonical form. Unless `safe`, it is as if written out: the mask is added whatever it is.
MRT_OPERATOR(
    "mrt::attention(query: Tensor, key: Tensor, value: Tensor, mask: Optional[Tensor], causal: "
    "bool, scale: Optional[float], grouped: bool, safe: bool) -> Tensor",
    CanonicalAttention);

MRT_FACTS("{aten::scaled_dot_product_attention,mrt::attention}", Attended);
MRT_FACTS("aten::_safe_softmax", LikeFirst);
MRT_IDENTITY(
    "scaled_dot_product_attention(q, k, v, mask, 0, causal, scale, grouped) => mrt::attention(q, "
    "k, v, mask, causal, scale, grouped, True) where constant(causal) and constant(grouped)");
MRT_IDENTITY(
    "softmax(q @ k * s, d) @ v => mrt::attention(q, transpose(k, -2, -1), v, None, False, s, "
    "False, False) where last(q, d) and dim(q) >= 3 and dim(k) == dim(q) and dim(v) == dim(q) and "
    "is_floating_point(q) and constant(s)");
MRT_IDENTITY(
    "softmax(q @ k / s, d) @ v => mrt::attention(q, transpose(k, -2, -1), v, None, False, 1. / s, "
    "False, False) where last(q, d) and dim(q) >= 3 and dim(k) == dim(q) and dim(v) == dim(q) and "
    "is_floating_point(q) and constant(s)");
MRT_IDENTITY(
    "softmax(q @ k * s + m, d) @ v => mrt::attention(q, transpose(k, -2, -1), v, m, False, s, "
    "False, False) where last(q, d) and dim(q) >= 3 and dim(k) == dim(q) and dim(v) == dim(q) and "
    "is_floating_point(q) and constant(s)");
MRT_IDENTITY(
    "softmax(q @ k / s + m, d) @ v => mrt::attention(q, transpose(k, -2, -1), v, m, False, 1. / s, "
    "False, False) where last(q, d) and dim(q) >= 3 and dim(k) == dim(q) and dim(v) == dim(q) and "
    "is_floating_point(q) and constant(s)");
MRT_IDENTITY(
    "softmax(q @ k + m, d) @ v => mrt::attention(q, transpose(k, -2, -1), v, m, False, 1., False, "
    "False) where last(q, d) and dim(q) >= 3 and dim(k) == dim(q) and dim(v) == dim(q) and "
    "is_floating_point(q)");
MRT_IDENTITY(
    "softmax(q @ k, d) @ v => mrt::attention(q, transpose(k, -2, -1), v, None, False, 1., False, "
    "False) where last(q, d) and dim(q) >= 3 and dim(k) == dim(q) and dim(v) == dim(q) and "
    "is_floating_point(q)");
// As core ATen has it.
MRT_IDENTITY(
    "where(logical_not(any(logical_not(eq(x, -inf)), d, True)), full_like(softmax(x, d), 0, _, _, "
    "_, _, _), softmax(x, d)) => _safe_softmax(x, d)");
MRT_IDENTITY(
    "_safe_softmax((q * s) @ (k * t), d) @ v => mrt::attention(q, transpose(k, -2, -1), v, None, "
    "False, s * t, False, True) where last(q, d) and dim(q) >= 3 and dim(k) == dim(q) and dim(v) "
    "== dim(q) and is_floating_point(q) and constant(s) and constant(t)");
MRT_IDENTITY(
    "_safe_softmax((q * s) @ (k * t) + m, d) @ v => mrt::attention(q, transpose(k, -2, -1), v, m, "
    "False, s * t, False, True) where last(q, d) and dim(q) >= 3 and dim(k) == dim(q) and dim(v) "
    "== dim(q) and is_floating_point(q) and constant(s) and constant(t) and prim::dtype(m) == "
    "prim::dtype(q) and is_same_size(q @ k + m, q @ k)");

}  // namespace mrt::ops
