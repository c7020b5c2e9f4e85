// Making a layer's weights smaller, without data. Every CPU gives the same bytes.
#pragma once

#include "cc/ops/small/small_layer.h"

namespace mrt::ops {

struct RoundedLayer {
  Ref<Layer> layer;
  double error;  // The norm of the change, as a share of the weight's. It may be NaN.
};

// The layer is not depthwise, and its weights stand for floats. Throws unless they are finite.
// With `scales_inputs`, integers get a scale for each input too, besides those of their blocks.
RoundedLayer RoundWeights(Context& context, const Layer& layer, Element element,
                          bool scales_inputs);

}  // namespace mrt::ops
