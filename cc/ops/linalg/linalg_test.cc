// Decompositions are checked by multiplying them back together.
#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/linalg/matrices.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/shape/shape.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

constexpr double kTolerance = 1e-11;

class Decomposition : public testing::TestWithParam<DType> {
 protected:
  Tensor Random(int64_t rows, int64_t columns) {
    const Tensor parts =
        ToDType(TestContext(), RandomTensor({2, rows, columns, 2}, ++seed_), DType::kFloat64);
    return ToDType(TestContext(), ViewAsComplex(parts), GetParam());
  }

  static Tensor Times(const Value& a, const Value& b) {
    return Matmul(TestContext(), a.AsTensor(), b.AsTensor());
  }
  static Tensor AdjointOf(const Value& a) { return Adjoint(TestContext(), a.AsTensor()); }
  static Tensor ScaleColumns(const Value& a, const Value& scales) {
    return Mul(TestContext(), a.AsTensor(), Unsqueeze(scales.AsTensor(), -2));
  }
  static testing::AssertionResult HasOrthonormalColumns(const Value& q) {
    const int64_t side = q.AsTensor().size(-1);
    return Matches(Times(AdjointOf(q), q),
                   WorkingIdentity(TestContext(), q.AsTensor().dtype(), {2}, side, side),
                   kTolerance);
  }

 private:
  uint32_t seed_ = 0;
};

TEST_P(Decomposition, SvdAndQrRebuildMatricesOfAnyShapeAndRank) {
  for (const Tensor& a : {Random(40, 25), Random(7, 12), Times(Random(20, 3), Random(3, 20)),
                          Mul(TestContext(), Random(4, 3), 0)}) {
    const std::vector<Value> svd = CallOperator("aten::linalg_svd", {a, false}).AsTuple();
    EXPECT_TRUE(Matches(Times(ScaleColumns(svd[0], svd[1]), svd[2]), a, kTolerance));
    EXPECT_TRUE(HasOrthonormalColumns(svd[0]));
    EXPECT_TRUE(HasOrthonormalColumns(AdjointOf(svd[2])));
    const std::vector<Value> qr = CallOperator("aten::linalg_qr", {a}).AsTuple();
    EXPECT_TRUE(Matches(Times(qr[0], qr[1]), a, kTolerance));
    EXPECT_TRUE(HasOrthonormalColumns(qr[0]));
    EXPECT_TRUE(Matches(Times(Times(a, CallOperator("aten::linalg_pinv.atol_rtol_float", {a})), a),
                        a, kTolerance));
  }
}

TEST_P(Decomposition, CholeskyAndEighRebuildAPositiveMatrix) {
  const Tensor root = Random(30, 60);
  const Tensor a = Times(root, AdjointOf(root));
  const Value lower = CallOperator("aten::linalg_cholesky", {a});
  EXPECT_TRUE(Matches(Times(lower, AdjointOf(lower)), a, kTolerance));
  const std::vector<Value> eigh = CallOperator("aten::linalg_eigh", {a, "U"}).AsTuple();
  EXPECT_TRUE(Matches(Times(ScaleColumns(eigh[1], eigh[0]), AdjointOf(eigh[1])), a, kTolerance));
}

TEST_P(Decomposition, SolvesFromEitherSide) {
  const Tensor a = Random(30, 30);
  const Tensor b = Random(30, 30);
  EXPECT_TRUE(Matches(Times(a, CallOperator("aten::linalg_solve", {a, b, true})), b, kTolerance));
  EXPECT_TRUE(Matches(Times(CallOperator("aten::linalg_solve", {a, b, false}), a), b, kTolerance));
}

INSTANTIATE_TEST_SUITE_P(RealAndComplex, Decomposition,
                         testing::Values(DType::kFloat64, DType::kComplex128));

// Matrices on which the QR algorithm stalls, cancels or overflows unless it takes care.
std::vector<Tensor> AwkwardMatrices() {
  Context& context = TestContext();
  const Tensor random = ToDType(context, RandomTensor({40, 40}, 1), DType::kFloat64);
  const Tensor identity = WorkingIdentity(context, DType::kFloat64, {}, 40, 40);
  return {random,
          Mul(context, random, 1e200),
          Mul(context, random, 1e-200),
          Mul(context, random, 0),
          Add(context, identity, random, 1e-12),
          Roll(context, identity, {1}, {0}),
          Flip(context, identity, {0}),
          Tril(context, random),
          Sub(context, random, Transpose(random, 0, 1)),
          Full(context, DType::kFloat64, {40, 40}, 1),
          TensorOf({3, 3}, {2, 0, 0, 1, 2, 0, 0, 1, 2}, DType::kFloat64),
          TensorOf({2, 2}, {0, -1, 1, 0}, DType::kFloat64)};
}

TEST(Linalg, EigenvectorsAreOnlyScaled) {
  Context& context = TestContext();
  const auto check = [&](const char* name, const Tensor& a) {
    const std::vector<Value> spectrum = CallOperator(name, {a}).AsTuple();
    const Tensor& vectors = spectrum[1].AsTensor();
    EXPECT_TRUE(Matches(Matmul(context, ToDType(context, a, vectors.dtype()), vectors),
                        Mul(context, vectors, spectrum[0].AsTensor()), kTolerance));
    EXPECT_TRUE(
        Matches(CallOperator("aten::linalg_vector_norm", {vectors, 2, Value::NewIntList({0})}),
                Full(context, DType::kFloat64, {a.size(0)}, 1), kTolerance));
  };
  for (const Tensor& a : AwkwardMatrices()) {
    check("aten::linalg_eig", a);
    check("aten::linalg_eigh", Add(context, a, Transpose(a, 0, 1)));
  }
}

TEST(Linalg, RefusesWhatHasNoAnswer) {
  const Tensor undefined = TensorOf({2, 2}, {1, 0, NAN, 1});
  for (const char* name : {"aten::linalg_svd", "aten::linalg_eigh", "aten::linalg_eig"}) {
    EXPECT_ERROR(CallOperator(name, {undefined}), kInvalidArgument, "NaN");
  }
  const Tensor singular = TensorOf({2, 2}, {1, 2, 2, 4});
  EXPECT_ERROR(CallOperator("aten::inverse", {singular}), kInvalidArgument, "singular");
  EXPECT_ERROR(CallOperator("aten::cholesky", {singular}), kInvalidArgument, "positive definite");
  EXPECT_ERROR(
      CallOperator("aten::lu_solve", {singular, singular, TensorOf({2}, {1, 3}, DType::kInt32)}),
      kInvalidArgument, "pivot 3");
}

}  // namespace
}  // namespace mrt::ops
