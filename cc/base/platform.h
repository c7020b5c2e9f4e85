// Everything that mrt asks of the operating system.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cc/base/bytes.h"
#include "cc/base/function_ref.h"

namespace mrt {

// Read-only mappings. The offset need not be aligned, and the descriptor may be closed afterwards.
Bytes MapFile(const std::string& path);
Bytes MapFileRange(int descriptor, uint64_t offset, uint64_t size);

using ByteSink = FunctionRef<void(std::string_view)>;

// Replaces the file with what `produce` writes. Any failure leaves the old file whole.
void WriteFile(const std::string& path, FunctionRef<void(ByteSink)> produce);

int64_t PhysicalMemoryBytes();

// The cores that this process may use, less the slowest cluster of a big.LITTLE CPU.
int FastCoreCount();

}  // namespace mrt
