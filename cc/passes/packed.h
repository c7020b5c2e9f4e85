// The operators on packed weights, as the passes that emit and extend them see them.
#pragma once

#include <string_view>

#include "cc/ir/function.h"

namespace mrt::passes::packed {

// activation(op(input, weights) + residual). Until PackWeights has run, `weights` is a constant
// tuple of the packer's arguments.
inline constexpr std::string_view kConvolution = "mrt::conv2d";
inline constexpr std::string_view kLinear = "mrt::linear";
enum Input : uint8_t { kInput, kWeights, kResidual, kActivation, kLow, kHigh, kMemoryFormat };

// A convolution whose input first passes through earlier ones. Each of those adds its weights, its
// activation and the two bounds to the inputs.
inline constexpr std::string_view kChain = "mrt::conv2d_chain";
inline constexpr size_t kEarlierLayers = kMemoryFormat + 1, kInputsPerLayer = 4;

// A chain whose input is first multiplied by one more input, which comes before the earlier layers.
inline constexpr std::string_view kGated = "mrt::conv2d_gated";

inline constexpr std::string_view kConvolutionPacker = "mrt::pack_conv2d";
inline constexpr std::string_view kLinearPacker = "mrt::pack_linear";
enum PackerArgument : uint8_t { kWeight, kBias, kScale };  // Only convolutions have a scale.

inline bool IsPacked(const ir::Node& node) {
  return node.Is(kConvolution) || node.Is(kLinear) || node.Is(kChain) || node.Is(kGated);
}

// The places among its inputs where a packed node has weights.
std::vector<size_t> WeightInputs(const ir::Node& node);

bool HasResidual(const ir::Function& function, const ir::Node& node);
bool HasActivation(const ir::Function& function, const ir::Node& node);
bool HasFreeLayout(const ir::Function& function, const ir::Node& convolution);

// The constant float32 tensor that `var` is, or null.
const Tensor* FloatConstant(const ir::Function& function, ir::Var var);

// Offers each packed node, with the one operator that uses its result as input number `operand`,
// to `absorb`. If that changes the node to do the work of both and returns true, the node takes the
// place of the consumer.
using Absorb = FunctionRef<bool(ir::Node& node, const ir::Node& consumer, size_t operand)>;
void AbsorbConsumers(ir::Function& function, Absorb absorb);

// The name of a pure operator without its overload, where relu_ counts as relu.
std::string_view PureName(const ir::Node& node);

}  // namespace mrt::passes::packed
