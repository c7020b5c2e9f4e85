#include <algorithm>

#include "cc/kernels/layout.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/matmul/packed_linear.h"
#include "cc/ops/nn/nn.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/reduction/norms.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor Embedding(Context& context, const Tensor& weight, const Tensor& indices) {
  MRT_CHECK(weight.rank() == 2, "an embedding table must be 2-d, not ", weight);
  Dims shape = indices.sizes();
  shape.push_back(weight.size(1));
  return Reshape(context, IndexSelect(context, weight, 0, Flatten(context, indices)), shape);
}

// A row of the table is a column of one panel.
Tensor PackedEmbedding(Context& context, const PackedWeights& table, const Tensor& indices) {
  using kernels::kPanelWidth;
  MRT_CHECK(table.sizes.size() == 2, "a table cannot have shape ", table.sizes);
  const int64_t rows = table.sizes[0], width = table.sizes[1];
  const Tensor dense = AsIndices(context, indices);
  Dims shape = indices.sizes();
  shape.push_back(width);
  Tensor result = context.Empty(DType::kFloat32, shape);
  float* to = result.mutable_data<float>();
  const PanelReader panels(context, table, kPanelWidth, 1);
  for (const int64_t row : std::span(dense.data<int64_t>(), dense.numel())) {
    MRT_CHECK(row >= 0 && row < rows, "index ", row, " is out of range for a table of ", rows,
              " rows");
    const float* panel = panels.Read(0, 0, row - row % kPanelWidth, kPanelWidth);
    for (int64_t i = 0; i < width; ++i) *to++ = panel[i * kPanelWidth + row % kPanelWidth];
  }
  return result;
}

// Shrinks the rows that are used, and whose norm is above the limit.
Tensor Renormalize(Context& context, const Tensor& weight, const Tensor& indices, double limit,
                   double order) {
  MRT_CHECK(weight.rank() == 2, "an embedding table must be 2-d, not ", weight);
  const Tensor dense = AsIndices(context, indices);
  for (const int64_t index : std::span(dense.data<int64_t>(), dense.numel())) {
    context.CheckInterrupt();
    const Tensor row = Select(weight, 0, index);
    const double norm = Item(Norm(context, row, order)).ToFloat();
    if (norm > limit) Copy(context, Mul(context, row, limit / (norm + 1e-7)), row);
  }
  return weight;
}

enum BagMode : uint8_t { kSum, kMean, kMax };  // PyTorch's numbers.

// The result; the bag of each index; the size of each bag; and for kMax the index that won.
using Bags = std::tuple<Tensor, Tensor, Tensor, Tensor>;

