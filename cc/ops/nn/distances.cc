// Distances and similarities between vectors, and the losses made of them.
#include <cmath>

#include "cc/kernels/rows.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/activation.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/matmul/batches.h"
#include "cc/ops/nn/loss.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/reduction/norms.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Points that lie coordinate by coordinate, so that each lane of a vector has its own.
template <typename T>
struct PointColumns {
  const T* first;
  int64_t stride;
  int64_t count;
};

template <typename T>
void FoldGaps(const T* point, int64_t depth, PointColumns<T> others, T* totals, auto combine) {
  const auto fold = [combine](const T* __restrict row, T* __restrict sums, int64_t count, T at) {
#pragma clang loop unroll(disable) interleave_count(2)
    for (int64_t i = 0; i < count; ++i) sums[i] = combine(sums[i], at - row[i]);
  };
  std::fill_n(totals, others.count, 0);
  RunLoopOver<T>([=] {
    for (int64_t k = 0; k < depth; ++k)
      fold(others.first + k * others.stride, totals, others.count, point[k]);
  });
}

void EuclideanDistances(const float* point, int64_t depth, PointColumns<float> others, float* to) {
  kernels::DistancesToColumns(point, others.first, depth, others.stride, others.count, to);
}

void EuclideanDistances(const double* point, int64_t depth, PointColumns<double> others,
                        double* to) {
  FoldGaps(point, depth, others, to, [](double sum, double gap) { return sum + gap * gap; });
  for (double& total : std::span(to, others.count)) total = std::sqrt(total);
}

template <typename T>
void Distances(Context& context, const T* point, int64_t depth, PointColumns<T> others, T order,
               T* distances) {
  constexpr int64_t kStrip = 512;
  for (int64_t first = 0; first < others.count; first += kStrip) {
    context.CheckInterrupt();
    const std::span<T> totals(distances + first, std::min(kStrip, others.count - first));
    const PointColumns<T> strip = {others.first + first, others.stride, std::ssize(totals)};
    const auto fold = [&](auto combine) { FoldGaps(point, depth, strip, totals.data(), combine); };
    if (order == 2) {
      EuclideanDistances(point, depth, strip, totals.data());
    } else if (order == 1) {
      fold([](T sum, T gap) { return sum + std::abs(gap); });
    } else if (order == 0) {
      fold([](T sum, T gap) { return sum + (gap == 0 ? 0 : 1); });
    } else if (order == kInfinity) {
      fold([](T most, T gap) { return kLarger(most, std::abs(gap)); });
    } else {
      fold([order](T sum, T gap) { return sum + std::pow(std::abs(gap), order); });
      for (T& total : totals) total = std::pow(total, 1 / order);
    }
  }
}

Tensor Coordinates(Context& context, const Tensor& tensor, double order) {
  const DType dtype = LayerDType(tensor);
  MRT_CHECK(order >= 0, "a distance cannot be of order ", order);
  return RowMajorAs(context, tensor, dtype);
}

Tensor CrossDistances(Context& context, const Tensor& first, const Tensor& second, double order,
                      Ignored mode) {
  MRT_CHECK(first.rank() >= 2 && second.rank() >= 2 && first.size(-1) == second.size(-1) &&
                first.dtype() == second.dtype(),
            first, " and ", second, " are not points of the same space");
  const int64_t rows = first.size(-2);
  const int64_t columns = second.size(-2);
  const int64_t depth = first.size(-1);
  if (columns < 16 && columns < rows) {  // Too few to fill the vectors.
    const Tensor turned = Transpose(CrossDistances(context, second, first, order, mode), -2, -1);
    return InFormat(context, turned, MemoryFormat::kRowMajor);
  }
  const Dims batch = BroadcastShapes(BatchSizes(first), BatchSizes(second));
  const Tensor a = Coordinates(context, first.BroadcastTo(MatrixSizes(batch, rows, depth)), order);
  const Tensor b = Coordinates(
      context, Transpose(second, -2, -1).BroadcastTo(MatrixSizes(batch, depth, columns)), order);
  const Tensor result = context.Empty(a.dtype(), MatrixSizes(batch, rows, columns));
  DispatchDType<float, double>(a.dtype(), [&]<typename T>() {
    T* const distances = result.mutable_data<T>();
    ForEachRow(context, columns == 0 ? 0 : result.numel() / columns, columns * depth,
               [&](int64_t row) {
                 Distances<T>(context, a.data<T>() + row * depth, depth,
                              {b.data<T>() + row / rows * columns * depth, columns, columns}, order,
                              distances + row * columns);
               });
  });
  return ToDType(context, result, first.dtype());
}

Tensor DistancesOfPairs(Context& context, const Tensor& self, double order) {
  MRT_CHECK(self.rank() == 2, "expected rows of points, but got ", self);
  const Tensor points = Coordinates(context, self, order);
  const Tensor columns = Contiguous(context, Transpose(points, 0, 1));
  const int64_t count = self.size(0);
  const int64_t depth = self.size(1);
  const Tensor result = context.Empty(points.dtype(), {CheckedMul(count, count - 1) / 2});
  DispatchDType<float, double>(points.dtype(), [&]<typename T>() {
    T* next = result.mutable_data<T>();
    for (int64_t i = 1; i < count; next += count - i++) {
      Distances<T>(context, points.data<T>() + (i - 1) * depth, depth,
                   {columns.data<T>() + (depth > 0 ? i : 0), count, count - i}, order, next);
    }
  });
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
