// The operators on packed weights, as the passes that emit and extend them see them.
#pragma once

#include <string_view>

#include "cc/ir/function.h"
#include "cc/passes/passes.h"

namespace mrt::passes::packed {

// The canonical convolution, before it is packed.
inline constexpr std::string_view kPlainConvolution = "mrt::convolution";
enum PlainInput : uint8_t {
  kWeight = 1,
  kBias,
  kStride,
  kPadding,
  kDilation,
  kTransposed,
  kOutputPadding,
  kGroups,
  kScale,
  kWinograd
};

// activation(op(input, weights) + residual), as are all operators with the trait `epilogue`.
inline constexpr std::string_view kConvolution = "mrt::conv2d";
inline constexpr std::string_view kTransposedConvolution = "mrt::conv_transposed";
inline constexpr std::string_view kLinear = "mrt::linear";
enum Input : uint8_t { kInput, kWeights, kResidual, kActivation, kLow, kHigh, kLayout };

// A convolution whose input first passes through earlier ones. Each of those adds its weights, its
// activation and the two bounds to the inputs.
inline constexpr std::string_view kChain = "mrt::conv2d_chain";
inline constexpr size_t kEarlierLayers = kLayout + 1, kInputsPerLayer = 4;

// A chain whose input is first multiplied by one more input, which comes before the earlier layers.
inline constexpr std::string_view kGated = "mrt::conv2d_gated";

inline constexpr std::string_view kPacker = "mrt::pack_layer";
inline constexpr std::string_view kTransposedPacker = "mrt::pack_transposed_layer";
inline constexpr std::string_view kSmallPacker = "mrt::pack_small_layer";

inline bool IsPacked(const ir::Node& node) { return node.op && node.op->signature.epilogue; }

// Of floats, and in any of its packed forms.
inline bool IsConvolution(const ir::Node& node) {
  return IsPacked(node) && node.op->name().starts_with("mrt::conv");
}

bool HasResidual(const ir::Function& function, const ir::Node& node);
bool HasActivation(const ir::Function& function, const ir::Node& node);
bool HasFreeLayout(const ir::Function& function, const ir::Node& convolution);

// Null unless `var` is a tensor of floats of at most 32 bits that has elements and never changes.
const Tensor* StableFloats(const Environment& environment, const ir::Function& function,
                           ir::Var var);

// The weight that a pass has packed.
const Tensor& WeightOf(const Environment& environment, const Value& layer);

// Offers each node that `is_absorber`, with the one operator that uses its result as input number
// `operand`, to `absorb`. If that changes the node to do the work of both and returns true, the
// node takes the place of the consumer.
using Absorb = FunctionRef<bool(ir::Node& node, const ir::Node& consumer, size_t operand)>;
void AbsorbConsumers(const Environment& environment, ir::Function& function,
                     FunctionRef<bool(const ir::Node&)> is_absorber, Absorb absorb);

}  // namespace mrt::passes::packed
