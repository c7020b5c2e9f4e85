#include <cmath>
#include <numeric>

#include "cc/kernels/doubles.h"
#include "cc/kernels/rows.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/nn/nn.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

void SoftmaxRow(const double* x, double* y, int64_t count, bool logarithm) {
  double peak = -kInfinity;
  for (int64_t i = 0; i < count; ++i) peak = std::max(peak, x[i]);  // A NaN reaches the sum.
  for (int64_t i = 0; i < count; ++i) y[i] = x[i] - peak;
  kernels::DoubleExp(y, y, count);
  const double sum = std::reduce(y, y + count), log_sum = std::log(sum);
  for (int64_t i = 0; i < count; ++i) y[i] = logarithm ? x[i] - peak - log_sum : y[i] / sum;
}

// Whether vectors are better laid across the rows than along them. A long sum needs the pairwise
// order that only rows have.
bool SuitsColumns(const Tensor& self, int64_t dim) {
  if (LayerDType(self) != DType::kFloat32 || self.numel() <= 1) return false;
  const int64_t length = self.size(dim);
  return length < 16 ? self.numel() >= 16 * length : length <= 4096 && self.stride(dim) >= 8;
}

Tensor SoftmaxByColumns(Context& context, const Tensor& self, int64_t dim, bool logarithm) {
  constexpr int64_t kStrip = 1024;
  dim = WrapDim(dim, self.rank());
  // The dimension goes outermost if what lies inside it is too short.
  const int64_t place = DenseStrides(self.sizes())[dim] >= 8 ? dim : 0;
  const Tensor input = RowMajorAs(context, MoveDim(self, dim, place), DType::kFloat32);
  const Tensor result = context.Empty(DType::kFloat32, input.sizes());
  const int64_t length = input.size(place), width = result.stride(place);
  const int64_t strips = DivideRoundingUp(width, kStrip);
  float* const y = result.mutable_data<float>();
  ForEachRow(context, input.numel() / (length * width) * strips, length * std::min(width, kStrip),
             [&](int64_t strip) {
               const int64_t column = strip % strips * kStrip;
               const int64_t first = strip / strips * length * width + column;
               kernels::SoftmaxOfColumns(input.data<float>() + first, y + first, length, width,
                                         std::min(kStrip, width - column), logarithm);
             });
  return MoveDim(result, place, dim);
}

Tensor SoftmaxByRows(Context& context, const Tensor& self, int64_t dim, bool logarithm) {
  const Tensor rows = RowMajorAs(context, MoveDim(self, dim, -1), LayerDType(self));
  const Tensor result = context.Empty(rows.dtype(), rows.sizes());
  const int64_t length = rows.rank() == 0 ? 1 : std::max<int64_t>(rows.size(-1), 1);
  ForEachRunOfRows(context, rows.numel() / length, length, [&](int64_t first, int64_t count) {
    const int64_t start = first * length;
    if (rows.dtype() == DType::kFloat32) {
      return (logarithm ? kernels::LogSoftmax : kernels::Softmax)(
          rows.data<float>() + start, result.mutable_data<float>() + start, count, length);
    }
    for (int64_t at = start; at < start + count * length; at += length)
      SoftmaxRow(rows.data<double>() + at, result.mutable_data<double>() + at, length, logarithm);
  });
  return MoveDim(result, -1, dim);
}

Tensor SoftmaxAlong(Context& context, const Tensor& self, int64_t dim, bool logarithm) {
  const Tensor result =
      (SuitsColumns(self, dim) ? SoftmaxByColumns : SoftmaxByRows)(context, self, dim, logarithm);
  return InFormat(context, RowMajorAs(context, result, self.dtype()), MemoryFormat::kRowMajor);
}

template <auto kSoftmax>
Tensor InDType(Context& context, const Tensor& self, int64_t dim, std::optional<DType> dtype) {
  return kSoftmax(context, ToDType(context, self, dtype.value_or(self.dtype())), dim);
}

template <auto kSoftmax>
Tensor Widening(Context& context, const Tensor& self, int64_t dim, bool half_to_float) {
  return InDType<kSoftmax>(context, self, dim, half_to_float ? DType::kFloat32 : self.dtype());
}

}  // namespace

Tensor Softmax(Context& context, const Tensor& self, int64_t dim) {
  return SoftmaxAlong(context, self, dim, /*logarithm=*/false);
}

Tensor LogSoftmax(Context& context, const Tensor& self, int64_t dim) {
  return SoftmaxAlong(context, self, dim, /*logarithm=*/true);
}

MRT_OPERATOR("aten::{softmax.int,special_softmax}", InDType<Softmax>);
MRT_OPERATOR("aten::{log_softmax.int,special_log_softmax}", InDType<LogSoftmax>);
MRT_OPERATOR("aten::_softmax", Widening<Softmax>);
MRT_OPERATOR("aten::_log_softmax", Widening<LogSoftmax>);

MRT_FACTS("aten::{softmax.int,log_softmax.int}", LikeFirst);
MRT_IDENTITY("_softmax(x, d, False) => softmax(x, d)");
MRT_IDENTITY("_log_softmax(x, d, False) => log_softmax(x, d)");
MRT_IDENTITY("log_softmax(x, d, _) := x - logsumexp(x, [d], True)");

}  // namespace mrt::ops
