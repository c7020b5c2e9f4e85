#pragma once

#include <gtest/gtest.h>
#include <pthread.h>

#include "cc/base/function_ref.h"

namespace mrt {

// As small as that of a secondary thread on iOS. A sanitizer's frames are many times larger.
inline void OnSmallStack(FunctionRef<void()> action) {
  // NOLINTNEXTLINE(misc-redundant-expression): both sides are 0 without a sanitizer.
  constexpr bool kSanitized = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kSanitized ? 16 << 20 : 512 << 10);
  const auto run = [](void* erased) -> void* {
    (*static_cast<FunctionRef<void()>*>(erased))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &action), 0);
  pthread_join(thread, nullptr);
}

}  // namespace mrt
