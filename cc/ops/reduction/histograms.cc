#include <span>

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/reduction/sums.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor AsDoubles(Context& context, const Tensor& tensor) {
  return Contiguous(context, ToDType(context, tensor, DType::kFloat64));
}

struct Range {
  double low;
  double high;
};

// That of the data, unless one is given. It is never a single point.
Range BinnedRange(Context& context, const Tensor& data, std::optional<Range> given) {
  Range range = given.value_or(Range{0, 1});
  if (!given && data.numel() > 0) {
    range = {Item(Amin(context, data)).ToFloat(), Item(Amax(context, data)).ToFloat()};
  }
  MRT_CHECK(std::isfinite(range.low) && std::isfinite(range.high) && range.low <= range.high,
            "cannot divide [", range.low, ", ", range.high, "] into bins");
  return range;
}

Range Widened(Range range, double margin) {
  return range.low < range.high ? range : Range{range.low - margin, range.high + margin};
}

Tensor Histc(Context& context, const Tensor& self, int64_t bins, const Scalar& min,
             const Scalar& max) {
  MRT_CHECK(bins > 0, "a histogram needs at least one bin, not ", bins);
  const Range given = {min.ToFloat(), max.ToFloat()};
  const bool automatic = given.low == given.high && self.numel() > 0;
  const Range range =
      Widened(BinnedRange(context, self, automatic ? std::nullopt : std::optional(given)), 1);
  const Tensor data = Contiguous(context, ToDType(context, self, ArithmeticDType(self.dtype())));
  const Tensor counts = Full(context, DType::kInt64, {bins}, 0);
  int64_t* const count = counts.mutable_data<int64_t>();
  DispatchDType<float, double>(data.dtype(), [&]<typename T>() {
    const T low = range.low;
    const T high = range.high;
    Pacer pacer(context);
    for (const T x : std::span(data.data<T>(), data.numel())) {
      pacer.Count();
      if (!(x >= low && x <= high)) continue;
      ++count[std::clamp<int64_t>(TruncateToInt((x - low) * T(bins) / (high - low)), 0, bins - 1)];
    }
  });
  return ToDType(context, counts, self.dtype());
}

Tensor EvenEdges(Context& context, const Tensor& data, int64_t bins, std::optional<Range> given) {
  MRT_CHECK(bins > 0, "a histogram needs at least one bin, not ", bins);
  const Range range = Widened(BinnedRange(context, data, given), 0.5);
  const Tensor edges = context.Empty(DType::kFloat64, {CheckedAdd(bins, 1)});
  for (int64_t i = 0; i <= bins; ++i) {
    edges.mutable_data<double>()[i] =
        std::lerp(range.low, range.high, static_cast<double>(i) / bins);
  }
  return ToDType(context, edges, data.dtype());
}

// Folds one more coordinate into each point's cell, which becomes -1 if the point is outside.
void RefineCells(Context& context, const Tensor& coordinates, const Tensor& edges, int64_t* cells) {
  const double* const edge = edges.data<double>();
  const int64_t bins = edges.numel() - 1;
  MRT_REQUIRE(std::is_sorted(edge, edge + bins + 1), kUnsupported, "the edges of bins must ascend");
  Pacer pacer(context);
  for (const double x : std::span(coordinates.data<double>(), coordinates.numel())) {
    pacer.Count();
    // The last bin includes its upper edge.
    const bool inside = *cells >= 0 && x >= edge[0] && x <= edge[bins];
    *cells =
        inside ? *cells * bins + (std::upper_bound(edge + 1, edge + bins, x) - (edge + 1)) : -1;
    ++cells;
  }
}

// A float64 tensor of the weight that falls in each cell.
Tensor Tally(Context& context, std::span<const int64_t> cells, const std::optional<Tensor>& weights,
             const Dims& sizes) {
  Tensor totals = Full(context, DType::kFloat64, sizes, 0);
  double* const total = totals.mutable_data<double>();
  const Tensor wide = weights ? AsDoubles(context, *weights) : Tensor();
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] >= 0) total[cells[i]] += weights ? wide.data<double>()[i] : 1;
  }
  return totals;
}

