// Tells file formats apart by their content, and hands each to its reader.
#pragma once

#include <memory>

#include "cc/base/limits.h"
#include "cc/ir/program.h"

namespace mrt {

// For a file that holds no program, the error says what it holds instead.
std::unique_ptr<ir::Program> OpenProgram(const Bytes& file, OperatorSet& operators,
                                         const Limits& limits, bool prefer_source);

// Reads no code, so it works on files whose code mrt refuses.
std::map<std::string, Bytes> ReadExtraFiles(const Bytes& file, const Limits& limits);

// What torch.save or numpy.save wrote. Tensors point into the file.
Value LoadValue(const Bytes& file);

enum class ValueFormat : uint8_t { kTorch, kNumpy };
void SaveValue(const Value& value, ValueFormat format, ByteSink sink);

}  // namespace mrt
