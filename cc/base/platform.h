// Everything that mrt asks of the operating system.
#pragma once

#include <pthread.h>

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

// Replaces the file with what `produce` writes, and returns its size. Any failure leaves the old
// file whole.
int64_t WriteFile(const std::string& path, FunctionRef<void(ByteSink)> produce);

int64_t PhysicalMemoryBytes();

// The cores that this process may use, less the slowest cluster of a big.LITTLE CPU.
int FastCoreCount();

// The core that this thread runs on, or -1 where the system does not tell.
int CurrentCore();

// Has `thread` run on any of this thread's cores but `core`, unless fewer than `needed` remain.
void KeepOffCore(pthread_t thread, int core, int needed);

// All false on any CPU but arm64.
struct Arm64Features {
  bool dot_product = false;
  bool half_floats = false;
  bool byte_matrices = false;
};
Arm64Features DetectArm64Features();

// Says that all of this memory is about to be written. The system can then give it its pages at
// once, which takes half as long as a fault for each.
void ExpectWrites(void* data, size_t size);

}  // namespace mrt
