#include "cc/ops/copy/copy.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/operand.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/reduction/sorting.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Moves a fractional rank to where the value is read.
using Interpolation = double (*)(double rank);

Interpolation InterpolationNamed(std::string_view name) {
  if (name == "linear") return [](double rank) { return rank; };
  if (name == "lower") return [](double rank) { return std::floor(rank); };
  if (name == "higher") return [](double rank) { return std::ceil(rank); };
  if (name == "nearest") return [](double rank) { return std::nearbyint(rank); };
  MRT_CHECK(name == "midpoint", "there is no interpolation named '", name, "'");
  return [](double rank) { return (std::floor(rank) + std::ceil(rank)) / 2; };
}

double ValueAtRank(const double* sorted, double rank) {
  const double below = sorted[static_cast<int64_t>(rank)];
  const double above = sorted[static_cast<int64_t>(std::ceil(rank))];
  return below == above ? below : below + (rank - std::floor(rank)) * (above - below);
}

// With the levels last, as they lie in memory.
Dims ResultSizes(const Tensor& self, const Tensor& q, std::optional<int64_t> dim, bool keepdim) {
  Dims sizes;
  for (int64_t other = 0; other < self.rank(); ++other) {
    const bool reduced = !dim || other == WrapDim(*dim, self.rank());
    if (keepdim || !reduced) sizes.push_back(reduced ? 1 : self.size(other));
  }
  sizes.append(q.sizes().begin(), q.sizes().end());
  return sizes;
}

template <bool kSkipNan>
Tensor Quantile(Context& context, const Tensor& self, const Operand& q, std::optional<int64_t> dim,
                bool keepdim, std::string_view interpolation) {
  const DType dtype = self.dtype();
  MRT_CHECK(IsFloating(dtype) && self.numel() > 0,
            "a quantile needs a float tensor with elements, not ", self);
  MRT_CHECK(!q.is_tensor() || (q.tensor().rank() <= 1 && q.dtype() == dtype),
            "q must be a number or a vector of ", dtype, ", not ", q.tensor());
  const Interpolation interpolate = InterpolationNamed(interpolation);
  const Tensor levels =
      Contiguous(context, ToDType(context, ToTensor(context, q, dtype), DType::kFloat64));
  const Tensor lanes = dim ? MoveDim(self, *dim, -1) : Reshape(context, self, {-1});
  const Tensor sorted = ToDType(context, std::get<0>(Sort(context, lanes)), DType::kFloat64);
  const int64_t length = lanes.rank() == 0 ? 1 : lanes.size(-1);
  const int64_t lane_count = self.numel() / length;

  const Tensor result = context.Empty(DType::kFloat64, ResultSizes(self, levels, dim, keepdim));
  Pacer pacer(context);
  for (int64_t lane = 0; lane < lane_count; ++lane) {
    const double* values = sorted.data<double>() + lane * length;
    const int64_t numbers =
        std::partition_point(values, values + length, [](double x) { return !IsNan(x); }) - values;
    const bool undefined = kSkipNan ? numbers == 0 : numbers < length;
    const auto last = static_cast<double>(numbers - 1);
    for (int64_t k = 0; k < levels.numel(); ++k) {
      pacer.Count();
      const double level = levels.data<double>()[k];
      MRT_CHECK(level >= 0 && level <= 1, "q must be between 0 and 1, not ", level);
      // PyTorch rounds the rank to the dtype, which decides on which side of an element it falls.
      const double rank =
          dtype == DType::kFloat64 ? level * last : static_cast<float>(level * last);
      result.mutable_data<double>()[lane * levels.numel() + k] =
          undefined ? kNaN : ValueAtRank(values, interpolate(std::min(rank, last)));
    }
  }
  return ToDType(context, levels.rank() > 0 ? MoveDim(result, -1, 0) : result, dtype);
}

}  // namespace

MRT_OPERATOR("aten::quantile{,.scalar}", Quantile<false>);
MRT_OPERATOR("aten::nanquantile{,.scalar}", Quantile<true>);

}  // namespace mrt::ops
