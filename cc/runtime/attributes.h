// The attributes of a model's objects, by dotted names such as "features.0.weight".
#pragma once

#include <string>

#include "cc/base/function_ref.h"
#include "cc/runtime/load_options.h"

namespace mrt {

// The slots that lead from `root` to the attribute. Throws if there is none of that name.
std::vector<ir::Recipe::Slot> FindAttribute(const Value& root, std::string_view name);

// Visits each attribute that is a tensor, in `root` and in the objects below it. Those of packed
// layers are left out: they are copies.
void ForEachWeight(Object& root, FunctionRef<void(const std::string&, Object&, size_t slot)> visit);

// The weight, or a row-major copy of the callback's tensor, which must be like it.
Tensor ChooseWeight(const WeightCallback& callback, const std::string& name, const Tensor& weight);

// Does what the options ask of the objects before any code is compiled for them: it replaces
// weights, ends training mode, and notes the attributes that are to stay assignable.
void AdjustAttributes(const Value& root, const LoadOptions& options, passes::Mutability& known);

}  // namespace mrt
