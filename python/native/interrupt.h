// Ctrl-C. Python runs its signal handlers on the main thread, and cannot while that is inside mrt.
#pragma once

#include <csignal>

#include "python/native/interpreter.h"

namespace mrt::python {

// While one lives on the main thread, SIGINT cancels the work before it goes on to Python. The
// handler is set for each call, since notebooks and asyncio replace it as they go.
class CancelOnInterrupt {
 public:
  using Cancel = void (*)(void* handle);

  // `handle` may be null.
  CancelOnInterrupt(Cancel cancel, void* handle);
  CancelOnInterrupt(const CancelOnInterrupt&) = delete;
  ~CancelOnInterrupt() { Disarm(); }

 private:
  static void Handle(int signal);
  void Disarm();

  const Cancel cancel_;
  void* handle_;                              // Null unless it is armed.
  const CancelOnInterrupt* outer_ = nullptr;  // A callback may make calls of its own.
  struct sigaction previous_ = {};
};

}  // namespace mrt::python
