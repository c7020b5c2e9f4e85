#pragma once

#include <memory>

#include "cc/vm/code.h"

namespace mrt::vm {

// The function must have passed ir::Verify. Each value is dropped right after its last use, which
// is what lets the allocator hand a layer the memory of the one before.
std::unique_ptr<const Code> Lower(ir::Function function);

}  // namespace mrt::vm
