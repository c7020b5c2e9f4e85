#pragma once

#include "cc/ops/nn/nn.h"

namespace mrt::ops {

struct AttentionOptions {
  OptionalTensor mask;  // Added to the scores; or bools, which are true where a key may be seen.
  bool causal = false;
  std::optional<double> scale;
  bool safe = true;      // If not, a query that sees no key gets NaN.
  bool grouped = false;  // Each head of the keys and the values may serve several of the queries.
};

// softmax(query @ key.T * scale + mask) over the last two dimensions. A query that sees no key gets
// zeros.
Tensor AttentionWeights(Context& context, const Tensor& query, const Tensor& key,
                        const AttentionOptions& options);

// Those weights @ value. For float32 the weights never exist as a whole.
Tensor Attention(Context& context, const Tensor& query, const Tensor& key, const Tensor& value,
                 const AttentionOptions& options);

}  // namespace mrt::ops
