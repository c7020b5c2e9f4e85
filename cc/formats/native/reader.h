// Reads .mrt files: programs that are compiled already, with weights that are used in place.
#pragma once

#include <memory>

#include "cc/ir/program.h"

namespace mrt::native {

// True of a file with damaged line ends too, which then gets an error that says so.
inline bool LooksLikeMrt(std::string_view file) { return file.starts_with("\x89MRT"); }

// Verifies the program, and touches no weight.
std::unique_ptr<ir::Program> Read(const Bytes& file, OperatorSet& operators);

}  // namespace mrt::native
