#pragma once

#include <cstdint>
#include <string_view>

namespace mrt {

// The CRC-32 of the bytes that `so_far` is of, and these after them.
uint32_t Checksum(std::string_view bytes, uint32_t so_far = 0);

}  // namespace mrt
