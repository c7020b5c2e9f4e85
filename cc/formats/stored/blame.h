#pragma once

#include <string_view>

#include "cc/base/error.h"
#include "cc/base/function_ref.h"

namespace mrt {

// Runs `read`. A value of the wrong kind or shape in there is the fault of the file's `part`.
inline void BlameFile(std::string_view part, FunctionRef<void()> read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    Fail(ErrorCode::kMalformedFile, part, " is malformed: ", error.what());
  }
}

}  // namespace mrt
