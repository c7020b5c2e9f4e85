// Float weights in the order in which kernels read them. It is the same on every CPU.
#pragma once

#include <optional>

#include "cc/ops/context.h"

namespace mrt::ops {

// The numbers are fixed, so that files can hold packed weights. The depth runs over the taps, and
// within a tap over the input channels.
enum class PackedLayout : uint8_t {
  kPanels = 1,      // [groups][panels][depth][16]; see kernels/layout.h.
  kDepthwise = 2,   // [depth][outputs], for one input channel a group.
  kBytePanels = 3,  // [groups][panels][steps][16][4]; see kernels/byte_gemm.h.
  kPlain = 4,       // As PyTorch has them.
};

struct PackedWeights {
  // `weight` is float32 [outputs, inputs of a group, taps...] with any strides, and `groups`
  // divides its outputs. `scale` has a factor for each output.
  static PackedWeights Pack(Context& context, PackedLayout layout, const Tensor& weight,
                            int64_t groups = 1, const std::optional<Tensor>& scale = {});

  // Throws unless `data` is what Pack would have made of a weight of these sizes.
  static PackedWeights Restore(PackedLayout layout, const Dims& sizes, int64_t groups,
                               const Tensor& data);

  // The weight that was packed, with its scale applied.
  Tensor Unpack(Context& context) const;

  // For kPanels: the panel whose first column is `column`.
  const float* Panel(int64_t group, int64_t column) const;

  PackedLayout layout;
  Dims sizes;  // Of the weight.
  Tensor data;
};

// These check what a file says of packed weights.
void CheckLayout(int64_t stored, PackedLayout expected);
const Tensor& CheckStored(const Tensor& data, DType dtype, const Dims& sizes);

// A copy of a float32 vector of `count` elements, or zeros. `role` names it in errors.
Tensor CopyOfVector(Context& context, const std::optional<Tensor>& vector, int64_t count,
                    const char* role);

}  // namespace mrt::ops
