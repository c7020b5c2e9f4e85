#pragma once

#include <string>

#include "tools/mrt/api.h"

namespace mrt::cli {

// A value as Python would show it, with the middle of whatever is long left out.
std::string Show(const Value& value);

std::string Fixed(double number, int decimals);

// Pads on the left for a positive width, and on the right for a negative one.
std::string Pad(std::string text, int width);

}  // namespace mrt::cli
