// The flatbuffer that _save_for_lite_interpreter writes with _use_flatbuffer=True.
#pragma once

#include <memory>

#include "cc/formats/archive/sources.h"

namespace mrt::ptmf {

bool LooksLikePtmf(std::string_view file);

// Reads neither code nor values.
ir::FileFacts ReadFacts(const Bytes& file);

// Weights point into `file`. Null if the bytecode is unusable and the source must serve: some files
// of 2022 were saved after a loader had patched in calls of functions that they do not hold.
std::unique_ptr<ir::Program> ReadBytecode(const Bytes& file, OperatorSet& operators);

// The source that the file embeds beside its bytecode.
Sources ReadSources(const Bytes& file);

}  // namespace mrt::ptmf
