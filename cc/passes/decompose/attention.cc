// Attention, and the fast paths of nn.MultiheadAttention and nn.TransformerEncoderLayer.
#include <cmath>

#include "cc/passes/decompose/parts.h"

namespace mrt::passes {
namespace {

Part HideKeys(Parts& c, const Part& scores) {
  constexpr int64_t kByQueryAndKey = 0;
  if (c["mask"].is_none()) return scores;
  Part hidden = c["mask"];
  if (!hidden.facts.Is(DType::kBool)) hidden = c("ne.Scalar", {hidden, 0});
  const Part type = c["mask_type"];
  if (hidden.rank() == 2 && (type.is_none() || type->AsInt() != kByQueryAndKey))
    hidden = c.Reshape(hidden, {hidden.size(0), 1, 1, hidden.size(1)});
  return c("masked_fill.Scalar", {scores, hidden, -HUGE_VAL});
}

// The result, and the weights of each head.
Results AttendByHeads(Parts& c, const Part& query, const Part& key, const Part& value,
                      int64_t heads) {
  const int64_t width = c["embed_dim"]->AsInt();
  const auto project = [&](const Part& x) {
    return c("linear", {x, c["qkv_weight"], c["qkv_bias"]});
  };
  const Part of_query = project(query);
  const auto by_head = [&](const Part& x, int64_t part) {
    const Part own =
        c("narrow", {x.var == query.var ? of_query : project(x), 2, part * width, width});
    return c("transpose.int", {c.Reshape(own, {x.size(0), x.size(1), heads, width / heads}), 1, 2});
  };
  const Part q = c("mul.Scalar", {by_head(query, 0), std::sqrt(1.0 * heads / width)});
  const Part scores = c("matmul", {q, c("transpose.int", {by_head(key, 1), 2, 3})});
  const Part weights = c("softmax.int", {HideKeys(c, scores), 3});
  const Part attended = c("transpose.int", {c("matmul", {weights, by_head(value, 2)}), 1, 2});
  return {c("linear", {c.Reshape(attended, query.sizes()), c["proj_weight"], c["proj_bias"]}),
          weights};
}

Results MultiHeadAttention(Parts& c) {
  Results results = AttendByHeads(c, c.input(), c["key"], c["value"], c["num_head"]->AsInt());
  if (c["need_weights"]->AsBool() && c["average_attn_weights"]->AsBool())
    results[1] = c("mean.dim", {results[1], Dims{1}});
  return results;
}

Results EncoderLayer(Parts& c) {
  const auto residual = [&](const Part& x, int number, FunctionRef<Part(const Part&)> block) {
    const auto norm = [&](const Part& y) {
      return c("layer_norm", {y, Dims{y.size(-1)}, c[Concat("norm_weight_", number)],
                              c[Concat("norm_bias_", number)], c["eps"]});
    };
    return c["norm_first"]->AsBool() ? c("add.Tensor", {x, block(norm(x))})
                                     : norm(c("add.Tensor", {x, block(x)}));
  };
  const Part attended = residual(c.input(), 1, [&](const Part& x) {
    return AttendByHeads(c, x, x, x, c["num_heads"]->AsInt())[0];
  });
  return {residual(attended, 2, [&](const Part& x) {
    const Part wide = c("linear", {x, c["ffn_weight_1"], c["ffn_bias_1"]});
    const Part active = c(c["use_gelu"]->AsBool() ? "gelu" : "relu", {wide});
    return c("linear", {active, c["ffn_weight_2"], c["ffn_bias_2"]});
  })};
}

Results Attend(Parts& c) {
  const Part query = c.input(), mask = c["mask"];
  const auto for_each_head = [&](const Part& shared) {
    if (!c["grouped"]->AsBool()) return shared;
    Dims sizes = shared.sizes(), repeated = sizes;
    repeated.insert(repeated.end() - 2, query.size(-3) / shared.size(-3));
    sizes.end()[-3] = query.size(-3);
    return c.Reshape(c("expand", {c("unsqueeze", {shared, -3}), repeated}), sizes);
  };
  const Part key = for_each_head(c["key"]), scale = c["scale"];
  Part scores = c("mul", {c("matmul", {query, c("transpose", {key, -2, -1})}),
                          scale.is_none() ? Term(1 / std::sqrt(query.size(-1))) : scale});
  const int dtype = static_cast<int>(query.facts.dtype.value());
  if (c["causal"]->AsBool())
    scores = c("add",
               {scores,
                c("triu", {c("full", {Dims{query.size(-2), key.size(-2)}, -HUGE_VAL, dtype}), 1})});
  const bool shows_keys = mask.facts.Is(DType::kBool) && c["safe"]->AsBool();
  if (!mask.is_none())
    scores = c("add", {scores, shows_keys ? c("log", {c("to.dtype", {mask, dtype})}) : mask});
  return {c("matmul", {c("softmax", {scores, -1}), for_each_head(c["value"])})};
}

constexpr Decomposition kAttentionDecompositions[] = {
    {"attention ", Attend},
    {"_native_multi_head_attention ", MultiHeadAttention},
    {"_transformer_encoder_layer_fwd ", EncoderLayer},
};

}  // namespace

std::span<const Decomposition> AttentionDecompositions() { return kAttentionDecompositions; }

}  // namespace mrt::passes
