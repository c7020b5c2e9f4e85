// The page that `mrt bench --report` writes.
#pragma once

#include <string>

#include "tools/mrt/profile.h"

namespace mrt::cli {

// One file, without scripts or links. `timings` is what --json prints.
void WritePage(const std::string& path, const std::string& title, const Json& timings,
               const Profile& profile);

}  // namespace mrt::cli
