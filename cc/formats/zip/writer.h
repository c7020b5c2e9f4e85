#pragma once

#include <cstdint>
#include <string>

#include "cc/base/platform.h"

namespace mrt::zip {

// Writes records uncompressed and aligned, so that they can be mapped. Equal input gives equal
// bytes.
class Writer {
 public:
  explicit Writer(ByteSink sink) : sink_(sink) {}

  void Add(std::string_view name, std::string_view contents);
  void Finish();

 private:
  void Emit(std::string_view bytes);

  ByteSink sink_;
  uint64_t offset_ = 0;
  uint64_t count_ = 0;
  std::string directory_;
};

}  // namespace mrt::zip
