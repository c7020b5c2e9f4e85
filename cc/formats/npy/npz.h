// NumPy's archive of named arrays, from savez or savez_compressed.
#pragma once

#include "cc/core/value.h"
#include "cc/formats/zip/reader.h"

namespace mrt::npy {

bool LooksLikeNpz(const zip::Reader& archive);

// A dict of tensors, in the order in which they were saved.
Value ReadAll(const zip::Reader& archive);

}  // namespace mrt::npy
