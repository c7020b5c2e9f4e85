#pragma once

#include <string>

namespace mrt {

// The numbers are part of the ABI: mrt.h repeats them.
enum class LogLevel { kInfo = 0, kWarning = 1 };

// Where a model's `print` and mrt's warnings go: to logcat on Android, to os_log on iOS, and
// elsewhere to standard error, unless a program has its own log. Any thread may write.
class Log {
 public:
  static const Log& OfSystem();

  // `line` is safe to print.
  virtual void Write(LogLevel level, const std::string& line) const = 0;

 protected:
  ~Log() = default;
};

}  // namespace mrt
