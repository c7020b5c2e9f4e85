// The zip that _save_for_lite_interpreter writes.
#pragma once

#include <memory>

#include "cc/formats/archive/archive.h"

namespace mrt::bytecode {

inline constexpr std::string_view kBytecodeRecord = "bytecode.pkl";

std::unique_ptr<ir::Program> ReadLiteArchive(Archive archive, OperatorSet& operators);

}  // namespace mrt::bytecode
