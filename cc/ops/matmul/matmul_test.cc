#include "cc/ops/matmul/matmul.h"

#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/shape/shape.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

// (a[..., None] * b[..., None, :, :]).sum(-2), which shares no code with a product.
Value BroadcastProduct(const Tensor& a, const Tensor& b) {
  const Value terms = CallOperator("aten::mul.Tensor", {Unsqueeze(a, -1), Unsqueeze(b, -3)});
  return CallOperator("aten::sum.dim_IntList", {terms, Value::NewIntList({-2})});
}

// The same elements, stored by rows, by columns, and with gaps in both directions.
std::vector<Tensor> Layouts(const Tensor& matrices) {
  return {matrices, Transpose(Contiguous(TestContext(), Transpose(matrices, -1, -2)), -1, -2),
          Select(Stack(TestContext(), {matrices, matrices}, -1), -1, 1)};
}

TEST(Matmul, MultipliesAnyShapesLayoutsAndBatches) {
  const std::pair<Dims, Dims> cases[] = {
      {{1, 1}, {1, 1}},           {{3, 50}, {50, 21}}, {{230, 9}, {9, 70}},
      {{7, 300}, {300, 260}},     {{2, 5, 4}, {4, 3}}, {{5, 4}, {2, 4, 3}},
      {{2, 1, 9, 4}, {3, 4, 17}}, {{3, 0}, {0, 2}},    {{0, 2, 3}, {3, 2}}};
  for (const auto& [a_sizes, b_sizes] : cases) {
    for (const DType dtype : {DType::kFloat32, DType::kFloat64}) {
      const Tensor a = ToDType(TestContext(), RandomTensor(a_sizes, 1), dtype);
      const Tensor b = ToDType(TestContext(), RandomTensor(b_sizes, 2), dtype);
      const Value expected = BroadcastProduct(a, b);
      for (const Tensor& left : Layouts(a)) {
        for (const Tensor& right : Layouts(b)) {
          ASSERT_TRUE(Matches(Matmul(TestContext(), left, right), expected)) << Concat(a, " @ ", b);
        }
      }
    }
  }
}

TEST(Matmul, TreatsVectorsAsARowOrAColumn) {
  const Tensor vector = TensorOf({2}, {1, 2}), matrices = TensorOf({1, 2, 2}, {1, 2, 3, 4});
  EXPECT_TRUE(Matches(Matmul(TestContext(), vector, vector), TensorOf({}, {5})));
  EXPECT_TRUE(Matches(Matmul(TestContext(), vector, matrices), TensorOf({1, 2}, {7, 10})));
  EXPECT_TRUE(Matches(Matmul(TestContext(), matrices, vector), TensorOf({1, 2}, {5, 11})));
  EXPECT_ERROR(Matmul(TestContext(), vector, TensorOf({3}, {1, 2, 3})), kInvalidArgument, "shapes");
  EXPECT_ERROR(Matmul(TestContext(), vector, TensorOf({2}, {1, 2}, DType::kInt64)),
               kInvalidArgument, "dtypes");
}

TEST(Matmul, IntegersWrap) {
  const Tensor a = TensorOf({2}, {100, 100}, DType::kInt8);
  EXPECT_TRUE(Matches(CallOperator("aten::dot", {a, a}), TensorOf({}, {32}, DType::kInt8)));
}

TEST(Matmul, ABetaOfZeroIgnoresNaN) {
  const Tensor a = TensorOf({1, 1}, {3});
  EXPECT_TRUE(Matches(CallOperator("aten::addmm", {TensorOf({1}, {NAN}), a, a, 0, 2}),
                      TensorOf({1, 1}, {18})));
  EXPECT_TRUE(Matches(CallOperator("aten::addmm", {a, a, a, 0.5, 2}), TensorOf({1, 1}, {19.5})));
}

TEST(PackedLinear, MatchesTheSeparateOperators) {
  const Tensor bias = RandomTensor({150}, 1), input = RandomTensor({3, 17, 40}, 2);
  for (const Tensor& weight : Layouts(RandomTensor({150, 40}, 3))) {
    const Value packed = CallOperator("mrt::pack_layer", {weight, bias});
    for (const Tensor& residual : {RandomTensor({3, 17, 150}, 4), RandomTensor({2, 1, 1, 1}, 5)}) {
      const Value sum =
          CallOperator("aten::add.Tensor", {Linear(TestContext(), input, weight, bias), residual});
      EXPECT_TRUE(Matches(CallOperator("mrt::linear", {input, packed, residual, "gelu", 0.0, 0.0}),
                          CallOperator("aten::gelu", {sum})));
    }
    EXPECT_ERROR(CallOperator("mrt::linear", {bias, packed, {}, "none", 0.0, 0.0}),
                 kInvalidArgument, "must be 40");
  }
}

