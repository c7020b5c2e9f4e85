#pragma once

#include <cstdint>
#include <string_view>

namespace mrt::megengine {

// XXH64 with MegEngine's seed.
uint64_t TypeHash(std::string_view text);

}  // namespace mrt::megengine
