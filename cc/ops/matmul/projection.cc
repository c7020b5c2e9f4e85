#include "cc/ops/matmul/projection.h"

#include "cc/ops/define.h"
#include "cc/ops/matmul/matmul.h"

namespace mrt::ops {

Projection::Projection(const Value& weight, const Value& bias) {
  if (weight.is(Value::kObject)) {
    packed_ = &Layer::OfFloats(weight.AsObject());
  } else {
    weight_ = weight.AsTensor();
    bias_ = Unbox<std::optional<Tensor>>::From(bias);
  }
}

Tensor Projection::Run(Context& context, const Tensor& input, const Epilogue& epilogue) const {
  if (packed_) return RunLinearLayer(context, *packed_, input, epilogue);
  return epilogue.ApplyTo(context, Linear(context, input, weight_, bias_));
}

}  // namespace mrt::ops
