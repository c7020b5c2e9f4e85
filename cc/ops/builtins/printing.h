#pragma once

#include <string>

#include "cc/ops/context.h"

namespace mrt::ops {

// As printf's %.{precision}{conversion}, for e, f and g in either case, whatever the locale.
std::string FormatFloat(double number, char conversion, int precision);

// Appends the table of elements that PyTorch's C++ library prints, and the type below it.
void PrintTensor(Context& context, std::string& out, const Tensor& tensor);

}  // namespace mrt::ops
