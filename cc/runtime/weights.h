// The tensors that a model's objects hold, by name.
#pragma once

#include <functional>
#include <string>

#include "cc/base/function_ref.h"
#include "cc/core/value.h"

namespace mrt {

// Returns a tensor to use in place of the weight, or an undefined one to keep it.
using WeightCallback = std::function<Tensor(const std::string& name, const Tensor& weight)>;

// The weight, or a row-major copy of the callback's tensor, which must be like it.
Tensor ChooseWeight(const WeightCallback& callback, const std::string& name, const Tensor& weight);

// Visits each attribute that is a tensor, in `root` and in the objects below it, with a name such
// as "features.0.weight". Those of packed layers are left out: they are copies.
void ForEachWeight(Object& root, FunctionRef<void(const std::string&, Object&, size_t slot)> visit);

}  // namespace mrt
