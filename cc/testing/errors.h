#pragma once

#include <gtest/gtest.h>

#include "cc/base/error.h"
#include "cc/base/function_ref.h"

namespace mrt {

inline testing::AssertionResult FailsWith(FunctionRef<void()> action, ErrorCode code,
                                          std::string_view text) {
  try {
    action();
  } catch (const Error& error) {
    const bool mentioned = std::string_view(error.what()).find(text) != std::string_view::npos;
    return testing::AssertionResult(error.code() == code && mentioned)
           << "error " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "there was no error";
}

}  // namespace mrt

// Expects the expression to throw an Error with this code, and a message that contains the text.
#define EXPECT_ERROR(expression, code, text) \
  EXPECT_TRUE(::mrt::FailsWith([&] { (void)(expression); }, ::mrt::ErrorCode::code, text))
