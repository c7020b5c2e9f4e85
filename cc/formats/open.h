// Hands a file to the front end that knows it, or says what it is instead.
#pragma once

#include <span>

#include "cc/formats/front_ends.h"

namespace mrt {

std::unique_ptr<ir::Program> OpenProgram(std::span<const FrontEnd* const> front_ends,
                                         const Bytes& file, OperatorSet& operators,
                                         const ReadOptions& options);

// For files that people mistake for the right one, which is `wanted`.
[[noreturn]] void RefuseForeign(std::string_view file, const char* wanted);

}  // namespace mrt
