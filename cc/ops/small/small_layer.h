// Layers that compute in float32, and keep their weights in 16, 8 or 4 bits.
#pragma once

#include "cc/kernels/small_gemm.h"
#include "cc/ops/layer/layer.h"

namespace mrt::ops {

using kernels::Element;

// The tensors behind kernels::SmallPanels. Each but the last starts with [groups][panels].
struct SmallParts {
  // With elements that are zero, and no scales yet.
  static SmallParts For(Context& context, const Layer& layer, Element element);

  int64_t panels() const { return elements.size(0) * elements.size(1); }
  int64_t blocks() const { return elements.size(2); }
  bool is_rounded() const { return depth_scales.defined(); }

  // Of 8 or 4 bits: sets one step of the depth, once, to a panel's width of whole numbers.
  void SetLevels(int64_t panel, int64_t step, const float* levels) const;
  // Of 16 bits: sets all elements from float32 panels.
  void SetFloats(Context& context, const Tensor& panels) const;

  Element element;
  Tensor elements;      // int32 [blocks][the words of one]
  Tensor scales;        // float32 [spans][2][16], or if rounded bfloat16 [blocks][16]
  Tensor depth_scales;  // float32
};

// `layer` with these weights in place of its own. Throws unless they fit it.
Ref<Layer> WithSmallWeights(const Layer& layer, SmallParts parts);

// float32 [groups][panels][depth][16], whatever the layer keeps.
Tensor FloatPanels(Context& context, const PackedWeights& weights);

// Null for a layer of float32 or quantized weights.
const SmallParts* SmallPartsOf(const Layer& layer);

// What any layer keeps its weights in, such as "float32" or "int4".
const char* ElementName(const Layer& layer);

}  // namespace mrt::ops
