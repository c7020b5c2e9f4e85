// In a MegEngine graph, shapes and indices are tensors, and ranks are known only as it runs.
#include <numeric>

#include "cc/base/limits.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using OptionalTensors = std::vector<std::optional<Tensor>>;

size_t AxisIndex(int64_t axis, size_t rank) {
  MRT_CHECK(rank > 0, "there is no axis ", axis);
  return WrapDim(axis, rank);
}

Dims Ints(Context& context, const Tensor& self, std::optional<int64_t> inferred) {
  MRT_CHECK(self.rank() == 1 && self.numel() <= kMaxRank, self, " is not a shape");
  // Python leaves a size that it has scaled as a float.
  const Tensor longs = Contiguous(context, ToDType(context, self, DType::kInt64));
  Dims ints(longs.data<int64_t>(), longs.data<int64_t>() + longs.numel());
  if (inferred) ints[AxisIndex(*inferred, ints.size())] = -1;
  return ints;
}

// Of the tensors once they are broadcast together.
Tensor Shape(Context& context, const std::vector<Tensor>& tensors, std::optional<int64_t> axis) {
  Dims shape;
  for (const Tensor& tensor : tensors) shape = BroadcastShapes(shape, tensor.sizes());
  if (axis) shape = {shape[AxisIndex(*axis, shape.size())]};
  Tensor result = context.Empty(DType::kInt32, {std::ssize(shape)});
  std::ranges::copy(shape, result.mutable_data<int32_t>());
  return result;
}

// As in Python.
Tensor SliceBackwards(Context& context, const Tensor& self, int64_t axis,
                      std::optional<int64_t> begin, std::optional<int64_t> end, int64_t step) {
  const auto mirrored = [](std::optional<int64_t> at) { return at ? ~*at : at; };
  return Slice(Flip(context, self, {axis}), axis, mirrored(begin), mirrored(end),
               WrappingSub(0, step));
}

// `parts` has a begin, an end, a step and an index for each axis.
Tensor Subtensor(Context& context, const Tensor& self, const Dims& axes,
                 const OptionalTensors& parts) {
  MRT_CHECK(self.rank() > 0 && parts.size() == 4 * axes.size(), "cannot index ", self, " so");
  const Dims dims = WrapDistinctDims(axes, self.rank());
  Tensor result = self;
  Dims removed;
  for (size_t i = 0; i < dims.size(); ++i) {
    const auto part = [&](size_t k) {
      return parts[4 * i + k] ? std::optional(Item(*parts[4 * i + k]).ToInt()) : std::nullopt;
    };
    const int64_t step = part(2).value_or(1);
    if (const std::optional<int64_t> index = part(3)) {
      result = Unsqueeze(Select(result, dims[i], *index), dims[i]);
      removed.push_back(dims[i]);
    } else {
      result = step < 0 ? SliceBackwards(context, result, dims[i], part(0), part(1), step)
                        : Slice(result, dims[i], part(0), part(1), step);
    }
  }
  std::ranges::sort(removed, std::greater());
  for (const int64_t dim : removed) result = result.rank() > 1 ? Squeeze(result, dim) : result;
  return result;
}

// The list that aten::index takes.
OptionalTensors IndicesByAxis(Context& context, const Tensor& self, const Dims& axes,
                              const std::vector<Tensor>& indices) {
  MRT_CHECK(axes.size() == indices.size(), "expected an index for each of the axes ", axes);
  OptionalTensors by_axis(self.rank());
  for (size_t i = 0; i < axes.size(); ++i)
    by_axis[AxisIndex(axes[i], by_axis.size())] = ToDType(context, indices[i], DType::kInt64);
  return by_axis;
}

// Each element's place in row-major order.
Tensor Places(Context& context, const Tensor& self) {
  Tensor places = context.Empty(DType::kInt64, self.sizes());
  std::iota(places.mutable_data<int64_t>(), places.mutable_data<int64_t>() + places.numel(), 0);
  return places;
}

// A tensor of `shape`, and one more axis for the elements that reduce to each of its own.
Tensor GroupForReduction(Context& context, const Tensor& self, const Dims& shape) {
  const int64_t extra = self.rank() - std::ssize(shape);
  Dims order, reduced;
  int64_t count = 1;
  for (int64_t dim = 0; dim < self.rank(); ++dim) {
    const int64_t size = dim < extra ? 1 : shape[dim - extra];
    MRT_CHECK(size == 1 || size == self.size(dim), "cannot reduce ", self, " to ", shape);
    (size == 1 ? reduced : order).push_back(dim);
    if (size == 1) count *= self.size(dim);
  }
  order.append(reduced.begin(), reduced.end());
  Dims grouped = shape;
  grouped.push_back(count);
  return Reshape(context, Permute(self, order), grouped);
}

// The amounts count from the first axis, and may go on past the last.
Tensor PadFromFirstAxis(Context& context, const Tensor& self, const Dims& before, const Dims& after,
                        std::string_view mode, double value) {
  MRT_CHECK(before.size() == after.size() && std::ssize(before) >= self.rank(), "cannot pad ", self,
            " by ", before, " and ", after);
  Dims pads;
  for (int64_t dim = self.rank() - 1; dim >= 0; --dim) {
    pads.push_back(before[dim]);
    pads.push_back(after[dim]);
  }
  if (mode == "constant") return Pad(context, self, pads, PadMode::kConstant, value);
  return Squeeze(Pad(context, Unsqueeze(self, 0), pads, PadModeNamed(mode)), 0);
}

}  // namespace

MRT_OPERATOR("megengine::ints(self: Tensor, inferred: Optional[int] = None) -> List[int]", Ints);
MRT_OPERATOR("megengine::shape(tensors: List[Tensor], axis: Optional[int]) -> Tensor", Shape);
MRT_OPERATOR(
    "megengine::subtensor(self: Tensor&, axes: List[int], parts: List[Optional[Tensor]]) -> Tensor",
    Subtensor);
MRT_OPERATOR(
    "megengine::indices_by_axis(self: Tensor, axes: List[int], indices: List[Tensor]&) -> "
    "List[Optional[Tensor]]",
    IndicesByAxis);
MRT_OPERATOR("megengine::places(self: Tensor) -> Tensor", Places);
MRT_OPERATOR("megengine::group_for_reduction(self: Tensor&, shape: List[int]) -> Tensor",
             GroupForReduction);
MRT_OPERATOR(
    "megengine::pad(self: Tensor, before: List[int], after: List[int], mode: str, value: float) -> "
    "Tensor",
    PadFromFirstAxis);

}  // namespace mrt::ops
