// Distances and similarities between vectors, and the losses made of them.
#include <cmath>

#include "cc/ops/define.h"
#include "cc/ops/elementwise/activation.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/matmul/batches.h"
#include "cc/ops/nn/loss.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/reduction/norms.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

double Distance(const double* a, const double* b, int64_t count, double order) {
  const auto fold = [&](auto combine) {
    double total = 0;
    for (int64_t i = 0; i < count; ++i) total = combine(total, std::abs(a[i] - b[i]));
    return total;
  };
  if (order == 2) return std::sqrt(fold([](double sum, double gap) { return sum + gap * gap; }));
  if (order == 1) return fold(kPlus);
  if (order == 0) return fold([](double sum, double gap) { return gap == 0 ? sum : sum + 1; });
  if (order == kInfinity) return fold(kLarger);
  return std::pow(fold([&](double sum, double gap) { return sum + std::pow(gap, order); }),
                  1 / order);
}

Tensor Points(Context& context, const Tensor& tensor, double order) {
  LayerDType(tensor);
  MRT_CHECK(order >= 0, "a distance cannot be of order ", order);
  return RowMajorAs(context, tensor, DType::kFloat64);
}

Tensor CrossDistances(Context& context, const Tensor& first, const Tensor& second, double order,
                      Ignored) {
  MRT_CHECK(first.rank() >= 2 && second.rank() >= 2 && first.size(-1) == second.size(-1) &&
                first.dtype() == second.dtype(),
            first, " and ", second, " are not points of the same space");
  const int64_t rows = first.size(-2);
  const int64_t columns = second.size(-2);
  const int64_t depth = first.size(-1);
  const Dims batch = BroadcastShapes(BatchSizes(first), BatchSizes(second));
  const Tensor a = Points(context, first.BroadcastTo(MatrixSizes(batch, rows, depth)), order);
  const Tensor b = Points(context, second.BroadcastTo(MatrixSizes(batch, columns, depth)), order);
  const Tensor result = context.Empty(DType::kFloat64, MatrixSizes(batch, rows, columns));
  double* distances = result.mutable_data<double>();
  ForEachRow(context, columns == 0 ? 0 : result.numel() / columns, columns * depth,
             [&](int64_t row) {
               const double* others = b.data<double>() + row / rows * columns * depth;
               Pacer pacer(context);
               for (int64_t i = 0; i < columns; ++i) {
                 pacer.Count(depth);
                 distances[row * columns + i] =
                     Distance(a.data<double>() + row * depth, others + i * depth, depth, order);
               }
             });
  return ToDType(context, result, first.dtype());
}

Tensor DistancesOfPairs(Context& context, const Tensor& self, double order) {
  MRT_CHECK(self.rank() == 2, "expected rows of points, but got ", self);
  const Tensor points = Points(context, self, order);
  const int64_t count = self.size(0);
  const int64_t depth = self.size(1);
  const Tensor result = context.Empty(DType::kFloat64, {CheckedMul(count, count - 1) / 2});
  double* next = result.mutable_data<double>();
  Pacer pacer(context);
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t j = i + 1; j < count; ++j) {
      pacer.Count(depth + 1);
      *next++ = Distance(points.data<double>() + i * depth, points.data<double>() + j * depth,
                         depth, order);
    }
  }
  return ToDType(context, result, self.dtype());
}

Tensor PairwiseDistance(Context& context, const Tensor& a, const Tensor& b, double order,
                        double epsilon, bool keepdim = false) {
  return Norm(context, Add(context, Sub(context, a, b), epsilon), order, Dims{-1}, keepdim);
}

Tensor CosineSimilarity(Context& context, const Tensor& a, const Tensor& b, int64_t dim,
                        double epsilon) {
  MRT_CHECK(epsilon >= 0, "epsilon cannot be ", epsilon);
  const auto unit = [&, shape = BroadcastShapes(a.sizes(), b.sizes())](const Tensor& x) {
    const Tensor whole = ToDType(context, x, CommonDType({a, b})).BroadcastTo(shape);
    return Div(context, whole, Maximum(context, Norm(context, whole, 2, Dims{dim}, true), epsilon));
  };
  return Sum(context, Mul(context, unit(a), unit(b)), Dims{dim});
}

Tensor CosineEmbeddingLoss(Context& context, const Tensor& a, const Tensor& b, const Tensor& target,
                           double margin, int64_t reduction) {
  MRT_CHECK(target.rank() <= 1 && a.rank() == target.rank() + 1 && b.rank() == a.rank(),
            "a target of ", target, " does not fit ", a, " and ", b);
  const auto dot = [&](const Tensor& x, const Tensor& y) {
    return Sum(context, Mul(context, x, y), Dims{-1});
  };
  constexpr double kEpsilon = 1e-12;
  const Tensor squares =
      Mul(context, Add(context, dot(a, a), kEpsilon), Add(context, dot(b, b), kEpsilon));
  const Tensor cosine = Div(context, dot(a, b), Sqrt(context, squares));
  const Tensor unlike =
      Where(context, Eq(context, target, -1), Relu(context, Sub(context, cosine, margin)), 0);
  return ReduceLoss(
      context, Where(context, Eq(context, target, 1), Sub(context, 1, cosine), unlike), reduction);
}

Tensor TripletMarginLoss(Context& context, const Tensor& anchor, const Tensor& positive,
                         const Tensor& negative, double margin, double order, double epsilon,
                         bool swap, int64_t reduction) {
  MRT_CHECK(anchor.rank() == positive.rank() && anchor.rank() == negative.rank(), anchor, ", ",
            positive, " and ", negative, " differ in rank");
  const auto distance = [&](const Tensor& a, const Tensor& b) {
    return PairwiseDistance(context, a, b, order, epsilon);
  };
  Tensor far = distance(anchor, negative);
  if (swap) far = Minimum(context, far, distance(positive, negative));
  return ReduceLoss(
      context, Relu(context, Sub(context, Add(context, distance(anchor, positive), margin), far)),
      reduction);
}

}  // namespace

MRT_OPERATOR("aten::{cdist,_cdist_forward}", CrossDistances);
MRT_OPERATOR("aten::{pdist,_pdist_forward}", DistancesOfPairs);
MRT_OPERATOR("aten::pairwise_distance", PairwiseDistance);
MRT_OPERATOR("aten::cosine_similarity", CosineSimilarity);
MRT_OPERATOR("aten::cosine_embedding_loss", CosineEmbeddingLoss);
MRT_OPERATOR("aten::triplet_margin_loss", TripletMarginLoss);

}  // namespace mrt::ops
