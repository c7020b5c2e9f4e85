// The fast paths of nn.MultiheadAttention and nn.TransformerEncoder.
//
// With a padding mask, the encoder turns its batch into a nested tensor and back. Here that is the
// padded batch with its lengths attached, which only the operators in this file look at.
#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/matmul/projection.h"
#include "cc/ops/nn/attention.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/reduction/sums.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

struct Lengths final : Native {
  explicit Lengths(Tensor real) : is_real(std::move(real)) {}

  Tensor is_real;  // Bools of [batch, time]: false for padding.
};

const Lengths* LengthsOf(const Tensor& tensor) {
  return dynamic_cast<const Lengths*>(tensor.attachment().get());
}

Tensor WithAttachment(const Tensor& tensor, Ref<const Native> attachment) {
  return {tensor.storage(), tensor.dtype(),  tensor.sizes(),
          tensor.strides(), tensor.offset(), std::move(attachment)};
}

bool IsLeftAligned(Context& context, const Tensor& batch, const Tensor& is_real) {
  MRT_CHECK(batch.rank() == 3 && is_real.dtype() == DType::kBool &&
                is_real.sizes() == Dims({batch.size(0), batch.size(1)}),
            is_real, " is not a mask of the positions in ", batch);
  return !AnyTrue(context, Gt(context, Slice(is_real, 1, 1, {}), Slice(is_real, 1, 0, -1)));
}

Tensor Nest(Context& context, const Tensor& batch, const Tensor& is_real, Ignored) {
  MRT_CHECK(IsLeftAligned(context, batch, is_real), "padding must come at the end of a sequence");
  const int64_t longest =
      is_real.numel() == 0 ? 0 : Item(Amax(context, Sum(context, is_real, Dims{1}))).ToInt();
  const Tensor kept = Clone(context, Narrow(is_real, 1, 0, longest));
  const Tensor cleared = Where(context, Unsqueeze(kept, 2), Narrow(batch, 1, 0, longest), 0);
  return WithAttachment(cleared, Make<Lengths>(kept));
}

Tensor ToPadded(Context& context, const Tensor& nested, double padding,
                const std::optional<Dims>& sizes) {
  const Lengths* lengths = LengthsOf(nested);
  MRT_CHECK(lengths, "expected a nested tensor, but got ", nested);
  const Dims shape = sizes.value_or(nested.sizes());
  Dims pads;
  for (int64_t dim = nested.rank(); dim-- > 0;) {
    MRT_CHECK(std::ssize(shape) == nested.rank() && shape[dim] >= nested.size(dim), "a nested ",
              nested, " does not fit in shape ", shape);
    pads.push_back(0);
    pads.push_back(shape[dim] - nested.size(dim));
  }
  return Pad(context, Where(context, Unsqueeze(lengths->is_real, 2), nested, padding), pads,
             PadMode::kConstant, padding);
}

// Which keys each query sees. Here `hidden` is true or non-zero for those that it does not. Floats
// are added to the scores, as the layer's unfused code does; PyTorch's fused code takes them for
// bools, which turns a bias into NaN.
OptionalTensor VisibleKeys(Context& context, const Tensor& key, const OptionalTensor& hidden,
                           std::optional<int64_t> mask_type) {
  constexpr int64_t kByQueryAndKey = 0;
  const auto by_batch_and_key = [](const Tensor& mask) { return Unsqueeze(Unsqueeze(mask, 1), 1); };
  if (const Lengths* lengths = LengthsOf(key)) {
    MRT_REQUIRE(!hidden, kUnsupported, "a nested tensor cannot be given an attention mask");
    return by_batch_and_key(lengths->is_real);
  }
  if (!hidden) return std::nullopt;
  const Tensor visible = IsFloating(hidden->dtype()) ? *hidden : Eq(context, *hidden, 0);
  return visible.rank() == 2 && mask_type != kByQueryAndKey ? by_batch_and_key(visible) : visible;
}

// `in` makes the queries, the keys and the values side by side.
std::tuple<Tensor, Tensor> Attend(Context& context, const Tensor& query, const Tensor& key,
                                  const Tensor& value, int64_t width, int64_t heads,
                                  const Projection& in, const AttentionOptions& options,
                                  bool need_weights) {
  MRT_CHECK(heads > 0 && width > 0 && width % heads == 0 &&
                in.weight_sizes() == Dims({CheckedMul(3, width), width}),
            "a weight of shape ", in.weight_sizes(), " does not make ", heads, " heads of width ",
            width, " in all");
  const Tensor of_query = in.Run(context, query);
  const auto project = [&](const Tensor& input, int64_t part) {
    MRT_CHECK(input.rank() == 3, "expected a batch of sequences, but got ", input);
    const Tensor all = input.Is(query) ? of_query : in.Run(context, input);
    return Transpose(Unflatten(Narrow(all, 2, part * width, width), 2, {heads, width / heads}), 1,
                     2);
  };
  const Tensor q = project(query, 0);
  const Tensor k = project(key, 1);
  const Tensor v = project(value, 2);
  const Tensor weights = need_weights ? AttentionWeights(context, q, k, options) : Tensor();
  const Tensor attended =
      need_weights ? Matmul(context, weights, v) : Attention(context, q, k, v, options);
  return {Flatten(context, Transpose(attended, 1, 2), 2), weights};
}

