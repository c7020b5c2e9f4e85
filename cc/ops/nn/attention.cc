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
// For so few, the keys and the values are read where they lie.
constexpr int64_t kFewQueries = 4;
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
  // Each of the tensor's own heads stands for `group` that follow each other.
  Heads(Context& context, const Tensor& tensor, Dims shape, int64_t group = 1) : group_(group) {
    if (group > 1) shape[shape.size() - 3] /= group;
    tensor_ = tensor.BroadcastTo(shape);
    if (tensor_.stride(-1) != 1 && shape.back() > 1) tensor_ = Contiguous(context, tensor_);
  }

  int64_t row_stride() const { return tensor_.stride(-2); }
  const float* Row(int64_t head, int64_t row) const {
    return tensor_.data<float>() + MatrixOffset(tensor_, head / group_) + row * row_stride();
  }

 private:
  Tensor tensor_;
  int64_t group_;
};

// How many keys, from the first on, some query may see. The rest are the unfilled part of a cache,
// or padding. Masks hide them by minus infinity, or by the lowest float.
int64_t KeysInSight(const Context& context, const Tensor& mask, int64_t count) {
  constexpr float kOutOfSight = 0x1p100F;  // Below the best of the row.
  if (mask.rank() < 2 || mask.size(-1) != count || mask.stride(-1) != 1) return count;
  const int64_t rows = mask.size(-2), all_rows = mask.numel() / count;
  int64_t seen = 1;
  for (int64_t i = all_rows; i-- > 0 && seen < count;) {
    context.CheckInterrupt();
    const float* row =
        mask.data<float>() + MatrixOffset(mask, i / rows) + i % rows * mask.stride(-2);
    const float least = kernels::RowMax(row, count) - kOutOfSight;
    int64_t end = count;
    while (end > seen && row[end - 1] < least) --end;
    seen = end;
  }
  return seen;
}

// The operands are float32, and none is empty.
Tensor FusedAttention(Context& context, const Tensor& query, const Tensor& key, const Tensor& value,
                      const AttentionOptions& options, int64_t group) {
  const Dims batch =
      group > 1
          ? BatchSizes(query)
          : BroadcastShapes(BroadcastShapes(BatchSizes(query), BatchSizes(key)), BatchSizes(value));
  const int64_t length = query.size(-2);
  const int64_t depth = query.size(-1);
  int64_t count = key.size(-2);
  const int64_t width = value.size(-1);
  const Heads queries(context, query, MatrixSizes(batch, length, depth));
  const Heads keys(context, key, MatrixSizes(batch, count, depth), group);
  const Heads values(context, value, MatrixSizes(batch, count, width), group);

  // As in PyTorch, the result lies in memory as the query does, so that joining heads is a view.
  const Dims shape = MatrixSizes(batch, length, width);
  const bool like_query = shape == query.sizes() && shape.size() == 4 &&
                          MemoryOrder(shape, query.strides()).back() == 3;
  Tensor result = like_query ? context.EmptyLike(query, DType::kFloat32)
                             : context.Empty(DType::kFloat32, shape);
  float* const results = result.mutable_data<float>();

  // How many keys each block of queries reaches.
  const int64_t blocks = DivideRoundingUp(length, kQueryBlock);
  const Scratch<int64_t> reaches = context.AllocateScratch<int64_t>(blocks);
  const Tensor additive =
      options.mask ? AdditiveMask(context, *options.mask, DType::kFloat32) : Tensor();
  std::optional<Heads> mask;
  if (options.mask) mask.emplace(context, additive, MatrixSizes(batch, length, count));
  const bool has_own_rows = mask && additive.rank() >= 2 && additive.size(-2) > 1;
  for (int64_t block = 0; block < blocks; ++block) {
    const int64_t first = block * kQueryBlock, end = std::min(first + kQueryBlock, length);
    reaches[block] = options.causal ? std::min(count, end)
                     : has_own_rows ? KeysInSight(context, Slice(additive, -2, first, end), count)
                     : block > 0    ? reaches[0]
                     : mask         ? KeysInSight(context, additive, count)
                                    : count;
  }
  count = *std::max_element(reaches.data(), &reaches[blocks]);

  const auto scale = static_cast<float>(ScaleOf(query, options));
  const int64_t stride = RoundUp(count, kernels::kPanelWidth);
  const WorkerScratch<float> all_scores(context, CheckedMul(std::min(kQueryBlock, length), stride));
  const auto weigh = [&](float* scores, int64_t first, int64_t rows, int64_t reach,
                         float* factors) {
    kernels::WeighScores({scores, stride, rows, reach, options.causal ? first + 1 : reach,
                          options.safe && mask.has_value()},
                         factors);
  };
  const auto result_row = [&](int64_t head, int64_t row) {
    return results + MatrixOffset(result, head) + row * result.stride(-2);
  };
  const auto run = [&](int64_t tasks, ThreadPool::Task task) {
    // A few queries wait for memory, which a second thread shortens as much as arithmetic.
    const int64_t work = result.numel() * (length <= kFewQueries ? 4 : 1);
    if (work >= kParallelWork / count) return context.threads().ParallelFor(tasks, task);
    for (int64_t i = 0; i < tasks; ++i) task(i, 0);
  };

  if (length <= kFewQueries) {
    run(ElementCount(batch) * length, [&](int64_t task, int worker) {
      context.CheckInterrupt();
      const int64_t head = task / length, row = task % length;
      float* const scores = all_scores[worker];
      kernels::DotColumns(queries.Row(head, row),
                          {keys.Row(head, 0), keys.row_stride(), count, depth}, scores);
      kernels::Multiply(scores, 1, &scale, 0, scores, count);
      if (mask) kernels::Add(scores, 1, mask->Row(head, row), 1, scores, count);
      float factor;
      weigh(scores, row, 1, count, &factor);
      float* const mixed = result_row(head, row);
      kernels::MixColumns(scores, {values.Row(head, 0), values.row_stride(), count, width}, mixed);
      kernels::Multiply(mixed, 1, &factor, 0, mixed, width);
    });
    return result;
  }

  const Tensor scales = Full(context, DType::kFloat32, {count}, scale);
  const WorkerScratch<float> key_panels(context, CheckedMul(stride, depth));
  const WorkerScratch<float> value_panels(context,
                                          CheckedMul(RoundUp(width, kernels::kPanelWidth), count));
  const GemmFunction gemm = InnerGemmFor(context, {1, length, count, std::min(depth, width)});
  Dims packed_head(context.threads().size(), -1);

  run(ElementCount(batch) * blocks, [&](int64_t task, int worker) {
    context.CheckInterrupt();
    const int64_t head = task / blocks;
    if (std::exchange(packed_head[worker], head / group) != head / group) {
      kernels::PackColumns(
          {keys.Row(head, 0), keys.row_stride(), count, depth, 1, scales.data<float>()},
          key_panels[worker]);
      kernels::PackRows(values.Row(head, 0), values.row_stride(), count, width,
                        value_panels[worker]);
    }
    const int64_t first = task % blocks * kQueryBlock;
    const int64_t rows = std::min(kQueryBlock, length - first), reach = reaches[task % blocks];
    float* const scores = all_scores[worker];
    gemm({.input = {rows, depth, queries.Row(head, first), queries.row_stride()},
          .panels = key_panels[worker],
          .columns = reach,
          .output = scores,
          .output_stride = stride,
          .residual = mask ? mask->Row(head, first) : nullptr,
          .residual_stride = mask ? mask->row_stride() : 0});
    float factors[kQueryBlock];
    weigh(scores, first, rows, reach, factors);
    float* mixed = result_row(head, first);
    gemm({.input = {rows, reach, scores, stride},
          .panels = value_panels[worker],
          .columns = width,
          .output = mixed,
          .output_stride = result.stride(-2),
          .unread_depth = count - reach});
    for (int64_t row = 0; row < rows; ++row, mixed += result.stride(-2))
      kernels::Multiply(mixed, 1, &factors[row], 0, mixed, width);
  });
  return result;
}

