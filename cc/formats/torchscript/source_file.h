#pragma once

#include <cstdint>
#include <string>

#include "cc/base/bytes.h"

namespace mrt::torchscript {

struct SourceFile {
  static constexpr size_t kMaxSize = size_t{256} << 20;

  // "code/a.py:3:7: the line's text"
  std::string Describe(size_t offset) const;

  template <typename... Parts>
  [[noreturn]] void FailAt(size_t offset, ErrorCode code, const Parts&... message) const {
    Fail(code, message..., "\n  at ", Describe(offset));
  }

  std::string path;
  Bytes text;
  uint32_t unit;  // For ir::Location.
};

}  // namespace mrt::torchscript