Value Einsum(const char* equation, std::vector<Value> operands) {
  return CallOperator("aten::einsum", {equation, Value::NewList(std::move(operands))});
}

TEST(Einsum, ContractsBroadcastsAndTakesDiagonals) {
  const Tensor square = TensorOf({2, 2}, {1, 2, 3, 4});
  EXPECT_TRUE(Matches(Einsum("ii", {square}), TensorOf({}, {5})));
  EXPECT_TRUE(Matches(Einsum("ji", {square}), TensorOf({2, 2}, {1, 3, 2, 4})));
  EXPECT_TRUE(
      Matches(Einsum("ij, jk, kl -> l", {square, square, square}), TensorOf({2}, {118, 172})));
  const Tensor a = RandomTensor({2, 1, 3, 4}, 1), b = RandomTensor({5, 6, 4}, 2);
  EXPECT_TRUE(
      Matches(Einsum("...qd,...kd->...qk", {a, b}), BroadcastProduct(a, Transpose(b, 1, 2))));
  EXPECT_ERROR(Einsum("ij->k", {square}), kInvalidArgument, "'k'");
  EXPECT_ERROR(Einsum("ij,j", {square, RandomTensor({3}, 3)}), kInvalidArgument, "size 3");
}

TEST(Contraction, TensordotAndKron) {
  const Tensor a = RandomTensor({3, 4, 5}, 1), b = RandomTensor({5, 2, 3}, 2);
  EXPECT_TRUE(Matches(CallOperator("aten::tensordot",
                                   {a, b, Value::NewIntList({0, -1}), Value::NewIntList({2, 0})}),
                      Einsum("ijk,kli->jl", {a, b})));
  EXPECT_TRUE(
      Matches(CallOperator("aten::kron", {TensorOf({2}, {1, 10}), TensorOf({2, 1}, {2, 3})}),
              TensorOf({2, 2}, {2, 20, 3, 30})));
}

TEST(Einsum, LiesInMemoryAsPyTorchsDoes) {
  const Value operands = Value::NewList({RandomTensor({2, 3, 5}, 1), RandomTensor({2, 4, 5}, 2)});
  const auto strides = [&](const char* equation) {
    return Concat(CallOperator("aten::einsum", {equation, operands}).AsTensor().strides());
  };
  EXPECT_EQ(strides("bid,bjd->bij"), "[12, 4, 1]");
  EXPECT_EQ(strides("bid,bjd->bji"), "[12, 3, 1]");
  EXPECT_EQ(strides("bid,cjd->jbi"), "[1, 12, 4]");
}

TEST(Matmul, MultipliesComplexNumbersAsTheirParts) {
  const Tensor a = RandomTensor({2, 5, 7}, 1), b = RandomTensor({2, 5, 7}, 2),
               c = RandomTensor({7, 3}, 3), d = RandomTensor({7, 3}, 4);
  const auto complex = [](const Value& real, const Value& imaginary) {
    return CallOperator("aten::complex", {real, imaginary});
  };
  const auto times = [](const Value& x, const Value& y) {
    return CallOperator("aten::matmul", {x, y});
  };
  EXPECT_TRUE(Matches(times(complex(a, b), complex(c, d)),
                      complex(CallOperator("aten::sub.Tensor", {times(a, c), times(b, d)}),
                              CallOperator("aten::add.Tensor", {times(a, d), times(b, c)}))));
}

TEST(Matmul, OneColumnIsThatOfMany) {
  std::mt19937 random(1);
  const Tensor b = RandomTensor({3, 40, 2}, 2);
  for (const Tensor& a :
       {RandomTensor({3, 9, 40}, 1), Scattered({9, 40}, DType::kFloat32, random)}) {
    EXPECT_TRUE(Matches(Matmul(TestContext(), a, Narrow(b, 2, 1, 1)),
                        Narrow(Matmul(TestContext(), a, b), 2, 1, 1)));
  }
}

}  // namespace
}  // namespace mrt::ops
