#include "cc/ops/copy/strided_loop.h"

#include <algorithm>

namespace mrt::ops {

StridedLoop& StridedLoop::Add(const Tensor& tensor, std::byte* data) {
  MRT_REQUIRE(operand_count_ < kMaxOperands, kInternal, "a loop has too many operands");
  Dims& strides = strides_[operand_count_];
  strides.resize(shape_.size());
  const int64_t added = std::ssize(shape_) - tensor.rank();
  for (int64_t dim = 0; dim < tensor.rank(); ++dim) {
    const int64_t size = tensor.sizes()[dim];
    MRT_CHECK(added >= 0 && (size == 1 || size == shape_[added + dim]), "shape ", tensor.sizes(),
              " cannot be broadcast to ", shape_);
    if (size > 1) strides[added + dim] = tensor.strides()[dim] * tensor.element_size();
  }
  data_[operand_count_++] = data;
  return *this;
}

StridedLoop::Axes StridedLoop::MergedAxes() const {
  const Dims order = MemoryOrder(shape_, strides_[0]);
  Axes axes;
  for (size_t i = order.size(); i-- > 0;) {
    Axis axis = {shape_[order[i]], {}};
    if (axis.size == 1) continue;
    bool continues_last = !axes.empty();
    for (int k = 0; k < operand_count_; ++k) {
      axis.strides[k] = strides_[k][order[i]];
      continues_last =
          continues_last && axis.strides[k] == axes.back().strides[k] * axes.back().size;
    }
    if (continues_last) {
      axes.back().size *= axis.size;
    } else {
      axes.push_back(axis);
    }
  }
  while (axes.size() < 2) axes.push_back({1, {}});
  if (in_any_order_) {
    constexpr int64_t kLong = 16, kLeastPlane = 128;
    Axis* best = &axes[1];
    for (Axis* axis = best + 1; axis < axes.end(); ++axis) {
      const bool is_nearer = axis->strides[1] < std::min(axes[0].strides[1], best->strides[1]);
      if (axis->size >= kLong && (is_nearer || axes[0].size * best->size < kLeastPlane))
        best = axis;
    }
    std::swap(axes[1], *best);
  }
  return axes;
}

void StridedLoop::Visit(Context& context, const Axes& axes, int64_t begin, int64_t end,
                        FunctionRef<void(const Plane&)> visit) const {
  // Broadcasting makes a loop's length independent of memory, so it is cut up to stay
  // interruptible.
  constexpr int64_t kLongestPiece = 1 << 22;
  Plane plane;
  std::copy_n(axes[0].strides, kMaxOperands, plane.strides);
  std::copy_n(axes[1].strides, kMaxOperands, plane.row_strides);
  for (; begin < end; begin += plane.count * plane.rows) {
    context.CheckInterrupt();
    std::copy_n(data_, kMaxOperands, plane.data);
    int64_t position[2] = {};
    int64_t rest = begin;
    for (size_t i = 0; rest > 0; rest /= axes[i++].size) {
      const int64_t index = rest % axes[i].size;
      if (i < 2) position[i] = index;
      for (int k = 0; k < operand_count_; ++k) plane.data[k] += index * axes[i].strides[k];
    }
    const int64_t piece = std::min(end - begin, kLongestPiece);
    plane.count = std::min(axes[0].size - position[0], piece);
    const bool whole_rows = plane.count == axes[0].size;
    plane.rows = whole_rows ? std::min(axes[1].size - position[1], piece / plane.count) : 1;
    visit(plane);
  }
}

void StridedLoop::ForEachPlane(Context& context, FunctionRef<void(const Plane&)> visit,
                               int64_t grain) {
  const int64_t count = ElementCount(shape_);
  if (count == 0) return;
  const Axes axes = MergedAxes();
  context.threads().ParallelRanges(
      count, grain, [&](int64_t begin, int64_t end) { Visit(context, axes, begin, end, visit); });
}

void StridedLoop::ForEachRun(Context& context, FunctionRef<void(const Run&)> visit, int64_t grain) {
  const auto visit_rows = [&](const Plane& plane) {
    Run run = static_cast<const Run&>(plane);
    for (int64_t row = 0; row < plane.rows; ++row) {
      for (int k = 0; k < operand_count_; ++k)
        run.data[k] = plane.data[k] + row * plane.row_strides[k];
      visit(run);
    }
  };
  ForEachPlane(context, visit_rows, grain);
}

}  // namespace mrt::ops
