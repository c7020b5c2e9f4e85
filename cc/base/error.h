// The one exception type. It is caught once, at the C boundary.
#pragma once

#include <exception>
#include <string>

#include "cc/base/text.h"

namespace mrt {

// The numbers are part of the ABI: mrt.h repeats and documents them.
enum class ErrorCode {
  kInvalidArgument = 1,
  kIo = 2,
  kMalformedFile = 3,
  kUnsupported = 4,
  kMissingOperator = 5,
  kNotFound = 6,
  kLimitExceeded = 7,
  kOutOfMemory = 8,
  kCancelled = 9,
  kDeadlineExceeded = 10,
  kModelRaised = 11,
  kInternal = 12,
};

class Error : public std::exception {
 public:
  Error(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

  ErrorCode code() const { return code_; }
  const char* what() const noexcept override { return message_.c_str(); }

  // Adds a line on where the error arose, as it travels up.
  void AddContext(std::string_view line) { message_.append("\n  ").append(line); }

 private:
  ErrorCode code_;
  std::string message_;
};

[[noreturn, gnu::cold]] void ThrowError(ErrorCode code, std::initializer_list<TextPiece> message);

template <typename... Parts>
[[noreturn, gnu::always_inline]] inline void Fail(ErrorCode code, const Parts&... message) {
  ThrowError(code, {message...});
}

}  // namespace mrt

// The message is evaluated only on failure.
#define MRT_REQUIRE(condition, code, ...) \
  (__builtin_expect(!(condition), 0) ? ::mrt::Fail(::mrt::ErrorCode::code, __VA_ARGS__) : void())

// For what a caller or a running model passed.
#define MRT_CHECK(condition, ...) MRT_REQUIRE(condition, kInvalidArgument, __VA_ARGS__)

// For what a file claims.
#define MRT_CHECK_FILE(condition, ...) MRT_REQUIRE(condition, kMalformedFile, __VA_ARGS__)