// The last dimension holds the coordinates of a point. `bins` has a count or the edges for each.
std::tuple<Tensor, std::vector<Tensor>> HistogramOfPoints(
    Context& context, const Tensor& points, const Value& bins,
    const std::optional<std::vector<double>>& ranges, const std::optional<Tensor>& weights,
    bool density) {
  MRT_CHECK(points.rank() >= 2 && IsFloating(points.dtype()),
            "cannot make a histogram of the points ", points);
  const int64_t axes = points.size(-1);
  MRT_CHECK(axes >= 1 && axes <= 64, "a histogram cannot have ", axes, " dimensions");
  const std::vector<Value> binning =
      bins.is_container() ? bins.AsSequence() : std::vector(axes, bins);
  MRT_CHECK(std::ssize(binning) == axes && (!ranges || std::ssize(*ranges) == 2 * axes),
            "the bins and the range must describe ", axes, " dimensions");
  MRT_CHECK(!weights || (weights->dtype() == points.dtype() &&
                         weights->sizes() == Select(points, -1, 0).sizes()),
            "the weights ", *weights, " do not go with the points ", points);

  std::vector<Tensor> edges(axes);
  Dims sizes;
  for (int64_t axis = 0; axis < axes; ++axis) {
    if (binning[axis].is(Value::kTensor)) {
      edges[axis] = Clone(context, binning[axis].AsTensor());
    } else {
      std::optional<Range> range;
      if (ranges) range = {(*ranges)[2 * axis], (*ranges)[2 * axis + 1]};
      edges[axis] = EvenEdges(context, Select(points, -1, axis), binning[axis].AsInt(), range);
    }
    MRT_CHECK(
        edges[axis].rank() == 1 && edges[axis].numel() > 1 && edges[axis].dtype() == points.dtype(),
        edges[axis], " cannot be the edges of bins for ", points);
    sizes.push_back(edges[axis].numel() - 1);
  }
  context.allocator().CheckAffordable(ElementCount(sizes));

  const Tensor cells = Full(context, DType::kInt64, {points.numel() / axes}, 0);
  for (int64_t axis = 0; axis < axes; ++axis) {
    RefineCells(context, AsDoubles(context, Select(points, -1, axis)),
                AsDoubles(context, edges[axis]), cells.mutable_data<int64_t>());
  }
  Tensor totals = Tally(context, std::span(cells.data<int64_t>(), cells.numel()), weights, sizes);
  if (density) totals = Div(context, totals, Sum(context, totals));
  for (int64_t axis = 0; density && axis < axes; ++axis) {
    const Tensor widths = Sub(context, Slice(edges[axis], 0, 1, {}), Slice(edges[axis], 0, 0, -1));
    totals = Div(context, totals, ViewAlong(widths, axis, axes));
  }
  return {ToDType(context, totals, points.dtype()), edges};
}

std::tuple<Tensor, Tensor> Histogram(Context& context, const Tensor& self, const Value& bins,
                                     const std::optional<std::vector<double>>& range,
                                     std::optional<Tensor> weights, bool density) {
  if (weights) weights = Reshape(context, *weights, {weights->numel()});
  const auto [totals, edges] = HistogramOfPoints(context, Reshape(context, self, {self.numel(), 1}),
                                                 bins, range, weights, density);
  return {totals, edges[0]};
}

Tensor Bincount(Context& context, const Tensor& self, const std::optional<Tensor>& weights,
                int64_t length) {
  MRT_CHECK(self.rank() == 1 && IsInteger(self.dtype()),
            "bincount needs a vector of integers, not ", self);
  MRT_CHECK(!weights || weights->sizes() == self.sizes(), "the weights ", *weights,
            " do not go with ", self);
  MRT_CHECK(length >= 0, "minlength must not be negative");
  const Tensor wide = Contiguous(context, ToDType(context, self, DType::kInt64));
  const std::span cells(wide.data<int64_t>(), wide.numel());
  for (const int64_t cell : cells) {
    MRT_CHECK(cell >= 0, "bincount cannot count the negative number ", cell);
    length = std::max(length, CheckedAdd(cell, 1));
  }
  const Tensor totals = Tally(context, cells, weights, {length});
  if (!weights || cells.empty()) return ToDType(context, totals, DType::kInt64);
  return weights->dtype() == DType::kFloat32 ? ToDType(context, totals, DType::kFloat32) : totals;
}

}  // namespace

MRT_OPERATOR("aten::histc", Histc);
MRT_OPERATOR("aten::bincount", Bincount);
MRT_OPERATOR("aten::histogramdd{,.int_bins,.TensorList_bins}", HistogramOfPoints);
MRT_OPERATOR("aten::histogram.bin_ct", Histogram);
MRT_OPERATOR("aten::histogram.bins_tensor",
             [](Context& context, const Tensor& self, const Value& bins,
                const std::optional<Tensor>& weights, bool density) {
               return Histogram(context, self, bins, std::nullopt, weights, density);
             });

MRT_TRAITS("aten::histogramdd.TensorList_bins bins&");

}  // namespace mrt::ops
