// The archives of torch.export.save. Each program in one is a method; "model" is `forward`.
#pragma once

#include <memory>

#include "cc/formats/pt2/package.h"

namespace mrt::pt2 {

std::unique_ptr<ir::Program> ReadProgram(Package package, OperatorSet& operators,
                                         const Limits& limits);

}  // namespace mrt::pt2
