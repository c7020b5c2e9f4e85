// Elementwise operators that feed each other, as one pass over memory: all of them run on a tile
// of the operands while it is in the cache, and the last writes into its part of the result.
#include <algorithm>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/steps.h"

namespace mrt::ops {
namespace {

constexpr int64_t kTileElements = 16 << 10;
// Anything smaller stays in the second cache as it is.
constexpr int64_t kLeastTiledElements = 4 * kTileElements;

// `values` has the operands. The last step may make its result in `target`.
Tensor RunSteps(Context& context, const Steps& steps, std::span<Value> values,
                const Tensor& target = {}) {
  for (const Steps::Step& step : steps.steps) {
    const Arguments arguments(values.data(), step.inputs.data(), step.inputs.size());
    const bool is_last = &step == &steps.steps.back();
    const Value& old = values[step.output];
    const Tensor* place = is_last && target.defined() ? &target
                          : old.is(Value::kTensor)    ? &old.AsTensor()
                                                      : nullptr;
    std::optional<Context::Destination> destination;
    if (place && !place->attachment()) destination.emplace(context, *place, true);
    MRT_REQUIRE(step.op->implementation, kMissingOperator, "this build of mrt lacks the operator ",
                step.op->name());
    Value result;
    try {
      step.op->implementation->Invoke(context, arguments, &result);
    } catch (Error& error) {
      error.AddContext(Concat("in ", step.op->name()));
      throw;
    }
    if (is_last) return result.AsTensor();
    values[step.output] = std::move(result);
  }
  return {};
}

// Cuts a shape along its outer dimensions in memory.
class Tiling {
 public:
  Tiling(const Dims& shape, const Dims& strides)
      : shape_(shape), order_(MemoryOrder(shape, strides)) {
    while (strides[order_[cut_]] > kTileElements || shape[order_[cut_]] == 1) {
      if (cut_ + 1 == order_.size()) break;
      count_ *= shape[order_[cut_++]];
    }
    height_ = std::max<int64_t>(kTileElements / strides[order_[cut_]], 1);
    pieces_ = DivideRoundingUp(shape[order_[cut_]], height_);
  }

  int64_t count() const { return count_ * pieces_; }

  // The part of a tensor that is broadcast to a tile.
  Tensor Of(const Tensor& tensor, int64_t tile) const {
    Dims sizes = tensor.sizes();
    int64_t offset = tensor.offset();
    for (size_t i = cut_ + 1; i-- > 0;) {
      const int64_t size = shape_[order_[i]], step = i == cut_ ? height_ : 1;
      const int64_t pieces = i == cut_ ? pieces_ : size, start = tile % pieces * step;
      tile /= pieces;
      const int64_t dim = order_[i] + tensor.rank() - std::ssize(shape_);
      if (dim < 0 || sizes[dim] == 1) continue;
      sizes[dim] = std::min(step, size - start);
      offset += start * tensor.strides()[dim];
    }
    return tensor.View(sizes, tensor.strides(), offset);
  }

 private:
  Dims shape_;
  Dims order_;
  size_t cut_ = 0;  // In that order, the dimension of which a tile has several items.
  int64_t count_ = 1;
  int64_t height_;
  int64_t pieces_;
};

Tensor Compose(Context& context, const Object& block, Arguments operands) {
  const auto& steps = block.native_as<Steps>();
  MRT_CHECK(operands.size() <= steps.values.size(), "the steps have too many operands");
  std::vector<Value> values = steps.values;
  bool is_large = false, is_plain = true;
  for (size_t i = 0; i < operands.size(); ++i) {
    values[i] = operands[i];
    if (!values[i].is(Value::kTensor)) continue;
    is_large |= values[i].AsTensor().numel() >= kLeastTiledElements;
    is_plain &= !values[i].AsTensor().attachment();
  }
  if (!is_large || !is_plain) return RunSteps(context, steps, values);

  Dims shape;
  std::vector<Tensor> tensors;
  for (const Value& value : std::span(values).first(operands.size())) {
    if (!value.is(Value::kTensor)) continue;
    tensors.push_back(value.AsTensor());
    shape = BroadcastShapes(shape, tensors.back().sizes());
  }
  if (ElementCount(shape) == 0) return RunSteps(context, steps, values);
  const Dims strides = MapStrides(shape, tensors);
  const Tiling tiling(shape, strides);
  const auto load = [&](std::span<Value> own, int64_t tile) {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].is(Value::kTensor)) own[i] = tiling.Of(operands[i].AsTensor(), tile);
    }
  };

  // The first tile tells the dtype.
  load(values, 0);
  const Tensor first = RunSteps(context, steps, values);
  Tensor result = context.EmptyStrided(first.dtype(), shape, strides);
  Copy(context, first, tiling.Of(result, 0));
  context.threads().ParallelRanges(tiling.count() - 1, 4, [&](int64_t begin, int64_t end) {
    Context worker;
    std::vector<Value> own = steps.values;
    for (size_t i = 0; i < operands.size(); ++i) own[i] = operands[i];
    for (int64_t tile = 1 + begin; tile <= end; ++tile) {
      context.CheckInterrupt();
      load(own, tile);
      const Tensor target = tiling.Of(result, tile), made = RunSteps(worker, steps, own, target);
      if (made.bytes() != target.bytes()) Copy(worker, made, target);
    }
  });
  return result;
}

}  // namespace

// The interpreter passes the node's block as `steps`.
MRT_OPERATOR("mrt::compose(steps: Any, ...) -> Tensor", Compose);
MRT_BECOMES("aten::{add,mul} -> mrt::compose");

}  // namespace mrt::ops
