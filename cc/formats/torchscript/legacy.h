// The layout of PyTorch 1.0 to 1.2: model.json describes the modules and the tensors, and each
// module's methods are the functions of a file of its own.
#pragma once

#include "cc/formats/torchscript/library.h"

namespace mrt::torchscript {

inline constexpr std::string_view kLegacyRecord = "model.json";

// Fills in the recipe and the constants of `sources`, and gives `library` a class for each module.
void ReadLegacyLayout(Sources& sources, Library& library);

}  // namespace mrt::torchscript
