// Quantization between floats and plain integers, with a scale and a zero point for each block of a
// tensor. A whole tensor, a channel, a row and a group within a row are all blocks.
#pragma once

#include <optional>
#include <tuple>

#include "cc/ops/engine/operand.h"
#include "cc/ops/facts.h"

namespace mrt::ops {

struct Levels {
  int64_t lowest;
  int64_t highest;
};

// `scale` and `zero_point` are numbers, or have an element for each block, in row-major order.
Tensor QuantizeBlocks(Context& context, const Tensor& self, const Dims& block, const Operand& scale,
                      const Operand& zero_point, Levels levels, DType dtype);
Tensor DequantizeBlocks(Context& context, const Tensor& self, const Dims& block,
                        const Operand& scale, const Operand& zero_point, DType dtype);

// The type rule of such an operator, whose last argument is the dtype, or None for float32.
Facts DequantizedBlocks(const Inputs& inputs);

struct BlockParameters {
  float scale;
  float zero_point;
};

// Applies `choose` to each block's range, widened to hold zero. The results are float32, and have
// a size for each dimension: the number of blocks along it.
std::tuple<Tensor, Tensor> ChooseForBlocks(
    Context& context, const Tensor& self, const Dims& block,
    FunctionRef<BlockParameters(float low, float high)> choose);

// The parameters that spread the range over all the levels.
BlockParameters Asymmetric(float low, float high, Levels levels, float least_scale);

// The scale that spreads the larger magnitude over half of them.
float SymmetricScale(float low, float high, Levels levels, float least_scale);

}  // namespace mrt::ops
