#pragma once

#include "cc/runtime/model.h"

namespace mrt {

// The constant tensors that the model's methods compute with, by layer and dtype, as
// mrt_model_weights describes them.
Value ListWeights(Model& model);

}  // namespace mrt