Tensor SharedAmongHeads(Context& context, const Tensor& shared, const Tensor& query) {
  const int64_t heads = shared.size(-3);
  if (query.size(-3) == 1) return shared;  // The query is broadcast.
  MRT_CHECK(heads > 0 && query.size(-3) % heads == 0, "the heads of ", query,
            " do not form a group for each head of ", shared);
  return heads == query.size(-3) ? shared
                                 : RepeatInterleave(context, shared, query.size(-3) / heads, -3);
}

// How many heads of the query share one, if nothing else about the batches differs. Otherwise 0.
int64_t PlainGroup(const Tensor& query, const Tensor& key, const Tensor& value) {
  if (key.rank() < 3 || key.rank() != query.rank() || key.size(-3) == 0) return 0;
  const int64_t group = query.size(-3) / key.size(-3);
  Dims batch = BatchSizes(key);
  batch.back() *= group;
  return batch == BatchSizes(query) && BatchSizes(value) == BatchSizes(key) ? group : 0;
}

Tensor ScaledDotProductAttention(Context& context, const Tensor& query, Tensor key, Tensor value,
                                 const OptionalTensor& mask, double dropout, bool causal,
                                 std::optional<double> scale, bool grouped) {
  const AttentionOptions options = {mask, causal, scale, true, grouped};
  if (dropout == 0) return Attention(context, query, key, value, options);
  if (grouped) {
    key = SharedAmongHeads(context, key, query);
    value = SharedAmongHeads(context, value, query);
  }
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
bool IsPlainMask(const Tensor& mask, const Tensor& query, const Tensor& key, bool grouped) {
  const Dims batch =
      grouped ? BatchSizes(query) : BroadcastShapes(BatchSizes(query), BatchSizes(key));
  const Dims scores = MatrixSizes(batch, query.size(-2), key.size(-2));
  return mask.dtype() == query.dtype() && BroadcastShapes(mask.sizes(), scores) == scores;
}

Tensor CanonicalAttention(Context& context, const Tensor& query, const Tensor& key,
                          const Tensor& value, const OptionalTensor& mask, bool causal,
                          std::optional<double> scale, bool grouped, bool safe) {
  if (safe)
    return ScaledDotProductAttention(context, query, key, value, mask, 0, causal, scale, grouped);
  const AttentionOptions options = {mask, causal, scale, false, grouped};
  if (!mask || IsPlainMask(*mask, query, key, grouped))
    return Attention(context, query, key, value, options);
  const auto whole = [&](const Tensor& heads) {
    return grouped ? SharedAmongHeads(context, heads, query) : heads;
  };
  const Tensor scores =
      Mul(context, Matmul(context, query, Transpose(whole(key), -2, -1)), ScaleOf(query, options));
  return Matmul(context, Softmax(context, Add(context, scores, *mask), -1), whole(value));
}

// Stands for `copies` reshaped, or by default with its dimensions 1 and 2 joined. If that would
// only give each head of the query a copy of a shared one, the shared ones do for grouped
// attention.
Tensor DistinctHeads(Context& context, const Tensor& copies, const std::optional<Dims>& shape,
                     const Tensor& query) {
  const bool repeats = copies.rank() == 5 && copies.stride(2) == 0 && copies.numel() > 0 &&
                       copies.size(1) * copies.size(2) == query.size(1);
  const auto joins_heads = [&](const Dims& given) {
    const Dims joined = {copies.size(0), query.size(1), copies.size(3), copies.size(4)};
    return std::ranges::count(given, -1) < 2 &&
           std::ranges::equal(
               given, joined, [](int64_t a, int64_t b) { return a == b || a == -1; });
  };
  if (repeats && (!shape || joins_heads(*shape))) return Select(copies, 2, 0);
  return shape ? Reshape(context, copies, *shape) : Flatten(context, copies, 1, 2);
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
  Tensor k = ToDType(context, key, dtype);
  Tensor v = ToDType(context, value, dtype);
  const bool fused = dtype == DType::kFloat32 && std::min({q.numel(), k.numel(), v.numel()}) > 0;
  const int64_t group = fused && options.grouped ? PlainGroup(q, k, v) : 0;
  if (options.grouped && group == 0) {
    k = SharedAmongHeads(context, k, q);
    v = SharedAmongHeads(context, v, q);
  }
  return ToDType(context,
                 fused ? FusedAttention(context, q, k, v, options, std::max<int64_t>(group, 1))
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

// The same with 16-bit arithmetic, on float32 or float16 operands. The result is float16.
MRT_OPERATOR(
    "mrt::half_attention(query: Tensor, key: Tensor, value: Tensor, mask: Optional[Tensor], "
    "causal: bool, scale: Optional[float], grouped: bool, safe: bool) -> Tensor",
    [](Context& context, const Tensor& query, const Tensor& key, const Tensor& value,
       const OptionalTensor& mask, bool causal, std::optional<double> scale, bool grouped,
       bool safe) {
      const Context::HalfScope scope(context);
      const auto wide = [&](const Tensor& operand) {
        return ToDType(context, operand, DType::kFloat32);
      };
      return ToDType(context,
                     CanonicalAttention(context, wide(query), wide(key), wide(value), mask, causal,
                                        scale, grouped, safe),
                     DType::kFloat16);
    });
MRT_BECOMES("mrt::attention -> mrt::half_attention aten::to.dtype");

MRT_OPERATOR(
    "mrt::distinct_heads(copies: Tensor&, shape: Optional[List[int]], query: Tensor) -> Tensor",
    DistinctHeads);

MRT_FACTS("mrt::distinct_heads",
          [](const Inputs& inputs) { return Facts::OfTensor(inputs[0].dtype, Dims(4, kUnknown)); });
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
// Models often give each head of the queries a copy of its keys and values.
MRT_IDENTITY(
    "mrt::attention(q, reshape(expand(k, a, _), b), reshape(expand(v, c, _), d), m, causal, s, "
    "False, safe) => mrt::attention(q, mrt::distinct_heads(expand(k, a), b, q), "
    "mrt::distinct_heads(expand(v, c), d, q), m, causal, s, True, safe) where dim(q) == 4 and "
    "dim(reshape(expand(k, a), b)) == 4 and dim(reshape(expand(v, c), d)) == 4");
MRT_IDENTITY(
    "mrt::attention(q, repeat_interleave.self_int(k, n, 1, _), repeat_interleave.self_int(v, n, 1, "
    "_), m, causal, s, False, safe) => mrt::attention(q, mrt::distinct_heads(expand(unsqueeze(k, "
    "2), [-1, -1, n, -1, -1]), None, q), mrt::distinct_heads(expand(unsqueeze(v, 2), [-1, -1, n, "
    "-1, "
    "-1]), None, q), m, causal, s, True, safe) where dim(q) == 4 and dim(k) == 4 and dim(v) == 4 "
    "and n > 0");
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