Bags EmbeddingBag(Context& context, const Tensor& weight, const Tensor& indices,
                  const Tensor& offsets, Ignored, int64_t mode, Ignored,
                  const OptionalTensor& sample_weights, bool include_last_offset,
                  std::optional<int64_t> padding_index) {
  MRT_CHECK(mode >= kSum && mode <= kMax, "there is no embedding bag mode ", mode);
  MRT_CHECK(offsets.rank() == 1 && (offsets.numel() > 0 || !include_last_offset), offsets,
            " are not the offsets of bags");
  const Tensor ids = AsIndices(context, Flatten(context, indices));
  const Tensor starts = AsIndices(context, offsets);
  const std::span bounds(starts.data<int64_t>(), starts.numel());
  MRT_CHECK(bounds.empty() || (bounds.front() == 0 && std::ranges::is_sorted(bounds) &&
                               bounds.back() <= ids.numel()),
            "offsets must rise from 0 to at most ", ids.numel());
  Tensor rows = ToDType(context, Embedding(context, weight, ids), LayerDType(weight));
  if (sample_weights) {
    MRT_CHECK(mode == kSum && sample_weights->numel() == ids.numel() &&
                  sample_weights->dtype() == weight.dtype(),
              "sample weights need the mode \"sum\", and one ", weight.dtype(), " for each index");
    rows = Mul(context, rows, Reshape(context, *sample_weights, {ids.numel(), 1}));
  }

  const int64_t bags = std::ssize(bounds) - (include_last_offset ? 1 : 0);
  const int64_t width = weight.size(1);
  const Tensor result = Full(context, rows.dtype(), {bags, width}, 0);
  const Tensor bag_of = Full(context, DType::kInt64, {ids.numel()}, 0);
  const Tensor sizes = Full(context, DType::kInt64, {bags}, 0);
  const Tensor winners =
      Full(context, DType::kInt64, mode == kMax ? result.sizes() : sizes.sizes(), 0);
  DispatchDType<float, double>(rows.dtype(), [&]<typename T>() {
    for (int64_t bag = 0; bag < bags; ++bag) {
      T* pooled = result.mutable_data<T>() + bag * width;
      int64_t& size = sizes.mutable_data<int64_t>()[bag];
      const int64_t end = bag + 1 < std::ssize(bounds) ? bounds[bag + 1] : ids.numel();
      for (int64_t at = bounds[bag]; at < end; ++at) {
        bag_of.mutable_data<int64_t>()[at] = bag;
        const int64_t id = ids.data<int64_t>()[at];
        if (id == padding_index || id - weight.size(0) == padding_index) continue;
        const T* row = rows.data<T>() + at * width;
        for (int64_t i = 0; i < width && mode != kMax; ++i) pooled[i] += row[i];
        for (int64_t i = 0; i < width && mode == kMax; ++i) {
          if (size > 0 && !(row[i] > pooled[i])) continue;
          pooled[i] = row[i];
          winners.mutable_data<int64_t>()[bag * width + i] = id;
        }
        ++size;
      }
      for (int64_t i = 0; i < width && mode == kMean && size > 0; ++i)
        pooled[i] /= static_cast<T>(size);
    }
  });
  return {ToDType(context, result, weight.dtype()), bag_of, sizes, winners};
}

}  // namespace

// The further arguments only concern gradients. A pass may put a Layer for the weight.
MRT_OPERATOR("aten::embedding", [](Context& context, const Value& weight, const Tensor& indices,
                                   Ignored, Ignored, Ignored) {
  if (!weight.is(Value::kObject)) return Embedding(context, weight.AsTensor(), indices);
  return PackedEmbedding(context, Layer::OfFloats(weight.AsObject()).weights, indices);
});

// Here, a negative index means no padding.
MRT_OPERATOR("aten::_embedding_bag{,_forward_only}",
             [](Context& context, const Tensor& weight, const Tensor& indices,
                const Tensor& offsets, Ignored, int64_t mode, Ignored,
                const OptionalTensor& sample_weights, bool include_last_offset, int64_t padding) {
               return EmbeddingBag(context, weight, indices, offsets, {}, mode, {}, sample_weights,
                                   include_last_offset,
                                   padding < 0 ? std::nullopt : std::optional(padding));
             });

MRT_OPERATOR("aten::embedding_renorm_", Renormalize);
MRT_OPERATOR(
    "aten::_no_grad_embedding_renorm_(weight: Tensor!, input: Tensor, max_norm: float, norm_type: "
    "float) -> Tensor",
    Renormalize);
MRT_OPERATOR("aten::embedding_bag.padding_idx", EmbeddingBag);

MRT_OPERATOR("aten::embedding_bag",
             [](Context& context, const Tensor& weight, const Tensor& indices,
                const Tensor& offsets, Ignored, int64_t mode, Ignored,
                const OptionalTensor& sample_weights, bool include_last_offset) {
               return EmbeddingBag(context, weight, indices, offsets, {}, mode, {}, sample_weights,
                                   include_last_offset, {});
             });

MRT_FACTS("aten::embedding weight%", [](const Inputs& inputs) {
  if (!inputs[1].has_rank() || inputs[0].rank != 2) return inputs[0].OnlyDType();
  Dims sizes = inputs[1].sizes;
  sizes.push_back(inputs[0].sizes[1]);
  return Facts::OfTensor(inputs[0].dtype, sizes);
});

}  // namespace mrt::ops
