// NumPy's file format for one array.
#pragma once

#include "cc/base/platform.h"
#include "cc/core/tensor.h"

namespace mrt::npy {

bool LooksLikeNpy(std::string_view file);

Tensor Read(const Bytes& file);

// The tensor must be row-major.
void Write(const Tensor& tensor, ByteSink sink);

}  // namespace mrt::npy
