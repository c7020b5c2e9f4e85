// The fast paths of nn.MultiheadAttention and nn.TransformerEncoderLayer.
#include <cmath>

#include "cc/runtime/recording/composite.h"

namespace mrt {
namespace {

Tensor HideKeys(Composite& c, const Tensor& scores) {
  constexpr int64_t kByQueryAndKey = 0;
  if (c["mask"].is_none()) return scores;
  Tensor hidden = c["mask"].AsTensor();
  if (hidden.dtype() != DType::kBool) hidden = c("ne.Scalar", {hidden, 0});
  const Value& type = c["mask_type"];
  if (hidden.rank() == 2 && (type.is_none() || type.AsInt() != kByQueryAndKey))
    hidden = c.Reshape(hidden, {hidden.size(0), 1, 1, hidden.size(1)});
  return c("masked_fill.Scalar", {scores, hidden, -INFINITY});
}

// The result, and the weights of each head.
std::vector<Tensor> AttendByHeads(Composite& c, const Tensor& query, const Tensor& key,
                                  const Tensor& value, int64_t heads) {
  const int64_t width = c["embed_dim"].AsInt();
  const auto project = [&](const Tensor& x) {
    return c("linear", {x, c["qkv_weight"], c["qkv_bias"]});
  };
  const Tensor of_query = project(query);
  const auto by_head = [&](const Tensor& x, int64_t part) {
    const Tensor own = c("narrow", {x.Is(query) ? of_query : project(x), 2, part * width, width});
    return c("transpose.int", {c.Reshape(own, {x.size(0), x.size(1), heads, width / heads}), 1, 2});
  };
  const Tensor q = c("mul.Scalar", {by_head(query, 0), std::sqrt(1.0 * heads / width)});
  const Tensor scores = c("matmul", {q, c("transpose.int", {by_head(key, 1), 2, 3})});
  const Tensor weights = c("softmax.int", {HideKeys(c, scores), 3});
  const Tensor attended = c("transpose.int", {c("matmul", {weights, by_head(value, 2)}), 1, 2});
  return {c("linear", {c.Reshape(attended, query.sizes()), c["proj_weight"], c["proj_bias"]}),
          weights};
}

std::vector<Tensor> MultiHeadAttention(Composite& c) {
  std::vector<Tensor> results = AttendByHeads(c, c.input(), c["key"].AsTensor(),
                                              c["value"].AsTensor(), c["num_head"].AsInt());
  if (c["need_weights"].AsBool() && c["average_attn_weights"].AsBool())
    results[1] = c("mean.dim", {results[1], Value::NewIntList({1})});
  return results;
}

std::vector<Tensor> EncoderLayer(Composite& c) {
  const auto residual = [&](const Tensor& x, int number, FunctionRef<Tensor(const Tensor&)> block) {
    const auto norm = [&](const Tensor& y) {
      return c("layer_norm", {y, Value::NewIntList({y.size(-1)}), c[Concat("norm_weight_", number)],
                              c[Concat("norm_bias_", number)], c["eps"]});
    };
    return c["norm_first"].AsBool() ? c("add.Tensor", {x, block(norm(x))})
                                    : norm(c("add.Tensor", {x, block(x)}));
  };
  const Tensor attended = residual(c.input(), 1, [&](const Tensor& x) {
    return AttendByHeads(c, x, x, x, c["num_heads"].AsInt())[0];
  });
  return {residual(attended, 2, [&](const Tensor& x) {
    const Tensor wide = c("linear", {x, c["ffn_weight_1"], c["ffn_bias_1"]});
    const Tensor active = c(c["use_gelu"].AsBool() ? "gelu" : "relu", {wide});
    return c("linear", {active, c["ffn_weight_2"], c["ffn_bias_2"]});
  })};
}

constexpr CompositeRule kAttentionComposites[] = {
    {"_native_multi_head_attention ", MultiHeadAttention},
    {"_transformer_encoder_layer_fwd ", EncoderLayer},
};

}  // namespace

std::span<const CompositeRule> AttentionComposites() { return kAttentionComposites; }

}  // namespace mrt
