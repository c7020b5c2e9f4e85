// Dropout does nothing at inference, but a model may have been saved in training mode.
#include <cmath>

#include "cc/ops/creation/creation.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/nn/nn.h"
#include "cc/ops/nn/rows.h"

namespace mrt::ops {
namespace {

enum class Dropped : uint8_t { kElements, kChannels };

// kZero rescales what is left. kSaturation is SELU's lower limit, and keeps mean and variance.
enum class Replacement : uint8_t { kZero, kSaturation };

template <Dropped kDropped, Replacement kReplacement>
Tensor Drop(Context& context, const Tensor& input, double probability, bool training) {
  MRT_CHECK(probability >= 0 && probability <= 1, probability, " is not a probability");
  if (!training || probability == 0 || input.numel() == 0) return input;
  if (probability == 1) return Mul(context, input, 0);
  LayerDType(input);
  Dims shape = input.sizes();
  if (kDropped == Dropped::kChannels) {
    MRT_CHECK(input.rank() >= 2, "expected a batch of channels, but got ", input);
    std::fill(shape.begin() + 2, shape.end(), 1);
  }
  const double kept_share = 1 - probability;
  const Tensor kept = Bernoulli(context, input.dtype(), shape, kept_share);
  if (kReplacement == Replacement::kZero)
    return Mul(context, input, Div(context, kept, kept_share));
  constexpr double kLimit = 1.7580993408473766;
  const double scale = 1 / std::sqrt((kLimit * kLimit * probability + 1) * kept_share);
  const Tensor saturated =
      Add(context, Mul(context, input, kept), Sub(context, kept, kept_share), kLimit);
  return Mul(context, saturated, scale);
}

}  // namespace

Tensor Dropout(Context& context, const Tensor& input, double probability, bool training) {
  return Drop<Dropped::kElements, Replacement::kZero>(context, input, probability, training);
}

MRT_OPERATOR("aten::dropout", Dropout);
MRT_OPERATOR("aten::feature_dropout", Drop<Dropped::kChannels, Replacement::kZero>);
MRT_OPERATOR("aten::alpha_dropout", Drop<Dropped::kElements, Replacement::kSaturation>);
MRT_OPERATOR("aten::feature_alpha_dropout", Drop<Dropped::kChannels, Replacement::kSaturation>);

MRT_OPERATOR("aten::native_dropout", [](Context& context, const Tensor& input, double probability,
                                        std::optional<bool> training) {
  const double kept_share = training.value_or(true) ? 1 - probability : 1;
  const Tensor kept = context.EmptyLike(input, DType::kBool);
  Copy(context, Bernoulli(context, DType::kBool, input.sizes(), kept_share), kept);
  return std::tuple(Mul(context, Mul(context, input, kept), kept_share > 0 ? 1 / kept_share : 0),
                    kept);
});

// Numbers are drawn in the order of memory.
MRT_FACTS("aten::{,feature_,alpha_,feature_alpha_}dropout input& #dropout #random #strides",
          LikeFirst);
MRT_TRAITS("aten::native_dropout #strides");
MRT_IDENTITY("native_dropout(x, _, False) => clone(x)");

}  // namespace mrt::ops
