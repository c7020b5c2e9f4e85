#include "cc/base/log.h"

#include <cstdio>

#if defined(__ANDROID__)
#include <android/log.h>
#elif defined(__ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__)
#include <os/log.h>
#endif

namespace mrt {
namespace {

struct SystemLog final : Log {
  void Write(LogLevel level, const std::string& line) const override {
    const bool warns = level == LogLevel::kWarning;
#if defined(__ANDROID__)
    __android_log_write(warns ? ANDROID_LOG_WARN : ANDROID_LOG_INFO, "mrt", line.c_str());
#elif defined(__ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__)
    os_log(OS_LOG_DEFAULT, "mrt: %{public}s%{public}s", warns ? "warning: " : "", line.c_str());
#else
    std::fprintf(stderr, "%s%s\n", warns ? "mrt: warning: " : "", line.c_str());
#endif
  }
};

}  // namespace

const Log& Log::OfSystem() {
  static constexpr SystemLog kLog;
  return kLog;
}

}  // namespace mrt
