// Turns one flatbuffer into a Graph, and checks all that it claims.
#pragma once

#include "cc/formats/megengine/reader.h"

namespace mrt::megengine {

// Both take the flatbuffer with its size prefix, and fill in the graph and the versions.
void DecodeVersion1(const Bytes& flatbuffer, const Bytes& values, File& file);
void DecodeVersion2(const Bytes& flatbuffer, File& file);

// Before 1.7, MegEngine wrote a number of its own that is higher than any release's.
constexpr bool IsInternalVersion(uint32_t writer_version) { return writer_version >= 800'000; }

}  // namespace mrt::megengine
