// Standard error stands for logcat.
#pragma once

#include <cstdio>

enum { ANDROID_LOG_INFO = 4, ANDROID_LOG_WARN = 5 };

inline int __android_log_write(int priority, const char* tag, const char* text) {
  return std::fprintf(stderr, "%d %s: %s\n", priority, tag, text);
}
