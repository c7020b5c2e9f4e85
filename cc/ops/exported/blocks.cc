#include "cc/ops/exported/blocks.h"

#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Splits each dimension in two: which block, and where in it.
class Blocking {
 public:
  Blocking(const Tensor& tensor, const Dims& block) {
    MRT_CHECK(std::ssize(block) == tensor.rank(), tensor, " has no blocks of ", block);
    for (size_t dim = 0; dim < block.size(); ++dim) {
      const int64_t size = tensor.sizes()[dim], length = block[dim];
      MRT_CHECK(length == size || (length > 0 && size % length == 0), tensor, " has no blocks of ",
                block);
      counts.push_back(length == size ? 1 : size / length);
      within.push_back(2 * dim + 1);
      for (const int64_t part : {counts.back(), length}) split.push_back(part);
      for (const int64_t part : {counts.back(), int64_t{1}}) spread_.push_back(part);
    }
  }

  // So that it broadcasts over the split tensor.
  Tensor Spread(Context& context, const Operand& parameter) const {
    if (!parameter.is_tensor()) return ToTensor(context, parameter, DType::kFloat64);
    return Reshape(context, parameter.tensor(), parameter.tensor().numel() == 1 ? Dims() : spread_);
  }

  Dims counts;
  Dims split;
  Dims within;  // The dimensions of the split tensor that run inside a block.

 private:
  Dims spread_;
};

float SpanOf(Levels levels) {
  return static_cast<float>(levels.highest) - static_cast<float>(levels.lowest);
}

}  // namespace

Tensor QuantizeBlocks(Context& context, const Tensor& self, const Dims& block, const Operand& scale,
                      const Operand& zero_point, Levels levels, DType dtype) {
  MRT_CHECK(IsFloating(self.dtype()) && IsInteger(dtype), "cannot quantize ", self, " to ", dtype);
  const Blocking blocking(self, block);
  const auto low = static_cast<float>(levels.lowest), high = static_cast<float>(levels.highest);
  const auto quantize = [low, high](float x, float inverse, float zero) {
    const float level = std::rint(x * inverse) + zero;
    return level > high ? high : level > low ? level : low;
  };
  const Tensor result = MapAs<float>(
      context, DType::kFloat32, quantize, Reshape(context, self, blocking.split),
      Reciprocal(context, blocking.Spread(context, scale)), blocking.Spread(context, zero_point));
  return Reshape(context, ToDType(context, result, dtype), self.sizes());
}

Tensor DequantizeBlocks(Context& context, const Tensor& self, const Dims& block,
                        const Operand& scale, const Operand& zero_point, DType dtype) {
  MRT_CHECK(IsInteger(self.dtype()) && IsFloating(dtype), "cannot dequantize ", self, " to ",
            dtype);
  const Blocking blocking(self, block);
  const auto dequantize = [](float level, float step, float zero) { return (level - zero) * step; };
  const Tensor result =
      MapAs<float>(context, DType::kFloat32, dequantize, Reshape(context, self, blocking.split),
                   blocking.Spread(context, scale), blocking.Spread(context, zero_point));
  return Reshape(context, ToDType(context, result, dtype), self.sizes());
}

Facts DequantizedBlocks(const Inputs& inputs) {
  const size_t last = inputs.size() - 1;
  Facts result = inputs[0].OnlySizes();
  result.dtype = inputs.IsNone(last) ? DType::kFloat32 : DTypeFromNumber(inputs.Int(last));
  return result;
}

std::tuple<Tensor, Tensor> ChooseForBlocks(
    Context& context, const Tensor& self, const Dims& block,
    FunctionRef<BlockParameters(float low, float high)> choose) {
  MRT_CHECK(IsFloating(self.dtype()), "cannot quantize ", self);
  const Blocking blocking(self, block);
  const Tensor split = Reshape(context, self, blocking.split);
  const auto as_floats = [&](const Tensor& extremes) {
    return Contiguous(context, ToDType(context, extremes, DType::kFloat32));
  };
  const Tensor lows = as_floats(Amin(context, split, blocking.within));
  const Tensor highs = as_floats(Amax(context, split, blocking.within));
  const Tensor scales = context.Empty(DType::kFloat32, blocking.counts);
  const Tensor zero_points = context.Empty(DType::kFloat32, blocking.counts);
  for (int64_t i = 0; i < scales.numel(); ++i) {
    const BlockParameters chosen =
        choose(std::min(lows.data<float>()[i], 0.0F), std::max(highs.data<float>()[i], 0.0F));
    scales.mutable_data<float>()[i] = chosen.scale;
    zero_points.mutable_data<float>()[i] = chosen.zero_point;
  }
  return {scales, zero_points};
}

BlockParameters Asymmetric(float low, float high, Levels levels, float least_scale) {
  const float scale = std::max((high - low) / SpanOf(levels), least_scale);
  const float zero_point = static_cast<float>(levels.lowest) - std::rint(low / scale);
  return {scale, std::min(zero_point, static_cast<float>(levels.highest))};
}

float SymmetricScale(float low, float high, Levels levels, float least_scale) {
  return std::max(std::max(-low, high) / (SpanOf(levels) / 2), least_scale);
}

}  // namespace mrt::ops