std::tuple<Tensor, Tensor> MultiHeadAttention(Context& context, const Tensor& query,
                                              const Tensor& key, const Tensor& value, int64_t width,
                                              int64_t heads, const Value& in_weight,
                                              const Value& in_bias, const Value& out_weight,
                                              const Value& out_bias, const OptionalTensor& mask,
                                              bool need_weights, bool average_weights,
                                              std::optional<int64_t> mask_type) {
  auto [attended, weights] = Attend(context, query, key, value, width, heads, {in_weight, in_bias},
                                    {VisibleKeys(context, key, mask, mask_type)}, need_weights);
  if (need_weights && average_weights) weights = Mean(context, weights, Dims{1});
  const Tensor result = Projection(out_weight, out_bias).Run(context, attended);
  return {WithAttachment(result, query.attachment()), weights};
}

Tensor EncoderLayer(Context& context, const Tensor& source, int64_t width, int64_t heads,
                    const Value& in_weight, const Value& in_bias, const Value& out_weight,
                    const Value& out_bias, bool use_gelu, bool norm_first, double epsilon,
                    const Tensor& norm1_weight, const Tensor& norm1_bias,
                    const Tensor& norm2_weight, const Tensor& norm2_bias, const Value& up_weight,
                    const Value& up_bias, const Value& down_weight, const Value& down_bias,
                    const OptionalTensor& mask, std::optional<int64_t> mask_type) {
  // x + last(block(x)), with the norm before the block or after the sum.
  const auto residual = [&](const Tensor& x, const Tensor& weight, const Tensor& bias,
                            const Projection& last, FunctionRef<Tensor(const Tensor&)> block) {
    const auto norm = [&](const Tensor& y) {
      return LayerNorm(context, y, {width}, weight, bias, epsilon);
    };
    const Tensor sum = last.Run(context, block(norm_first ? norm(x) : x), {.residual = x});
    return norm_first ? sum : norm(sum);
  };
  const AttentionOptions options = {VisibleKeys(context, source, mask, mask_type)};
  const Tensor attended =
      residual(source, norm1_weight, norm1_bias, {out_weight, out_bias}, [&](const Tensor& x) {
        return std::get<0>(
            Attend(context, x, x, x, width, heads, {in_weight, in_bias}, options, false));
      });
  const Tensor result =
      residual(attended, norm2_weight, norm2_bias, {down_weight, down_bias}, [&](const Tensor& x) {
        const Epilogue activation = {.activation = use_gelu
                                                       ? ActivationNamed("gelu", 0, 0)
                                                       : ActivationNamed("clamp", 0, INFINITY)};
        return Projection(up_weight, up_bias).Run(context, x, activation);
      });
  return WithAttachment(result, source.attachment());
}

}  // namespace

MRT_OPERATOR("aten::_native_multi_head_attention", MultiHeadAttention);
MRT_OPERATOR("aten::_transformer_encoder_layer_fwd", EncoderLayer);
MRT_OPERATOR("aten::_nested_tensor_from_mask_left_aligned", IsLeftAligned);
MRT_OPERATOR("aten::_nested_tensor_from_mask", Nest);
MRT_OPERATOR("aten::{,nested_}to_padded_tensor", ToPadded);
MRT_OPERATOR("prim::is_nested", [](const Tensor& self) { return LengthsOf(self) != nullptr; });
MRT_TRAITS("prim::is_nested #outline");

MRT_TRAITS("aten::_nested_tensor_from_mask t&");
MRT_TRAITS("aten::to_padded_tensor self&");
MRT_TRAITS("aten::_native_multi_head_attention qkv_weight% proj_weight%");
MRT_TRAITS(
    "aten::_transformer_encoder_layer_fwd qkv_weight% proj_weight% ffn_weight_1% ffn_weight_2%");
MRT_BECOMES(
    "aten::{_native_multi_head_attention,_transformer_encoder_layer_fwd} -> mrt::pack_layer");

}  // namespace mrt::ops
