#pragma once

#include "cc/convert/convert.h"

namespace mrt {

// A MegEngine graph is copied as it is. Any other model is traced on the example inputs.
Value ConvertToMegEngine(const Bytes& file, const LoadOptions& load_options,
                         const ConvertOptions& options, const std::string& path);

}  // namespace mrt
