// What PyTorch's own samples do not reach: old meanings, extreme arguments and refusals.
#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/special_functions.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

Tensor Integers(const std::vector<double>& elements) {
  return TensorOf({std::ssize(elements)}, elements, DType::kInt64);
}

Value CallAtVersion(int version, std::string_view name, std::vector<Value> arguments) {
  return Call(*OperatorSet(LinkedOperators()).Find(name, version), TestContext(),
              std::move(arguments))[0];
}

TEST(OldMeanings, IntegerDivisionTruncatesInEveryForm) {
  const Tensor expected = Integers({3, -3});
  EXPECT_TRUE(Matches(CallAtVersion(3, "aten::div.Scalar", {Integers({7, -7}), 2}), expected));
  EXPECT_TRUE(
      Matches(CallAtVersion(3, "aten::div_.Tensor", {Integers({7, -7}), Integers({2})}), expected));
  EXPECT_TRUE(
      Matches(CallAtVersion(3, "aten::div.out", {Integers({7, -7}), Integers({2}), Integers({})}),
              expected));
  EXPECT_TRUE(
      Matches(CallAtVersion(3, "aten::div.Scalar", {Integers({7}), 2.0}), TensorOf({1}, {3.5})));
  EXPECT_TRUE(
      Matches(CallAtVersion(4, "aten::div.Scalar", {Integers({7}), 2}), TensorOf({1}, {3.5})));
}

TEST(OldMeanings, GeluHasNoApproximation) {
  const Tensor x = RandomTensor({9}, 1);
  EXPECT_TRUE(Matches(CallAtVersion(9, "aten::gelu.out", {x, TensorOf({0}, {})}),
                      CallOperator("aten::gelu", {x}), 0));
}

TEST(OldMeanings, GeluInPlaceHasNone) {
  EXPECT_TRUE(Matches(CallAtVersion(9, "aten::gelu_", {RandomTensor({9}, 1), "tanh"}),
                      CallOperator("aten::gelu", {RandomTensor({9}, 1), "tanh"}), 0));
}

TEST(Integers, HaveNoUndefinedResults) {
  const Tensor lowest = Full(TestContext(), DType::kInt64, {1}, INT64_MIN);
  EXPECT_TRUE(Matches(CallOperator("aten::div.Scalar_mode", {lowest, -1, "trunc"}), lowest));
  EXPECT_TRUE(Matches(CallOperator("aten::fmod.Scalar", {lowest, -1}), Integers({0})));
  EXPECT_TRUE(Matches(CallOperator("aten::abs", {lowest}), lowest));
  EXPECT_TRUE(
      Matches(CallOperator("aten::__lshift__.Tensor", {Integers({1}), Integers({3, 64, -1})}),
              Integers({8, 0, 0})));
  EXPECT_ERROR(CallOperator("aten::remainder.Scalar", {lowest, 0}), kInvalidArgument, "by zero");
}

TEST(Float16, ScalesByANumberThatItCannotHold) {
  const Tensor small = TensorOf({2}, {0.25, 0.5}, DType::kFloat16);
  EXPECT_TRUE(Matches(CallOperator("aten::mul.Scalar", {small, 1e5}),
                      TensorOf({2}, {25000, 50000}, DType::kFloat16)));
}

TEST(SpecialFunctions, AgreeWithTheirInversesAndIdentities) {
  for (const double x : {-37.0, -8.0, -1.0, -0.5, 1e-3, 0.7, 3.0}) {
    EXPECT_NEAR(special::Ndtri(special::Ndtr(x)), x, 1e-12);
    EXPECT_NEAR(special::LogNdtr(x), std::log(special::Ndtr(x)), 1e-10);
    EXPECT_NEAR(special::Digamma(x + 1.25) - special::Digamma(x + 0.25), 1 / (x + 0.25), 1e-12);
    EXPECT_NEAR(special::HurwitzZeta(3, x + 0.25) - special::HurwitzZeta(3, x + 1.25),
                std::pow(x + 0.25, -3), 1e-12);
    EXPECT_NEAR(special::UpperGamma(0.5, x * x), std::erfc(std::abs(x)), 1e-13);
  }
}

TEST(SpecialFunctions, FinishForHugeArguments) {
  EXPECT_NEAR(special::LowerGamma(1e300, 1e300), 0.5, 1e-9);
  EXPECT_NEAR(special::HurwitzZeta(2, -1e15 - 0.5), M_PI * M_PI, 1e-9);
  EXPECT_NEAR(special::Digamma(-1e15 - 0.5), std::log(1e15), 1e-9);
}

TEST(Layout, AGreyImageStaysChannelsLastOnlyBesideANumber) {
  const Tensor grey = RandomTensor({2, 1, 3, 4}, 1).View({2, 1, 3, 4}, {12, 1, 4, 1}, 0);
  EXPECT_EQ(CallOperator("aten::relu", {grey}).AsTensor().SuggestedFormat(),
            MemoryFormat::kRowMajor);
  EXPECT_EQ(CallOperator("aten::div.Scalar", {grey, 255}).AsTensor().SuggestedFormat(),
            MemoryFormat::kChannelsLast);
}

TEST(Floats, AreTakenApartAndSteppedAsTheCLibraryDoes) {
  const std::vector<double> values = {0,       -0.0,    1,        -0.75,    3e-310,
                                      -5e-324, 1.7e308, HUGE_VAL, -HUGE_VAL};
  for (const double x : values) {
    const Tensor single = TensorOf({1}, {x}, DType::kFloat64);
    const Value parts = CallOperator("aten::frexp.Tensor", {single});
    int exponent = 0;
    EXPECT_EQ(ElementsOf(parts.AsTuple()[0].AsTensor())[0], std::frexp(x, &exponent));
    EXPECT_EQ(ElementsOf(parts.AsTuple()[1].AsTensor())[0], exponent) << x;
    for (const double toward : values) {
      const Value next =
          CallOperator("aten::nextafter", {single, TensorOf({1}, {toward}, DType::kFloat64)});
      EXPECT_EQ(ElementsOf(next.AsTensor())[0], std::nextafter(x, toward)) << x << " " << toward;
    }
  }
}

}  // namespace
}  // namespace mrt::ops
