// Arguments and results in the files of torch.save and numpy.save.
#pragma once

#include "cc/base/platform.h"
#include "cc/core/value.h"

namespace mrt {

// Tells the format by content. Tensors point into the file.
Value LoadValue(const Bytes& file);

enum class ValueFormat : uint8_t { kTorch, kNumpy };
void SaveValue(const Value& value, ValueFormat format, ByteSink sink);

}  // namespace mrt
