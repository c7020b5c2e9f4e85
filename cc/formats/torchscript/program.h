// A model that is compiled from its TorchScript source.
#pragma once

#include <memory>

#include "cc/formats/archive/sources.h"

namespace mrt::torchscript {

// What torch.jit.save writes. A lite archive is one of those too.
std::unique_ptr<ir::Program> ReadArchive(Archive archive, OperatorSet& operators);

std::unique_ptr<ir::Program> MakeProgram(Sources sources, OperatorSet& operators);

}  // namespace mrt::torchscript
