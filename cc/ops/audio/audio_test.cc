#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/shape/shape.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

Tensor Integers(const Dims& sizes, const std::vector<double>& elements) {
  return TensorOf(sizes, elements, DType::kInt32);
}

TEST(LinearFilter, FollowsTheDifferenceEquationOfEachChannel) {
  const Tensor impulses = TensorOf({1, 2, 4}, {1, 0, 0, 0, 0, 1, 0, 0});
  const Tensor a = TensorOf({2, 2}, {2, -1, 1, 1}), b = TensorOf({2, 2}, {2, 4, 3, 0});
  EXPECT_TRUE(Matches(CallOperator("torchaudio::_lfilter", {impulses, a, b}),
                      TensorOf({1, 2, 4}, {1, 2.5, 1.25, 0.625, 0, 3, -3, 3}), 0));
  // As in torchaudio 0.9.
  EXPECT_TRUE(Matches(CallOperator("torchaudio::_lfilter",
                                   {Select(impulses, 0, 0), Select(a, 0, 0), Select(b, 0, 0)}),
                      TensorOf({2, 4}, {1, 2.5, 1.25, 0.625, 0, 1, 2.5, 1.25}), 0));
  EXPECT_ERROR(CallOperator("torchaudio::_lfilter", {Narrow(impulses, 1, 0, 1), a, b}),
               kInvalidArgument, "coefficients");
}

TEST(LinearFilter, TheCoreLoopGoesOnFromItsHistory) {
  const Tensor padded = TensorOf({1, 1, 4}, {8, 0, 0, 0}), a = TensorOf({1, 2}, {-0.5, 1});
  CallOperator("torchaudio::_lfilter_core_loop", {TensorOf({1, 1, 3}, {0, 1, 0}), a, padded});
  EXPECT_EQ(ElementsOf(padded), std::vector<double>({8, 4, 3, 1.5}));
  EXPECT_ERROR(CallOperator("torchaudio::_lfilter_core_loop", {padded, a, padded}),
               kInvalidArgument, "output must be");
}

TEST(Overdrive, BlocksTheConstantPart) {
  const Tensor last_in = TensorOf({1}, {0}), last_out = TensorOf({1}, {0});
  const Tensor output = TensorOf({1, 2}, {0, 0});
  CallOperator("torchaudio::_overdrive_core_loop",
               {TensorOf({1, 2}, {2, 4}), TensorOf({1, 2}, {1, 1}), last_in, last_out, output});
  EXPECT_TRUE(Matches(output, TensorOf({1, 2}, {1.75, 2 + 0.75 * 0.995})));
  EXPECT_TRUE(Matches(last_out, TensorOf({1}, {0.995})));
}

TEST(ForcedAlign, PutsABlankBetweenRepeatedTokens) {
  const Tensor emissions = TensorOf({1, 4, 2}, {-9, -1, -8, -2, -5, -3, -7, -4});
  const auto align = [&](const Tensor& targets) {
    return CallOperator("torchaudio::forced_align", {emissions, targets, Integers({1}, {4}),
                                                     Integers({1}, {1. * targets.numel()}), 0});
  };
  EXPECT_TRUE(Matches(
      align(Integers({1, 2}, {1, 1})),
      Value::NewTuple({Integers({1, 4}, {1, 1, 0, 1}), TensorOf({1, 4}, {-1, -2, -5, -4})})));
  EXPECT_ERROR(align(Integers({1, 3}, {1, 1, 1})), kInvalidArgument, "does not fit");
  EXPECT_ERROR(align(Integers({1, 1}, {2})), kInvalidArgument, "out of range");
}

TEST(TransducerLoss, SumsOverAllAlignments) {
  // Two tokens in three frames have six alignments, of five equally likely choices each.
  const Value results =
      CallOperator("torchaudio::rnnt_loss",
                   {Full(TestContext(), DType::kFloat32, {1, 3, 3, 4}, 1), Integers({1, 2}, {1, 2}),
                    Integers({1}, {3}), Integers({1}, {2}), 0, -1.0});
  EXPECT_TRUE(Matches(results.AsTuple()[0], TensorOf({1}, {-std::log(6 / std::pow(4, 5))})));
}

}  // namespace
}  // namespace mrt::ops
